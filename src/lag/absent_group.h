#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "lag/group_life.h"
#include "lag/group_settings.h"
#include "lag/topic_log.h"
#include "model/report.h"

namespace lagwatch::lag {

// A group that Kafka does not have, but that should be reported as missing: the settings name it,
// it vanished with backlog, or it keeps crashing before its first commit. For the calculator's
// thread.
class AbsentGroup {
 public:
  enum class Cause : std::uint8_t {
    kNeverSeen,
    kLeftBacklog,
    kLeftNothing,  // It matters only if it is expected, or keeps coming back to fail.
  };

  AbsentGroup(Cause cause, std::shared_ptr<const GroupSettings> settings, GroupLife life,
              InternedString protocol, InternedString topic, Instant since)
      : cause_(cause),
        settings_(std::move(settings)),
        life_(std::move(life)),
        protocol_(std::move(protocol)),
        topic_(std::move(topic)),
        since_(since) {}

  static AbsentGroup NeverSeen(std::shared_ptr<const GroupSettings> settings, Instant now) {
    return {Cause::kNeverSeen, std::move(settings), GroupLife(now), "", "", now};
  }

  void Configure(std::shared_ptr<const GroupSettings> settings) { settings_ = std::move(settings); }

  // Stops missing a group that hardly ran once its topic is deleted too: that is a clean-up, as
  // after a test.
  void NoteTopics(const TopicLogs& topics) {
    const bool relied_on = life_.GetUsage(*settings_) >= Usage::kSustained;
    if (cause_ == Cause::kLeftBacklog && !relied_on && !topics.contains(topic_))
      cause_ = Cause::kLeftNothing;
  }

  // `wanted` is whether the settings name it. None while there is nothing to say.
  [[nodiscard]] std::optional<GroupReport> MakeReport(const InternedString& name, bool wanted,
                                                      Moment now) const;
  [[nodiscard]] bool IsWorthKeeping(bool wanted, Instant now) const {
    return IsMissing(wanted, now) || life_.failed_starts.AnyLately(now);
  }

  // Hands what was learnt of the group to its new history, when it comes back.
  GroupLife TakeLife() && { return std::move(life_); }

 private:
  [[nodiscard]] bool IsMissing(bool wanted, Instant now) const;
  [[nodiscard]] Duration TimeMissed() const;

  Cause cause_;
  std::shared_ptr<const GroupSettings> settings_;
  GroupLife life_;
  InternedString protocol_;
  InternedString topic_;  // The one on which it was furthest behind.
  Instant since_;
};

}  // namespace lagwatch::lag

#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/candidate.h"
#include "model/sample.h"
#include "outside/source.h"

namespace lagwatch::outside {

// Why a poll has no offsets from a source, or from one of its groups.
struct SourceFailure {
  std::string text;
  bool may_hide_groups = false;  // The whole source failed, so it may have unknown groups.
};

// Where a cluster's sources tell of their problems.
struct Reporting {
  std::string cluster;  // For the log.
  std::function<void(const std::string& protocol, const std::string& problem)> count;
};

// Reads one source of offsets outside Kafka, and remembers its groups. Each poll calls BeginPoll,
// Ask, Await and Conclude, on the cluster's thread.
//
// A read may never end, so it runs on a thread that nobody joins, and there is at most one. A poll
// waits for a source only if its last answer came in time. A slow source's answer serves the next
// poll.
class SourceWatch {
 public:
  struct Known {
    // The last that were read.
    std::shared_ptr<const Commits> commits;
    std::shared_ptr<const Membership> membership;
    bool fresh = false;                     // This poll has an answer.
    std::optional<Problem::Kind> reported;  // The problem that has been logged, while it lasts.
  };

  SourceWatch(Source source, Reporting reporting);
  SourceWatch(const SourceWatch&) = delete;
  SourceWatch& operator=(const SourceWatch&) = delete;
  ~SourceWatch();  // Never waits.

  // Uses an answer that came after the last poll, if there is one. `max_wait` is for Await.
  void BeginPoll(Request request, Duration max_wait);
  // Starts a read, unless one is under way. Call once the log starts have been read.
  void Ask();
  // Waits for that read until it is `max_wait` old. It does not wait for a source that is slow.
  void Await();

  [[nodiscard]] const Source& GetSource() const { return *source_; }
  [[nodiscard]] const std::map<std::string, Known>& Groups() const { return groups_; }

  // The groups for this poll's sample, which has these `topics`.
  std::vector<Candidate> Conclude(const config::Filter& watched,
                                  std::span<const TopicSample> topics);
  // Of the poll that was last concluded.
  [[nodiscard]] const std::vector<SourceFailure>& Failures() const { return failures_; }

 private:
  struct Answer {
    Result<std::vector<Group>> groups;
    Instant asked;
    Duration took{};
  };
  using Starts = std::map<InternedString, std::vector<Maybe<Offset>>>;

  void Take(Answer answer);
  void Report(const Problem& problem, const std::string& group,
              std::optional<Problem::Kind>& reported);
  void Note(const std::string& cause, const std::string& group);
  [[nodiscard]] Starts StartsIn(std::span<const TopicSample> topics) const;

  std::shared_ptr<const Source> source_;
  Reporting reporting_;
  Request request_;
  Duration max_wait_{};
  std::map<std::string, Known> groups_;
  std::optional<Problem::Kind> reported_;            // As in Known, for the whole source.
  std::optional<Problem::Kind> reported_elsewhere_;  // Its topics are not this cluster's.
  bool announced_ = false;
  bool answered_ = false;  // In this poll.
  Instant answer_asked_;   // When that answer was asked for.
  std::vector<SourceFailure> failures_;

  std::future<Answer> pending_;
  Instant asked_;
  bool answers_in_time_ = true;
  bool late_ = false;  // This poll's answer was asked for in an earlier one.
  // The log starts of the poll that asked, for the read under way and for a late answer.
  std::optional<Starts> starts_of_pending_;
  Starts starts_of_late_;
};

}  // namespace lagwatch::outside

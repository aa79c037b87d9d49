// Facts that the calculator asks for between two polls, and the poller's answers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/interned_string.h"
#include "model/units.h"

namespace lagwatch {

// Where the search for a record's age stood when it asked for a look-up by time. The answer may
// come many polls later, and this tells the calculator whether it still applies. The poller only
// copies it.
struct SearchMark {
  enum class Step : std::uint8_t {
    kNone,           // No look-up can help.
    kTryRecent,      // Did the record come just before lagwatch first saw the partition?
    kTryOldest,      // If not, how old is the oldest record?
    kCheckNotEarly,  // Do the stamps agree with the poll before the record came?
    kCheckNotLate,   // And with the poll after?
    kBisect,
  };

  // The two known points of the log that the record lies between.
  struct Span {
    Offset from{};
    Offset to{};
    Instant earliest;
    Instant latest;

    bool operator==(const Span&) const = default;
  };

  std::uint64_t topic_life = 0;  // Differs once the topic has been re-created.
  std::uint32_t cuts = 0;        // How often the log had been cut back.
  Step step = Step::kNone;
  Span span;
  Offset log_end{};
  Instant time;  // The question's `time`, on the steady clock.
};

// One question about a partition. Without `answered`, the other results mean nothing.
struct Question {
  enum class Kind : std::uint8_t {
    kFirstAtTime,   // The first record stamped at or after `time`.
    kStableOffset,  // The last stable offset.
    kNextReadable,  // The first record at or after `from` that a consumer would be given.
    kProducer,      // Who has the transaction open that begins at `from`.
    kSize,          // How many bytes the partition takes on its leader.
  };

  Kind kind = Kind::kFirstAtTime;
  InternedString topic;
  PartitionId partition = 0;
  BrokerId leader{};
  WallTime time;
  Offset from{};
  SearchMark mark;  // kFirstAtTime only.

  bool answered = false;
  // Unknown when there is no such record.
  Maybe<Offset> offset;
  std::optional<WallTime> timestamp;
  // kNextReadable without a record: nothing is readable from `from` up to here.
  Offset searched_to{};
  std::int64_t bytes = 0;  // kSize only.
  // kProducer only. The second is empty if no broker told it.
  Maybe<std::int64_t> producer_id;
  InternedString transactional_id;
};

// How a topic loses records.
struct Retention {
  bool compacts = false;
  // A record is deleted at whichever of these limits comes first.
  std::optional<Duration> deletes_after;
  std::optional<std::int64_t> bytes;  // For each partition.
};

struct RetentionQuestion {
  std::string topic;
  std::optional<Retention> answer;
};

// A round has at most one question of each kind for a partition.
struct Questions {
  std::vector<Question> partitions;
  std::vector<RetentionQuestion> retentions;

  [[nodiscard]] bool empty() const { return partitions.empty() && retentions.empty(); }
};

}  // namespace lagwatch

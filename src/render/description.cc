#include "render/description.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>
#include <vector>

#include "log/fields.h"
#include "model/report_queries.h"
#include "model/text.h"
#include "model/unknown_lag.h"
#include "render/group_parts.h"
#include "render/spelling.h"
#include "render/text_table.h"

namespace lagwatch::render {
namespace {

using Cell = TextTable::Cell;

constexpr std::size_t kMostRangesShown = 8;

Cell Dash() { return {"-", Colour::kFaint}; }

template <typename T>
Cell Number(Maybe<T> value) {
  return value ? Cell{absl::StrCat(static_cast<std::int64_t>(*value))} : Dash();
}

// Spelt as in a reason. From an hour on it leaves out the seconds.
std::string ShortDuration(double seconds) {
  if (seconds > 0 && seconds < 1) return "<1s";
  const Duration exact = FromSeconds(seconds);
  if (exact == Duration(0)) return "0s";
  if (exact < std::chrono::hours(1)) return ReadableDuration(exact);
  return ReadableDuration(std::chrono::floor<std::chrono::minutes>(exact));
}

Cell Age(double seconds, bool lower_bound = false) {
  if (seconds < 0 || (lower_bound && seconds < 1)) return Dash();
  return {(lower_bound ? ">=" : "") + ShortDuration(seconds)};
}

template <typename Real>
Cell Rate(Maybe<Real> rate) {
  return rate ? Cell{absl::StrFormat("%.*f", *rate < 100 ? 1 : 0, *rate)} : Dash();
}

// Quoted if it would otherwise be, or begin or end, as blank as the space around it.
std::string Legible(std::string_view name) {
  const bool blank = name.empty() || name.front() == ' ' || name.back() == ' ';
  return blank ? absl::StrCat("\"", name, "\"") : std::string(name);
}

Cell Named(std::string_view name) { return {Legible(name)}; }

Colour ColourOf(Status status) {
  if (status == Status::kOk) return Colour::kGreen;
  if (status == Status::kUnknown || status == Status::kInactive) return Colour::kFaint;
  return status <= Status::kBlocked ? Colour::kRed : Colour::kYellow;
}

// Its numbers are whole, and only time would tell whether it moves. The reason, which is the same
// for all such groups, is given once below the table.
bool NeedsTime(const GroupRow& row) {
  return row.group->status == Status::kUnknown && !GapInLag(*row.cluster->report, *row.group);
}

std::string GroupTable(std::span<const GroupRow> rows, DescriptionStyle style) {
  TextTable table({{"CLUSTER"},
                   {"GROUP"},
                   {"BEHIND", true},
                   {"LAG", true},
                   {"IN/S", true},
                   {"OUT/S", true},
                   {"MEMBERS", true},
                   {"NEEDED", true},
                   {"STATE"},
                   {"STATUS"},
                   {"REASON"}});
  for (const GroupRow& row : rows) {
    const GroupReport& group = *row.group;
    const auto rate = [&](Maybe<float> TopicLag::* which) {
      return style.one_look ? Cell{} : Rate(SumOf(group, which));
    };
    table.Add({{row.cluster->name},
               Named(group.name),
               Age(group.seconds.Or(-1), SecondsAreLowerBound(group)),
               Number(group.lag_sum),
               rate(&TopicLag::produce_rate),
               rate(&TopicLag::consume_rate),
               Number(MemberCount(group)),
               group.consumers_needed ? Number(group.consumers_needed) : Cell{},
               {std::string(Name(group.state))},
               {std::string(Name(group.status)), ColourOf(group.status)},
               {style.one_look && NeedsTime(row) ? "" : group.reason.ToString()}});
  }
  return table.Text(style.coloured);
}

std::string PartitionTable(std::span<const GroupRow> rows, bool coloured) {
  TextTable table({{"CLUSTER"},
                   {"GROUP"},
                   {"TOPIC"},
                   {"PARTITION", true},
                   {"BEHIND", true},
                   {"LAG", true},
                   {"COMMITTED", true},
                   {"END", true},
                   {"LOST", true},
                   {"CLIENT"},
                   {"INSTANCE"},
                   {"HOST"},
                   {"FLAGS"}});
  for (const auto& [cluster, group] : rows) {
    for (const PartitionRow& row : PartitionsWorstFirst(*group).rows) {
      const TopicLag* topic = row.topic;
      const PartitionLag& partition = row.partition;
      const Member* owner = row.owner;
      const auto* log = FindPartition(*cluster->report, topic->topic, partition.partition);
      const Maybe<OffsetCount> lost = OffsetsBehindLog(*cluster->report, row);
      table.Add({{cluster->name},
                 Named(group->name),
                 {topic->topic.ToString()},
                 Number(Maybe(partition.partition)),
                 Age(partition.seconds.Or(-1), SecondsAreLowerBound(row)),
                 Number(partition.lag),
                 Number(partition.committed),
                 log != nullptr ? Number(log->end) : Dash(),
                 lost == 0 ? Cell{} : Number(lost),
                 owner != nullptr ? Named(owner->client_id) : Dash(),
                 {owner != nullptr ? owner->instance_id.ToString() : ""},
                 owner != nullptr ? Named(owner->host) : Dash(),
                 {absl::StrJoin(FlagNames(partition.flags), ","), Colour::kYellow}});
    }
  }
  return table.Text(coloured);
}

// Such as "0-3,7".
std::string PartitionRanges(std::span<const PartitionId> ascending) {
  std::vector<std::string> ranges;
  while (!ascending.empty() && ranges.size() < kMostRangesShown) {
    std::size_t length = 1;
    while (length < ascending.size() && ascending[length] == ascending[length - 1] + 1) ++length;
    ranges.push_back(absl::StrCat(ascending.front()));
    if (length > 1) absl::StrAppend(&ranges.back(), "-", ascending[length - 1]);
    ascending = ascending.subspan(length);
  }
  const std::string rest =
      ascending.empty() ? "" : absl::StrCat(" and ", ascending.size(), " more");
  return absl::StrJoin(ranges, ",") + rest;
}

Cell UnreadCell(const TopicRow& row) {
  if (row.unread.empty()) return {"none"};
  const bool all = row.unread.size() == row.topic->partitions.size();
  return {all ? "all" : PartitionRanges(row.unread), Colour::kYellow};
}

Cell SilenceCell(const TopicRow& row) {
  if (!row.topic->silent) return {};
  if (!row.topic->last_write) return {"silent", Colour::kRed};
  const Duration length = row.cluster->report->taken.wall - *row.topic->last_write;
  return {"silent for " + ShortDuration(Seconds(std::max(length, Duration(0)))), Colour::kRed};
}

std::string TopicTable(std::span<const TopicRow> rows, bool coloured) {
  TextTable table({{"CLUSTER"},
                   {"TOPIC"},
                   {"PARTITIONS", true},
                   {"IN/S", true},
                   {"READERS", true},
                   {"UNREAD"},
                   {"WRITES"}});
  for (const TopicRow& row : rows) {
    table.Add({{row.cluster->name},
               {row.topic->name},
               {absl::StrCat(row.topic->partitions.size())},
               Rate(row.topic->write_rate),
               {absl::StrCat(row.ActiveReaders())},
               UnreadCell(row),
               SilenceCell(row)});
  }
  return table.Text(coloured);
}

// Such as " (orders/7, billing-3 on 10.0.4.7)".
std::string CulpritText(const Diagnosis& diagnosis) {
  std::vector<std::string> parts;
  if (!diagnosis.topic.empty()) parts.emplace_back(diagnosis.topic);
  if (!parts.empty() && diagnosis.partition)
    absl::StrAppend(&parts.back(), "/", *diagnosis.partition);
  if (!diagnosis.client_id.empty() || !diagnosis.client_host.empty())
    parts.push_back(
        absl::StrCat(Legible(diagnosis.client_id), " on ", BareHost(diagnosis.client_host)));
  return parts.empty() ? "" : absl::StrCat(" (", absl::StrJoin(parts, ", "), ")");
}

std::string BlockerText(const TopicLag& topic) {
  const OpenTransaction& blocker = *topic.blocker;
  std::string text = absl::StrCat("the transaction at ", topic.topic, "/", blocker.partition,
                                  " offset ", std::to_underlying(blocker.offset),
                                  " has been open for at least ", ReadableDuration(blocker.age));
  if (!blocker.transactional_id.empty())
    absl::StrAppend(&text, "; transactional id ", blocker.transactional_id);
  if (blocker.producer_id) absl::StrAppend(&text, "; producer id ", *blocker.producer_id);
  return text;
}

// Empty unless the group has a diagnosis or is blocked.
std::string WhyText(const GroupRow& row, bool coloured) {
  const GroupReport& group = *row.group;
  const TopicLag* blocked = LongestBlocked(group);
  if (!group.diagnosis && blocked == nullptr) return "";
  const auto paint = [&](std::string_view text, Colour colour) {
    return Paint(log::Printable(text), coloured ? colour : Colour::kPlain);
  };
  std::string text = paint(Legible(group.name), Colour::kBold);
  if (!row.cluster->name.empty()) absl::StrAppend(&text, " in ", log::Printable(row.cluster->name));
  const Cause cause = group.diagnosis ? group.diagnosis->cause : Cause::kOpenTransaction;
  absl::StrAppend(&text, ": ", paint(Name(cause), ColourOf(group.status)));
  if (group.diagnosis) {
    absl::StrAppend(&text, log::Printable(CulpritText(*group.diagnosis)), "\n  ",
                    log::Printable(group.diagnosis->text));
  }
  if (blocked != nullptr) absl::StrAppend(&text, "\n  ", log::Printable(BlockerText(*blocked)));
  return text + "\n";
}

std::string Footnotes(std::span<const GroupRow> rows, std::size_t folded, DescriptionStyle style) {
  std::string text;
  const auto add = [&](std::string_view note) {
    absl::StrAppend(&text, Paint(note, style.coloured ? Colour::kFaint : Colour::kPlain), "\n");
  };
  if (folded > 0) {
    add(absl::StrCat(folded, folded == 1 ? " inactive group is" : " inactive groups are",
                     " not shown; --all-groups shows all."));
  }
  if (style.one_look && std::ranges::any_of(rows, NeedsTime))
    add("One look cannot tell whether a group with backlog moves; --watch can.");
  return text;
}

}  // namespace

std::string DescriptionText(std::span<const GroupRow> groups, std::span<const TopicRow> topics,
                            DescriptionStyle style) {
  std::vector<GroupRow> rows;
  std::ranges::copy_if(groups, std::back_inserter(rows), [&](const GroupRow& row) {
    return !style.folds_inactive || row.group->status != Status::kInactive;
  });
  const auto has_topics = [](const GroupRow& row) { return !row.group->topics.empty(); };

  std::vector<std::string> blocks;
  if (!topics.empty()) blocks.push_back(TopicTable(topics, style.coloured));
  if (!rows.empty()) blocks.push_back(GroupTable(rows, style));
  std::string& why = blocks.emplace_back();
  for (const GroupRow& row : rows) why += WhyText(row, style.coloured);
  if (style.with_partitions && std::ranges::any_of(rows, has_topics))
    blocks.push_back(PartitionTable(rows, style.coloured));
  blocks.push_back(Footnotes(rows, groups.size() - rows.size(), style));
  std::erase(blocks, "");
  return absl::StrJoin(blocks, "\n");
}

}  // namespace lagwatch::render

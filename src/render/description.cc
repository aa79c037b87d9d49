#include "render/description.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "render/summary.h"
#include "render/text_table.h"

namespace lagwatch::render {
namespace {

using Cell = TextTable::Cell;

Cell Dash() { return {"-", Colour::kFaint}; }

template <typename T>
Cell Number(Maybe<T> value) {
  return value ? Cell{absl::StrCat(static_cast<std::int64_t>(*value))} : Dash();
}

// The two largest units, so that a column of them can be read at a glance.
std::string ShortDuration(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (whole == 0) return seconds == 0 ? "0s" : "<1s";
  if (whole < 60) return absl::StrCat(whole, "s");
  if (whole < 3600) return absl::StrFormat("%dm%02ds", whole / 60, whole % 60);
  if (whole < 86400) return absl::StrFormat("%dh%02dm", whole / 3600, whole / 60 % 60);
  return absl::StrFormat("%dd%02dh", whole / 86400, whole / 3600 % 24);
}

Cell Age(double seconds, bool lower_bound = false) {
  if (seconds < 0 || (lower_bound && seconds < 1)) return Dash();
  return {(lower_bound ? ">=" : "") + ShortDuration(seconds)};
}

Cell Rate(Maybe<double> rate) {
  return rate ? Cell{absl::StrFormat("%.*f", *rate < 100 ? 1 : 0, *rate)} : Dash();
}

Cell Named(const std::string& name) { return {name.empty() ? R"("")" : name}; }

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
                   {"STATE"},
                   {"STATUS"},
                   {"REASON"}});
  for (const GroupRow& row : rows) {
    const GroupReport& group = *row.group;
    const auto rate = [&](Maybe<double> TopicLag::* which) {
      return style.one_look ? Cell{} : Rate(SumOf(group, which));
    };
    table.Add({{row.cluster->name},
               Named(group.name),
               Age(group.seconds.Or(-1), SecondsAreLowerBound(group)),
               Number(group.lag_sum),
               rate(&TopicLag::produce_rate),
               rate(&TopicLag::consume_rate),
               Number(MemberCount(group)),
               {std::string(Name(group.state))},
               {std::string(Name(group.status)), ColourOf(group.status)},
               {style.one_look && NeedsTime(row) ? "" : group.reason}});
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
                   {"CLIENT"},
                   {"HOST"},
                   {"FLAGS"}});
  for (const auto& [cluster, group] : rows) {
    for (const auto& [topic, partition] : PartitionsWorstFirst(*group)) {
      const auto* log = FindPartition(*cluster->report, topic->topic, partition->partition);
      const Member* owner = FindOwner(*group, *partition);
      table.Add({{cluster->name},
                 Named(group->name),
                 {topic->topic},
                 Number(Maybe(partition->partition)),
                 Age(partition->seconds.Or(-1),
                     partition->seconds > 0.0F && SecondsAreLowerBound(*topic)),
                 Number(partition->lag),
                 Number(partition->committed),
                 log != nullptr ? Number(log->end) : Dash(),
                 owner != nullptr ? Named(owner->client_id) : Dash(),
                 owner != nullptr ? Named(owner->host) : Dash(),
                 {absl::StrJoin(FlagNames(partition->flags), ","), Colour::kYellow}});
    }
  }
  return table.Text(coloured);
}

}  // namespace

std::string DescriptionText(std::span<const GroupRow> rows, DescriptionStyle style) {
  if (rows.empty()) return "";
  std::string text = GroupTable(rows, style);
  if (style.with_partitions &&
      std::ranges::any_of(rows, [](const GroupRow& row) { return !row.group->topics.empty(); })) {
    absl::StrAppend(&text, "\n", PartitionTable(rows, style.coloured));
  }
  if (style.one_look && std::ranges::any_of(rows, NeedsTime)) {
    absl::StrAppend(&text, "\n",
                    Paint("One look cannot tell whether a group with backlog moves; --watch can.",
                          style.coloured ? Colour::kFaint : Colour::kPlain),
                    "\n");
  }
  return text;
}

}  // namespace lagwatch::render

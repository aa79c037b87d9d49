#include "config/rule_keys.h"

#include "config/values.h"

namespace lagwatch::config {
namespace {

// Rows are laid out by hand: what users type, what it means, what it sets.
// clang-format off
std::vector<RuleKey> MakeRuleKeys() {
  return {
    {.name = "match",
     .help = "Required. The groups that the table applies to.",
     .set = [](GroupRule& r, std::string_view t) {
       r.match = ParsePattern(t).value_or(r.match);
     }},
    {.name = "stall-after",
     .help = "Replaces status.stall-after.",
     .set = [](GroupRule& r, std::string_view t) { r.stall_after = ParseDuration(t); }},
    {.name = "behind-after",
     .help = "Replaces status.behind-after.",
     .set = [](GroupRule& r, std::string_view t) { r.behind_after = ParseDuration(t); }},
    {.name = "blocked-after",
     .help = "Replaces status.blocked-after.",
     .set = [](GroupRule& r, std::string_view t) { r.blocked_after = ParseDuration(t); }},
    {.name = "inactive-after",
     .help = "Replaces status.inactive-after.",
     .set = [](GroupRule& r, std::string_view t) { r.inactive_after = ParseDuration(t); }},
    {.name = "lag-tolerance",
     .help = "Offsets on each partition that are not backlog. Lag is served unchanged.",
     .set = [](GroupRule& r, std::string_view t) { r.lag_tolerance = ParseInteger(t, 0); }},
    {.name = "expected", .kind = Kind::kBoolean,
     .help = "The group must exist and run: it is never inactive, and its trouble always pages.",
     .set = [](GroupRule& r, std::string_view t) { r.expected = ParseBoolean(t); }},
    {.name = "partial-topics",
     .help = "Topics of which the group reads only some partitions, on purpose.",
     .set = [](GroupRule& r, std::string_view t) { r.partial_topics = ParsePattern(t); }},
    {.name = "ignore-topics",
     .help = "Topics that match are reported as usual, but left out of the status.",
     .set = [](GroupRule& r, std::string_view t) { r.ignore_topics = ParsePattern(t); }},
    {.name = "labels", .kind = Kind::kPairs,
     .help = "Table of labels for kafka_consumergroup_info, such as a team. "
             "$1 or ${name} in a value is what match captured.",
     .set = [](GroupRule& r, std::string_view t) { r.labels.insert(ParseLabel(t)); }},
  };
}
// clang-format on

}  // namespace

const std::vector<RuleKey>& RuleKeys() {
  static const std::vector<RuleKey> kKeys = MakeRuleKeys();
  return kKeys;
}

}  // namespace lagwatch::config

#include "lag/group_settings.h"

#include "config/captures.h"

namespace lagwatch::lag {
namespace {

void AddRuleLabels(const config::GroupRule& rule, std::string_view group, GroupSettings& settings) {
  if (rule.labels.empty()) return;
  // A pattern that stands in for a missing group has nothing to capture.
  const bool stands_in = group == rule.match.Expression() && rule.expected == true;
  Labels labels = settings.labels ? *settings.labels : Labels{};
  for (const auto& [name, value] : rule.labels) {
    const std::string_view source = stands_in ? std::string_view() : group;
    if (const auto filled = config::FillCaptures(value, rule.match, source)) labels[name] = *filled;
  }
  if (!labels.empty()) settings.labels = std::make_shared<const Labels>(std::move(labels));
}

void Apply(const config::GroupRule& rule, GroupSettings& settings) {
  config::Thresholds& thresholds = settings.thresholds;
  thresholds.stall_after = rule.stall_after.value_or(thresholds.stall_after);
  thresholds.blocked_after = rule.blocked_after.value_or(thresholds.blocked_after);
  thresholds.inactive_after = rule.inactive_after.value_or(thresholds.inactive_after);
  if (rule.behind_after) thresholds.behind_after = rule.behind_after;
  settings.lag_tolerance = rule.lag_tolerance.value_or(settings.lag_tolerance);
  settings.expected = rule.expected.value_or(settings.expected);
  if (rule.ignore_topics) settings.ignored_topics = rule.ignore_topics;
  if (rule.partial_topics) settings.partial_topics = rule.partial_topics;
}

}  // namespace

GroupSettingsSource::GroupSettingsSource(const config::Cluster& cluster)
    : cluster_(cluster), plain_(std::make_shared<const GroupSettings>(cluster.thresholds)) {}

std::shared_ptr<const GroupSettings> GroupSettingsSource::For(std::string_view group) const {
  std::shared_ptr<GroupSettings> own;
  for (const config::GroupRule& rule : cluster_.group_rules) {
    // Where no group matches an expected pattern, the pattern itself is reported as missing.
    if (!rule.match.Matches(group) && rule.match.Expression() != group) continue;
    if (!own) own = std::make_shared<GroupSettings>(*plain_);
    Apply(rule, *own);
    AddRuleLabels(rule, group, *own);
  }
  return own ? own : plain_;
}

}  // namespace lagwatch::lag

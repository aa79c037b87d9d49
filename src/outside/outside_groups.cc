#include "outside/outside_groups.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace lagwatch::outside {
namespace {

auto Identity(const Source& source) {
  return std::tie(source.protocol, source.place, source.qualifier, source.group);
}

}  // namespace

// Makes the watches match `settings`. A source that stays keeps its groups, and any read under way.
void OutsideGroups::Match(const config::Outside& settings) {
  if (settings == settings_) return;
  settings_ = settings;
  auto earlier = std::exchange(watches_, {});
  for (Source& source : Sources(settings)) {
    const auto same = std::ranges::find_if(earlier, [&](const auto& watch) {
      return watch && Identity(watch->GetSource()) == Identity(source);
    });
    watches_.push_back(same != earlier.end()
                           ? std::move(*same)
                           : std::make_unique<SourceWatch>(std::move(source), reporting_));
  }
}

void OutsideGroups::Read(const config::Outside& settings, const Request& request,
                         const WatchTopics& watch_topics) {
  Match(settings);
  if (watches_.empty()) return;
  for (const auto& watch : watches_)
    watch->BeginPoll(request, waits_for_slow_sources_ ? request.timeout : request.timeout / 4);
  watch_topics(TopicsRead());
  AskAll();
  if (!watch_topics(TopicsRead())) return;
  // A group reads a new topic, whose log starts were read after the offsets. They must come first.
  AskAll();
  watch_topics(TopicsRead());
}

void OutsideGroups::AskAll() {
  for (const auto& watch : watches_) watch->Ask();
  for (const auto& watch : watches_) watch->Await();
}

TopicNames OutsideGroups::TopicsRead() const {
  TopicNames names;
  for (const auto& watch : watches_) {
    for (const auto& [name, group] : watch->Groups()) {
      ForEachTopic(group.commits.get(), group.membership.get(),
                   [&](std::string_view topic) { names.emplace(topic); });
    }
  }
  return names;
}

bool OutsideGroups::Has(const std::string& group) const {
  return std::ranges::any_of(watches_,
                             [&](const auto& watch) { return watch->Groups().contains(group); });
}

void OutsideGroups::Conclude(const config::Filter& watched, std::span<const TopicSample> topics,
                             std::vector<Candidate>& groups) {
  std::vector<NameRegister::Claim> claims;
  for (const auto& watch : watches_) {
    for (Candidate& candidate : watch->Conclude(watched, topics))
      claims.push_back({std::move(candidate), &watch->GetSource()});
  }
  names_.Merge(std::move(claims), groups);
}

std::vector<SourceFailure> OutsideGroups::Failures() const {
  std::vector<SourceFailure> failures;
  for (const auto& watch : watches_) failures.append_range(watch->Failures());
  return failures;
}

}  // namespace lagwatch::outside

#include "poll/outside_groups.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

auto Identity(const outside::Source& source) {
  return std::tie(source.protocol, source.place, source.qualifier, source.group);
}

}  // namespace

// A source that stays keeps its groups, and its read if that hangs.
void OutsideGroups::Match(const config::Outside& settings) {
  if (settings == settings_) return;
  settings_ = settings;
  auto earlier = std::exchange(watches_, {});
  for (outside::Source& source : outside::Sources(settings)) {
    const auto same = std::ranges::find_if(earlier, [&](const auto& watch) {
      return watch && Identity(watch->Source()) == Identity(source);
    });
    watches_.push_back(same != earlier.end()
                           ? std::move(*same)
                           : std::make_unique<SourceWatch>(std::move(source), faults_));
  }
}

void OutsideGroups::Read(const Round& round, TopicDirectory& topics,
                         const std::function<void()>& read_new_starts) {
  Match(round.settings.outside);
  if (watches_.empty()) return;
  round.Drain();
  // A read can outlive the settings.
  const auto wants = [scope = std::make_shared<const config::Scope>(round.settings.scope),
                      log_partitions = topics.OffsetsPartitions()](const std::string& group) {
    return WatchesGroup(*scope, group, log_partitions);
  };
  const Duration timeout = round.settings.poll.timeout;
  for (const auto& watch : watches_)
    watch->BeginPoll({wants, timeout}, patient_ ? timeout : timeout / 4);
  if (Reference(round, topics)) read_new_starts();
  AskAll();
  if (!Reference(round, topics)) return;
  read_new_starts();
  AskAll();
  Reference(round, topics);
}

void OutsideGroups::AskAll() {
  for (const auto& watch : watches_) watch->Ask();
  for (const auto& watch : watches_) watch->Await();
}

// True if some topic has not yet had its start offsets read.
bool OutsideGroups::Reference(const Round& round, TopicDirectory& topics) const {
  bool late = false;
  for (const auto& watch : watches_) {
    for (const auto& [name, group] : watch->Groups()) {
      late |= topics.Reference(round, group.commits.get(), group.membership.get());
    }
  }
  return late;
}

bool OutsideGroups::Has(const std::string& group) const {
  return std::ranges::any_of(watches_,
                             [&](const auto& watch) { return watch->Groups().contains(group); });
}

void OutsideGroups::Conclude(const Round& round, std::span<const TopicSample> topics,
                             std::vector<Candidate>& groups) {
  std::vector<NameRegister::Claim> claims;
  for (const auto& watch : watches_) {
    for (Candidate& candidate : watch->Conclude(round.settings.scope.topics, topics))
      claims.push_back({std::move(candidate), &watch->Source()});
  }
  names_.Merge(std::move(claims), groups);
}

std::vector<SourceFailure> OutsideGroups::Failures() const {
  std::vector<SourceFailure> failures;
  for (const auto& watch : watches_) failures.append_range(watch->Failures());
  return failures;
}

}  // namespace lagwatch::poll

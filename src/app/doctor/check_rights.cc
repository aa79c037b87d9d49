#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "app/doctor/checks.h"
#include "app/one_command.h"
#include "kafka/net/network.h"
#include "model/outside.h"
#include "poll/poller.h"
#include "poll/topics/offset_queries.h"

namespace lagwatch::app {
namespace {

using Result = Finding::Result;
using Names = std::vector<std::string>;

// A broker checks the right before it looks for the thing, so asking about a name that does not
// exist shows whether the right covers every name.
constexpr const char* kUnusedName = "lagwatch-doctor-probe";
constexpr std::size_t kMostTopicsToRead = 100;

std::string Count(std::size_t count, std::string_view thing) {
  return absl::StrCat(count, " ", thing, count == 1 ? "" : "s");
}

std::string FirstFew(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 3);
  return absl::StrCat(
      absl::StrJoin(names.first(shown), ", "),
      shown < names.size() ? absl::StrCat(" and ", names.size() - shown, " more") : "");
}

// The name is quoted for a shell, since people paste this.
std::string Grant(std::string_view operation, std::string_view resource, std::string_view name) {
  return absl::StrCat("kafka-acls --add --allow-principal User:NAME --operation ", operation, " --",
                      resource, " '", absl::StrReplaceAll(name, {{"'", R"('\'')"}}), "'");
}

std::string Grant(std::string_view operation, std::string_view resource, const Names& names) {
  return Grant(operation, resource, names.size() == 1 ? names.front() : "*");
}

template <typename T>
bool IsDenied(const kafka::Result<T>& result) {
  return !result && kafka::IsDenied(result.error());
}

// For questions of the doctor's own, on the connections of the poll that it has taken.
poll::PollContext Context(poll::Poller& poller, const config::Cluster& settings) {
  return poller.Context(settings, SteadyNow() + (2 * settings.poll.timeout)).value();
}

kafka::Result<poll::TopicLayout> Layout(const poll::PollContext& context,
                                        const std::string& topic) {
  const BrokerId broker = context.Client().AnyUp().Or(BrokerId{});
  return poll::ReadMetadata(context.Client(), broker, std::span(&topic, 1), context.deadline)
      .and_then([&](poll::ClusterMetadata metadata) {
        return metadata.topics.try_emplace(topic, std::unexpect, kafka::Error::kTimedOut)
            .first->second;
      });
}

bool AreSomeGroupsDenied(const poll::PollContext& context) {
  const poll::GroupQuery query{
      .id = kUnusedName, .coordinator = context.Client().AnyUp(), .may_search = false};
  return IsDenied(poll::ReadGroups(context, {&query, 1}, context.deadline).front().commits);
}

// Kafka leaves out of its lists, without a word, whatever may not be described.
Finding Visibility(std::string_view resource, std::size_t visible, bool restricted,
                   bool all_wanted) {
  const std::string subject =
      absl::StrCat("Describe on ", resource, "s: ", Count(visible, resource));
  const std::string fix = Grant("Describe", resource, "*");
  if (!restricted) return {.text = subject + " can be seen"};
  if (visible == 0) return {Result::kFault, subject + " can be seen: the right is missing", fix};
  if (!all_wanted) return {.text = subject + " can be seen"};
  return {Result::kLimited, subject + " can be seen; Kafka hides any others", fix};
}

void CheckDenials(const poll::Poller& poller, Findings& findings) {
  std::map<const poll::Right*, Names> denials;
  for (const auto& [right, name] : poller.Denials()) {
    if (right != &poll::kReadOffsetsTopic) denials[right].push_back(name);
  }
  for (const auto& [right, names] : denials) {
    const bool plain = !right->operation.contains(' ');
    findings.push_back({Result::kFault,
                        absl::StrCat(right->operation, " is denied for the ", right->resource, " ",
                                     FirstFew(names), ": ", right->effect),
                        plain ? Grant(right->operation, right->resource, names)
                              : Grant("Describe", "topic", "*")});
  }
}

void CheckSample(const config::Scope& scope, const Sample& sample, bool denied,
                 Findings& findings) {
  for (const std::string& name : scope.group_names) {
    if (std::ranges::contains(sample.groups, name, &GroupSample::name)) continue;
    findings.push_back({Result::kLimited, "the group " + name + " has no members and no commits",
                        "check its name, and that its topics may be described"});
  }
  Names unread;
  for (const GroupSample& group : sample.groups) {
    if (!group.commits && !denied && !IsOutsideKafka(group.protocol))
      unread.emplace_back(group.name);
  }
  if (!unread.empty()) {
    findings.push_back({Result::kFault, "no commits could be read for " + FirstFew(unread),
                        "check that every partition of __consumer_offsets has a leader"});
  }
  Names leaderless;
  for (const TopicSample& topic : sample.topics) {
    if (!std::ranges::all_of(topic.partitions, [](const auto& p) { return bool{p.end}; }))
      leaderless.push_back(topic.name);
  }
  if (!leaderless.empty()) {
    findings.push_back({Result::kFault,
                        "not every end offset could be read of " + FirstFew(leaderless),
                        "check that each partition has a leader that can be reached"});
  }
  if (sample.dropped_groups > 0) {
    findings.push_back({Result::kFault,
                        Count(sample.dropped_groups, "group") + " would be left out",
                        "filter them, or raise --limits.max-groups or --limits.max-series"});
  }
}

// A read from the end, so that no record is fetched.
Question ReadAtEnd(const std::string& topic, BrokerId leader, Offset end) {
  return {.kind = Question::Kind::kNextReadable, .topic = topic, .leader = leader, .from = end};
}

// About the topics that groups read.
Questions FeatureQuestions(const Sample& sample) {
  std::set<std::string_view> read;
  for (const GroupSample& group : sample.groups) {
    if (!group.commits) continue;
    for (const TopicCommits& topic : *group.commits) read.insert(topic.topic);
  }
  Questions questions;
  for (const TopicSample& topic : sample.topics) {
    if (!read.contains(topic.name) || topic.name == kOffsetsTopic || topic.partitions.empty())
      continue;
    questions.retentions.push_back({.topic = topic.name});
    const PartitionSample& first = topic.partitions.front();
    if (first.end && questions.partitions.size() < kMostTopicsToRead)
      questions.partitions.push_back(ReadAtEnd(topic.name, *first.placement.leader, *first.end));
  }
  return questions;
}

struct Feature {
  std::string_view name;
  std::string_view operation;
  std::string_view otherwise;
};

constexpr Feature kExactRebalances{"exact rebalance counts", "Read",
                                   "classic groups' counts are a lower bound"};
constexpr Feature kHeadroom{"retention headroom", "DescribeConfigs", "it is not reported"};
constexpr Feature kMarkers{"telling records from transaction markers", "Read",
                           "a backlog of a few offsets is flagged as trailing"};

Finding Judge(const Feature& feature, std::size_t answered, const Names& denied) {
  if (!denied.empty()) {
    return {Result::kLimited,
            absl::StrCat(feature.name, ": no ", feature.operation, " on ", FirstFew(denied),
                         ", so ", feature.otherwise),
            Grant(feature.operation, "topic", denied)};
  }
  if (answered == 0)
    return {Result::kUntested, absl::StrCat(feature.name, ": no topic to try it on has answered")};
  return {.text = absl::StrCat(feature.name, ": ", feature.operation, " works on ",
                               &feature == &kExactRebalances ? std::string(kOffsetsTopic)
                                                             : Count(answered, "topic"))};
}

Finding Try(const Feature& feature, Questions questions, poll::Poller& poller,
            const config::Cluster& settings) {
  std::set<std::string> asked;
  for (const auto& question : questions.partitions) asked.emplace(question.topic);
  for (const auto& question : questions.retentions) asked.insert(question.topic);
  if (!asked.empty()) poller.Answer(settings, questions, SteadyNow() + 2 * settings.poll.timeout);
  Names denied;
  for (const auto& [right, name] : poller.Denials()) {
    if (right->operation == feature.operation && asked.contains(name)) denied.push_back(name);
  }
  const auto answered = std::ranges::count_if(questions.partitions, &Question::answered) +
                        std::ranges::count_if(questions.retentions,
                                              [](const auto& q) { return q.answer.has_value(); });
  return Judge(feature, answered, denied);
}

Finding TryOffsetsLog(poll::Poller& poller, const config::Cluster& settings) {
  const poll::PollContext context = Context(poller, settings);
  const std::string topic(kOffsetsTopic);
  const auto layout = Layout(context, topic);
  if (IsDenied(layout)) return Judge(kExactRebalances, 0, {topic});
  Questions questions;
  if (layout && !layout->partitions.empty()) {
    const poll::OffsetQuery end{topic, 0, layout->partitions.front().leader};
    poll::SendOffsetQueries(context.Client(), {&end, 1}, {}, [&](auto, const auto& found) {
      if (found.offset) questions.partitions = {ReadAtEnd(topic, *end.leader, *found.offset)};
    });
    context.Client().Await(context.deadline);
  }
  return Try(kExactRebalances, std::move(questions), poller, settings);
}

}  // namespace

Abilities CheckRights(const config::Cluster& cluster) {
  const config::Cluster settings = ForOneCommand(cluster, {});
  const auto network = kafka::MakeNetwork();
  poll::Poller poller(*network, settings.name, [](const std::string&, const std::string&) {});
  poller.WaitForSlowAnswers();
  const Sample sample = poller.Take(settings);
  if (!sample.answered) return {.rights = {{Result::kFault, "no broker answers any more"}}};
  const bool lists = settings.scope.group_names.empty();

  Abilities found;
  const auto groups = std::ranges::count_if(sample.groups, [](const GroupSample& group) {
    return group.commits && !IsOutsideKafka(group.protocol);
  });
  const bool some_groups = AreSomeGroupsDenied(Context(poller, settings));
  const bool some_topics = IsDenied(Layout(Context(poller, settings), kUnusedName));
  // Of a named group that cannot be seen, Kafka itself says whether a right is missing.
  if (lists || groups > 0) {
    found.rights = {Visibility("group", groups, some_groups, lists),
                    Visibility("topic", sample.topics.size(), some_topics, lists)};
  }
  const std::size_t before = found.rights.size();
  CheckDenials(poller, found.rights);
  CheckSample(settings.scope, sample, found.rights.size() > before, found.rights);
  for (const outside::SourceFailure& failure : poller.SourceFailures())
    found.rights.push_back({Result::kFault, failure.text});

  Finding offsets_log = TryOffsetsLog(poller, settings);
  if (offsets_log.result == Result::kLimited &&
      cluster.rebalance_mode == config::RebalanceMode::kLog) {
    offsets_log.result = Result::kFault;
    offsets_log.text = "--rebalances.source=log needs Read on __consumer_offsets, which is denied";
  }
  Questions questions = FeatureQuestions(sample);
  found.features = {
      offsets_log,
      Try(kHeadroom, {.retentions = std::move(questions.retentions)}, poller, settings),
      Try(kMarkers, {.partitions = std::move(questions.partitions)}, poller, settings)};
  return found;
}

}  // namespace lagwatch::app

#include "app/describe/observer.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "app/answer_questions.h"
#include "app/describe/one_look.h"
#include "kafka/net/network.h"
#include "model/report_queries.h"
#include "model/text.h"

namespace lagwatch::app {
namespace {

// The first fold asks for timestamps, the second about transaction markers and compaction, and the
// third for the timestamps of the records that those answers led to.
constexpr int kMostFolds = 3;

// The calculator dates backlog to within one poll interval. A shorter one is more exact, and costs
// the brokers several more look-ups for each commit.
constexpr Duration kFineTolerance = std::chrono::seconds(1);
constexpr std::size_t kMostFinelyDatedCommits = 5000;

// One look at topics reads their ends twice, at least this far apart, for their rates.
constexpr Duration kShortestRateSpan = std::chrono::seconds(1);

// Unknown unless every partition was read both times.
Maybe<double> OffsetsWritten(const TopicReport& before, const TopicReport* after) {
  if (after == nullptr || before.unknown_partitions + after->unknown_partitions > 0 ||
      before.partitions.size() != after->partitions.size())
    return std::nullopt;
  double written = 0;
  for (std::size_t id = 0; id < before.partitions.size(); ++id) {
    const Maybe<Offset> from = before.partitions[id].end;
    const Maybe<Offset> to = after->partitions[id].end;
    if (!from || to < from) return std::nullopt;
    written += static_cast<double>(*to - *from);
  }
  return written;
}

std::size_t CountCommits(const Sample& sample) {
  std::size_t count = 0;
  for (const GroupSample& group : sample.groups) {
    if (group.commits) count += CountCommits(*group.commits);
  }
  return count;
}

}  // namespace

Observer::Observer(const config::Cluster& settings, bool one_look)
    : settings_(settings),
      one_look_(one_look),
      network_(kafka::MakeNetwork()),
      poller_(*network_, settings.name, [](const std::string&, const std::string&) {}) {
  poller_.WaitForSlowAnswers();
}

// The same sample is folded again and again. No time passes and no commit moves, so each answer
// fits exactly, and no rate or stall is claimed that one look cannot show.
render::ClusterView Observer::Observe(Duration patience, Progress& progress) {
  const Sample sample = poller_.Take(settings_);
  LearnLateAnswers(calculator_, poller_);
  config::Cluster calculation = settings_;
  if (one_look_ && CountCommits(sample) <= kMostFinelyDatedCommits)
    calculation.poll.interval = std::min(kFineTolerance, settings_.poll.interval);
  const Instant deadline = SteadyNow() + patience;
  Report report = calculator_.Fold(sample, calculation);
  for (int fold = 0; fold < kMostFolds; ++fold) {
    bool learnt = false;
    AnswerQuestions(calculator_, poller_, settings_, deadline, [&](std::size_t probes) {
      progress.CountLookUps(probes);
      learnt = true;
      return true;
    });
    if (!learnt && fold > 0) break;
    report = calculator_.Fold(sample, calculation);
  }
  incomplete_reason_ = FindIncompleteReason(report);
  if (one_look_) JudgeOneLook(settings_, report);
  if (one_look_ && report.up && IsAboutTopics()) MeasureWrites(report);
  return {.name = settings_.name,
          .interval = settings_.poll.interval,
          .report = std::make_shared<const Report>(std::move(report))};
}

void Observer::MeasureWrites(Report& report) {
  std::this_thread::sleep_until(report.taken.steady + kShortestRateSpan);
  const Report later = calculator_.Fold(poller_.Take(settings_), settings_);
  const double seconds = Seconds(later.taken.steady - report.taken.steady);
  for (TopicReport& topic : report.topics) {
    const Maybe<double> written = OffsetsWritten(topic, FindTopic(later, topic.name));
    if (written) topic.write_rate = static_cast<float>(*written / seconds);
  }
}

std::optional<std::string> Observer::FindIncompleteReason(const Report& report) const {
  if (!report.up) return "Kafka does not answer; lagwatch doctor can tell why";
  if (report.dropped_groups > 0) {
    return absl::StrCat(report.dropped_groups,
                        " groups are left out; raise --limits.max-groups or --limits.max-series");
  }
  const std::vector<std::string>& named = settings_.scope.group_names;
  const bool all_found = !named.empty() && std::ranges::all_of(named, [&](const std::string& name) {
    const GroupReport* group = FindGroup(report, name);
    return group != nullptr && group->status != Status::kMissing;
  });
  for (const auto& [text, may_hide_groups] : poller_.SourceFailures()) {
    if (!may_hide_groups && !named.empty()) return text;  // It is the source of a named group.
    if (may_hide_groups && !all_found) return "groups may be missing: " + text;
  }
  if (!named.empty()) return std::nullopt;
  for (const Broker& broker : report.brokers) {
    if (!broker.listed || broker.up != false) continue;
    return absl::StrCat("broker ", std::to_underlying(broker.id), " at ", broker.address,
                        " does not answer, so groups may be missing; lagwatch doctor can tell why");
  }
  if (poller_.ListingsWereComplete()) return std::nullopt;
  return "a broker did not list its groups, so some may be missing; try again";
}

std::vector<std::string> Observer::ListGroupNames() {
  std::vector<std::string> names;
  const auto context = poller_.Context(settings_, SteadyNow() + poll::LongestPoll(settings_.poll));
  if (!context) return names;
  for (const poll::DiscoveredGroup& group : poll::ListedGroups(*context).groups)
    names.push_back(ValidText(group.id));
  return names;
}

}  // namespace lagwatch::app

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <format>
#include <future>
#include <iostream>
#include <set>
#include <thread>

#include "app/commands.h"
#include "app/describe/observer.h"
#include "app/one_command.h"
#include "app/setup.h"
#include "app/terminal.h"
#include "config/error.h"
#include "model/text.h"
#include "model/unknown_lag.h"
#include "render/description.h"
#include "render/group_list.h"
#include "render/json/json.h"
#include "render/topic_list.h"

namespace lagwatch::app {
namespace {

using render::ClusterView;
using render::GroupRow;
using render::TopicRow;

constexpr std::size_t kMostSuggestions = 3;
constexpr std::size_t kMostBreaches = 10;

std::vector<GroupRow> WorstFirst(const std::vector<ClusterView>& clusters) {
  std::vector<GroupRow> rows;
  for (const ClusterView& cluster : clusters) {
    for (const GroupReport& group : cluster.report->groups) rows.push_back({&cluster, &group});
  }
  std::ranges::stable_sort(rows, render::IsWorse,
                           [](const GroupRow& row) -> const GroupReport& { return *row.group; });
  return rows;
}

// False for a group whose commits could not be read, since it may read any.
bool ReadsNoWatchedTopic(const GroupReport& group) {
  return group.topics.empty() && group.unmeasured != Flag::kUnknown;
}

// Slips of the finger first, then names that hold the word.
std::string Suggestions(const std::string& word, std::vector<std::string> names) {
  std::ranges::sort(names);
  std::vector<std::string> nearest;
  while (nearest.size() < kMostSuggestions) {
    const std::optional<std::string> slip = config::Nearest(word, names);
    const auto next = std::ranges::find_if(names, [&](const std::string& name) {
      return slip ? name == *slip : absl::StrContainsIgnoreCase(name, word);
    });
    if (next == names.end()) break;
    nearest.push_back(*next);
    std::erase(names, nearest.back());
  }
  if (nearest.empty()) return "lagwatch describe without a name lists them all";
  return "did you mean " + absl::StrJoin(nearest, " or ") + "?";
}

// Why the group is not known to be within the limits. Unknown lag is never within them.
std::optional<std::string> Breach(const GroupRow& row, const config::Describe& options) {
  const GroupReport& group = *row.group;
  if (auto gap = GapInLag(*row.cluster->report, group)) return "has unknown lag: " + *gap;
  if (options.max_lag && group.lag_sum > *options.max_lag)
    return absl::StrCat("has a lag of ", *group.lag_sum, ", above --max-lag");
  if (!options.max_lag_seconds || group.lag_sum <= 0) return std::nullopt;
  if (group.seconds > static_cast<double>(*options.max_lag_seconds)) {
    return absl::StrCat("is ", ReadableDuration(FromSeconds(*group.seconds)),
                        " behind, above --max-lag-seconds");
  }
  const auto undated = [](const TopicLag& topic) {
    return std::ranges::any_of(topic.partitions, [](const PartitionLag& partition) {
      return partition.lag > 0 && !partition.seconds;
    });
  };
  if (SecondsAreLowerBound(group) || std::ranges::any_of(group.topics, undated))
    return "has backlog of unknown age";
  return std::nullopt;
}

class Describer {
 public:
  Describer(const config::Configuration& configuration, const std::vector<std::string>& operands)
      : options_(configuration.process.describe) {
    for (const config::Cluster& cluster : configuration.clusters) {
      config::Cluster settings = ForOneCommand(cluster, operands);
      if (options_.all_groups) settings.scope.group_names.clear();
      named_.insert_range(settings.scope.group_names);
      interval_ = std::min(interval_, settings.poll.interval);
      observers_.emplace_back(settings, !options_.watch);
    }
  }

  [[noreturn]] void Run() {
    for (;;) {
      const Instant began = SteadyNow();
      const std::vector<ClusterView> clusters = Observe();
      std::vector<GroupRow> rows = WorstFirst(clusters);
      // A name that was asked for and is not found gets an error with suggestions, and no row.
      std::erase_if(rows, [&](const GroupRow& row) {
        return row.group->status == Status::kMissing && named_.contains(row.group->name);
      });
      const std::vector<const ClusterView*> filtered = AboutTopics(clusters);
      std::erase_if(rows, [&](const GroupRow& row) {
        return std::ranges::contains(filtered, row.cluster) && !named_.contains(row.group->name) &&
               ReadsNoWatchedTopic(*row.group);
      });
      const auto topics = render::ListTopics(filtered, {.order = render::TopicOrders().front()});
      const std::vector<std::string> faults = Faults(clusters, rows);
      Print(rows, topics.rows, faults);
      if (!options_.watch) ExitNow(faults.empty() ? kExitDone : kExitFailed);
      if (!std::cout || (HasLimits() && faults.empty())) ExitNow(kExitDone);
      std::this_thread::sleep_until(began + interval_);
    }
  }

 private:
  [[nodiscard]] bool HasLimits() const { return options_.max_lag || options_.max_lag_seconds; }

  std::vector<ClusterView> Observe() {
    Progress progress;
    std::vector<std::future<ClusterView>> observations;
    observations.reserve(observers_.size());
    for (Observer& observer : observers_) {
      observations.push_back(std::async(std::launch::async, &Observer::Observe, &observer,
                                        options_.settle_timeout, std::ref(progress)));
    }
    std::vector<ClusterView> clusters;
    clusters.reserve(observations.size());
    for (auto& observation : observations) clusters.push_back(observation.get());
    return clusters;
  }

  [[nodiscard]] std::vector<const ClusterView*> AboutTopics(
      const std::vector<ClusterView>& clusters) const {
    std::vector<const ClusterView*> filtered;
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      if (observers_[i].IsAboutTopics()) filtered.push_back(&clusters[i]);
    }
    return filtered;
  }

  // Each one makes the exit status 1.
  std::vector<std::string> Faults(const std::vector<ClusterView>& clusters,
                                  std::span<const GroupRow> rows) {
    std::vector<std::string> faults;
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      const std::string& name = clusters[i].name;
      if (const auto& reason = observers_[i].IncompleteReason())
        faults.push_back(name.empty() ? *reason : "cluster " + name + ": " + *reason);
    }
    if (!faults.empty()) return faults;
    for (const std::string& name : named_) {
      if (auto fault = Unseen(name, rows)) faults.push_back(*std::move(fault));
    }
    if (faults.empty() && HasLimits()) return Breaches(rows);
    return faults;
  }

  std::optional<std::string> Unseen(const std::string& name, std::span<const GroupRow> rows) {
    const auto row =
        std::ranges::find(rows, name, [](const GroupRow& r) -> auto& { return r.group->name; });
    if (row != rows.end()) {
      if (!row->group->protocol.empty()) return std::nullopt;
      return "cannot read the group \"" + name + "\"; lagwatch doctor can tell why";
    }
    if (!all_names_) {
      all_names_.emplace();
      for (Observer& observer : observers_) all_names_->append_range(observer.ListGroupNames());
    }
    std::erase(*all_names_, name);  // Kafka lists an empty group for a while.
    return "no group \"" + name + "\" has members or commits; " + Suggestions(name, *all_names_);
  }

  [[nodiscard]] std::vector<std::string> Breaches(std::span<const GroupRow> rows) const {
    if (rows.empty()) return {"there is no group to hold to the limit"};
    std::vector<std::string> breaches;
    std::size_t count = 0;
    for (const GroupRow& row : rows) {
      const auto breach = Breach(row, options_);
      if (!breach) continue;
      ++count;
      if (count <= kMostBreaches) breaches.push_back(absl::StrCat(row.group->name, " ", *breach));
    }
    if (count > kMostBreaches)
      breaches.push_back(absl::StrCat("so do ", count - kMostBreaches, " more groups"));
    return breaches;
  }

  void Print(std::span<const GroupRow> rows, std::span<const TopicRow> topics,
             std::span<const std::string> faults) const {
    const bool with_partitions = options_.partitions.value_or(!named_.empty());
    if (options_.json) {
      // An empty list would read as "there are no groups".
      if (!rows.empty() || faults.empty()) {
        render::WriteDescriptionJson(rows, topics, with_partitions, [](std::string_view piece) {
          std::cout << piece;
          return std::cout.good();
        });
      }
    } else {
      std::string text =
          render::DescriptionText(rows, topics,
                                  {.with_partitions = with_partitions,
                                   .coloured = UseColour(),
                                   .one_look = !options_.watch,
                                   .folds_inactive = named_.empty() && !options_.all_groups});
      if (rows.empty() && faults.empty()) text += NoGroupsNote(!topics.empty());
      std::cout << (options_.watch ? Frame(text, faults.size()) : text);
    }
    std::cout.flush();
    for (const std::string& fault : faults) PrintError(fault);
  }

  [[nodiscard]] const char* NoGroupsNote(bool has_topics) const {
    if (has_topics) return "\nNo consumer group that can be seen reads these topics.\n";
    if (std::ranges::any_of(observers_, &Observer::IsAboutTopics))
      return "No topic that can be seen matches --topic.filter.\n";
    return "No consumer groups can be seen.\n";
  }

  // On a terminal each frame replaces the last, and is cut to leave `spare` lines free.
  [[nodiscard]] std::string Frame(const std::string& text, std::size_t spare) const {
    const std::string heading = std::format("{:%F %T} UTC, every {}\n",
                                            std::chrono::floor<std::chrono::seconds>(Now().wall),
                                            ReadableDuration(interval_));
    const std::optional<std::size_t> height = TerminalHeight();
    if (!height) return heading + text + "\n";
    std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
    const std::size_t room = std::max(*height, spare + 5) - spare - 3;
    std::string more;
    if (lines.size() > room + 1) {
      more = absl::StrCat("... and ", lines.size() - 1 - room, " more lines\n");
      lines.resize(room);
      lines.emplace_back(more);
    }
    // Long lines are cut at the edge, since wrapped ones would push the worst groups off the top.
    return absl::StrCat("\x1b[H\x1b[J\x1b[?7l", heading, absl::StrJoin(lines, "\n"), "\x1b[?7h");
  }

  const config::Describe options_;
  std::set<std::string, std::less<>> named_;
  Duration interval_ = Duration::max();
  std::deque<Observer> observers_;
  std::optional<std::vector<std::string>> all_names_;
};

}  // namespace

int Describe(const config::CommandLine& line) {
  const config::Configuration configuration = ReadSetup(line.flags).configuration;
  if (configuration.process.describe.all_groups && !line.operands.empty())
    throw config::Error("--all-groups", "give either this or the names of groups");
  QuietenLog(configuration.process);
  Describer(configuration, line.operands).Run();
}

}  // namespace lagwatch::app

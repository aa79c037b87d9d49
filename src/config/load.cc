#include "config/load.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <span>

#include "config/captures.h"
#include "config/config_files.h"
#include "config/error.h"

namespace lagwatch::config {
namespace {

// Everything that applies to one cluster, the weakest first.
class Stack {
 public:
  Stack(std::initializer_list<const Assignments*> sources) {
    for (const Assignments* source : sources) {
      for (const Assignment& assignment : *source) assignments_.push_back(&assignment);
    }
  }

  // The assignment in force, or null.
  [[nodiscard]] const Assignment* Find(std::string_view name) const {
    const auto found = std::ranges::find_last(assignments_, name,
                                              [](const Assignment* a) { return a->option->name; });
    return found.empty() ? nullptr : found.front();
  }

  [[nodiscard]] Draft Apply() const {
    Draft draft;
    for (const Assignment* assignment : assignments_) {
      const Option& option = *assignment->option;
      assert(option.Repeatable() || assignment->values.size() == 1);
      if (option.set == nullptr) continue;
      // An overridden value is still checked, or it would fail on the day the override goes.
      Draft overridden;
      const bool counts = option.kind == Kind::kPairs || Find(option.name) == assignment;
      try {
        for (const std::string& value : assignment->values) {
          option.set(counts ? draft : overridden, value);
        }
      } catch (const Error& error) {
        throw Error(assignment->origin, error.what());
      }
    }
    return draft;
  }

 private:
  std::vector<const Assignment*> assignments_;
};

void AddOnce(std::vector<std::string>& list, std::string item) {
  if (!std::ranges::contains(list, item)) list.push_back(std::move(item));
}

void Record(const Assignments& assignments, Configuration& configuration) {
  for (const auto& [option, values, origin] : assignments) {
    if (option->set == nullptr) AddOnce(configuration.ignored, option->Flag());
    configuration.given.push_back(
        absl::StrCat(origin, " = ", option->secret ? "(hidden)" : absl::StrJoin(values, ", ")));
  }
}

void Record(const OptionTable& table, Configuration& configuration) {
  Record(table.assignments, configuration);
  for (const auto& [origin, rule] : table.rules) {
    configuration.given.push_back(absl::StrCat(origin, " match = ", rule.match.Expression()));
  }
}

Process FinishProcess(const Stack& stack, std::vector<std::string>& warnings) {
  Draft draft = stack.Apply();
  Process& process = draft.process;
  process.log_level =
      draft.log_level.value_or(draft.verbose ? log::Level::kDebug : process.log_level);

  // The prometheus-community chart passes the TLS files, but never server.tls.enabled.
  WebAccess& access = process.web.access;
  const bool implied = access.require_client_cert || !access.cert_file.empty() ||
                       !access.key_file.empty() || !access.client_ca_file.empty();
  access.tls = draft.server_tls.value_or(implied);
  if (access.tls && (access.cert_file.empty() || access.key_file.empty())) {
    throw Error("serving HTTPS needs both --server.tls.cert-file and --server.tls.key-file");
  }
  if (access.tls && access.require_client_cert && access.client_ca_file.empty()) {
    throw Error(stack.Find("server.tls.mutual-auth-enabled")->origin,
                "name the authority of the clients' certificates with --server.tls.ca-file");
  }
  if (implied && !access.tls) {
    warnings.emplace_back("serving plain HTTP to any client, because server.tls.enabled is false");
  }
  return process;
}

void FinishPoll(const Stack& stack, Draft& draft) {
  Poll& poll = draft.cluster.poll;
  poll.timeout = draft.poll_timeout.value_or(
      std::clamp<Duration>(poll.interval * 2 / 5, std::chrono::seconds(2), kLongestPollTimeout));
  poll.stale_after = draft.stale_after.value_or(poll.interval * 6);
  if (poll.stale_after < poll.interval) {
    throw Error(
        stack.Find("poll.stale-after")->origin,
        "it is shorter than poll.interval, so results would expire between polls; raise it");
  }
}

void FinishOutside(Draft& draft) {
  Outside& outside = draft.cluster.outside;
  std::vector<std::string>& servers = outside.zookeeper.servers;
  const bool used = outside.zookeeper_consumers ||
                    std::ranges::any_of(outside.storm_roots,
                                        [](const auto& root) { return root.servers.empty(); });
  const std::vector<std::string> by_default{"localhost:2181"};  // kafka_exporter's.
  if (used && servers.empty()) servers = by_default;
  if (!used && !servers.empty() && servers != by_default) {
    draft.warnings.emplace_back(
        "zookeeper.server has no effect without use.consumelag.zookeeper or storm.root");
  }
  for (const auto& [group, directory] : outside.spark_checkpoints) {
    if (draft.cluster.scope.Includes(group)) continue;
    draft.warnings.push_back(absl::StrCat(
        "spark.checkpoint: \"", group, "\" is left out by group, group.filter or group.exclude"));
  }
}

void AddRules(std::span<const RuleTable> tables, Draft& draft) {
  Cluster& cluster = draft.cluster;
  for (const auto& [origin, rule] : tables) {
    for (const auto& [name, value] : rule.labels) {
      if (const auto unknown = UnknownCapture(value, rule.match)) {
        draft.warnings.push_back(absl::StrCat(origin, ": match has no capture for ", *unknown,
                                              "; add (parentheses), or write a plain $ as $$"));
      }
      if (cluster.metrics.labels.contains(name)) {
        throw Error(origin, absl::StrCat("kafka.labels already puts \"", name,
                                         "\" on every series; rename one of the two labels"));
      }
    }
    cluster.group_rules.push_back(rule);
  }
}

Cluster FinishCluster(const Stack& stack, const OptionTable& top, const OptionTable& own,
                      std::vector<std::string>& warnings) {
  Draft draft = stack.Apply();
  Cluster& cluster = draft.cluster;
  if (cluster.connection.servers.empty() && cluster.connection.properties_file.empty()) {
    if (own.origin.empty()) throw Error("no broker to ask; give --kafka.server=HOST:PORT");
    throw Error(own.origin, R"(no broker to ask; add kafka.server = "HOST:PORT")");
  }
  if (cluster.scope.shard >= cluster.scope.total_shards) {
    throw Error(stack.Find("shard")->origin,
                absl::StrCat("shards count from 0, so shard ", cluster.scope.shard,
                             " needs --total-shards above ", cluster.scope.shard));
  }
  // A shard would not know of the topics that only another shard's groups read.
  if (cluster.scope.total_shards > 1 && !cluster.scope.group_names.empty()) {
    throw Error(
        stack.Find("total-shards")->origin,
        "--group cannot be sharded; give each process its own groups, or use --group.filter");
  }
  FinishPoll(stack, draft);
  FinishOutside(draft);
  AddRules(top.rules, draft);
  AddRules(own.rules, draft);
  for (std::string& warning : draft.warnings) AddOnce(warnings, std::move(warning));
  return std::move(cluster);
}

// With several clusters, each needs a name and brokers of its own.
void CheckDistinct(const Stack& overrides, const TomlFile& file,
                   std::span<const Cluster> clusters) {
  for (const std::string_view name : {"cluster.name", "kafka.server"}) {
    if (const Assignment* shared = overrides.Find(name)) {
      throw Error(shared->origin, "it would override every [[cluster]]; set it in each table");
    }
  }
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    const std::string& name = clusters[i].name;
    const std::string& origin = file.clusters[i].origin;
    if (name.empty()) throw Error(origin, R"(each of several clusters needs name = "...")");
    if (std::ranges::contains(clusters.first(i), name, &Cluster::name)) {
      throw Error(origin, absl::StrCat("another cluster is named \"", name, "\"; rename one"));
    }
  }
}

}  // namespace

std::vector<std::string> ConfigPaths(const Assignments& flags, const Environment& environment) {
  const Assignments variables = ReadEnvironment(environment);
  const Assignment* named = Stack{&variables, &flags}.Find("config");
  if (named == nullptr) return {};
  std::vector<std::string> paths = named->values;
  std::erase(paths, "");
  return paths;
}

Configuration Load(const Assignments& flags, const Environment& environment) {
  std::vector<TomlFile> files;
  for (const auto& [place, text] : ReadConfigFiles(ConfigPaths(flags, environment))) {
    if (!text) throw Error(text.error());
    files.push_back(ParseTomlFile(place.path, *text));
  }
  return Merge(flags, environment, files);
}

Configuration Merge(const Assignments& flags, const Environment& environment,
                    const std::vector<TomlFile>& files) {
  const Assignments variables = ReadEnvironment(environment);
  const Stack overrides{&variables, &flags};
  TomlFile file;
  for (const TomlFile& each : files) {
    file.top.assignments.append_range(each.top.assignments);
    file.top.rules.append_range(each.top.rules);
    file.clusters.append_range(each.clusters);
  }
  if (file.clusters.empty()) file.clusters.emplace_back();

  Configuration configuration;
  configuration.process =
      FinishProcess(Stack{&file.top.assignments, &variables, &flags}, configuration.warnings);
  Record(file.top, configuration);
  for (const OptionTable& table : file.clusters) {
    const Stack stack{&file.top.assignments, &table.assignments, &variables, &flags};
    configuration.clusters.push_back(FinishCluster(stack, file.top, table, configuration.warnings));
    ApplyLoginVariables(environment, configuration.clusters.back().connection.sasl);
    Record(table, configuration);
  }
  if (file.clusters.size() > 1) CheckDistinct(overrides, file, configuration.clusters);
  Record(variables, configuration);
  Record(flags, configuration);
  return configuration;
}

}  // namespace lagwatch::config

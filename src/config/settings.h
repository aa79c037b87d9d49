// Validated settings for one cluster, as plain values with their defaults.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/pattern.h"
#include "model/report.h"
#include "model/units.h"

namespace lagwatch::config {

// Text that must never be shown. It has no formatter, so it cannot be logged by accident.
struct Secret {
  std::string value;

  bool operator==(const Secret&) const = default;
};

// TLS to the brokers. TLS for the HTTP endpoint is in WebAccess.
struct Tls {
  bool enabled = false;
  std::string server_name;
  std::string ca_file;  // Empty for the system's trust store.
  std::string cert_file;
  std::string key_file;
  std::string key_password_file;
  bool insecure_skip_verify = false;

  bool operator==(const Tls&) const = default;
};

struct Sasl {
  enum class Mechanism : std::uint8_t {
    kPlain,
    kScramSha256,
    kScramSha512,
    kGssapi,
    kOauthBearer,
    kAwsIam,
  };

  bool enabled = false;
  bool handshake = true;
  std::optional<Mechanism> mechanism;
  std::string username;  // Also the OAuth client id and the Kerberos user.
  Secret password;       // Also the OAuth client secret.
  std::string password_file;
  std::string jaas_file;
  std::string aws_region;
  std::string oauth_token_url;
  std::vector<std::string> oauth_scopes;
  std::string oauth_token_file;
  std::string kerberos_service_name;
  std::string kerberos_config_path;
  std::string kerberos_realm;
  std::string kerberos_keytab_path;
  std::string kerberos_auth_type;
  bool kerberos_disable_fast = false;
  std::set<std::string> fallback_variables;  // Those, such as AWS_REGION, that filled in a field.

  bool operator==(const Sasl&) const = default;
};

// How to reach a cluster and log in. Files are named here and read by kafka::Credentials.
struct Connection {
  std::vector<std::string> servers;          // host:port
  std::map<std::string, Secret> properties;  // librdkafka's names.
  std::string properties_file;
  Tls tls;
  Sasl sasl;
  bool debug = false;  // Log the client library's own trace.

  bool operator==(const Connection&) const = default;
};

// A node on a ZooKeeper ensemble.
struct ZooKeeperPath {
  std::vector<std::string> servers;  // host:port
  std::string path;                  // Without a slash at the end, so empty for the root.

  bool operator==(const ZooKeeperPath&) const = default;
};

// Where to find offsets that are not committed to Kafka.
struct Outside {
  std::map<std::string, std::string> spark_checkpoints;  // Each group's directory.
  ZooKeeperPath zookeeper;                               // The ensemble and its chroot.
  bool zookeeper_consumers = false;
  std::vector<ZooKeeperPath> storm_roots;  // One without servers is under `zookeeper`.

  bool operator==(const Outside&) const = default;
};

// What to watch.
struct Scope {
  std::vector<std::string> group_names;  // When set, only these and their topics; no listing.
  Filter groups;
  Filter topics;
  bool unowned_offsets = true;  // kafka_exporter's offset.show-all.
  std::int32_t shard = 0;
  std::int32_t total_shards = 1;
  // Guards against a flood of throw-away groups.
  std::size_t max_groups = 100'000;
  std::size_t max_series = 5'000'000;

  // Whether some shard watches the group.
  [[nodiscard]] bool Includes(std::string_view group) const {
    return (group_names.empty() || std::ranges::contains(group_names, group)) &&
           groups.Allows(group);
  }
  bool operator==(const Scope&) const = default;
};

struct Poll {
  Duration interval = std::chrono::seconds(10);
  Duration stale_after = std::chrono::seconds(60);
  Duration timeout = std::chrono::seconds(4);  // How long a broker may stay silent.
  std::size_t probe_budget = 20'000;           // Timestamp look-ups per broker and poll.

  bool operator==(const Poll&) const = default;
};

// How classic groups' rebalances are counted: from __consumer_offsets (kLog), by comparing polls
// (kPoll), or by the first of the two that works.
enum class RebalanceMode : std::uint8_t { kAuto, kLog, kPoll };

// When a group's status changes. A GroupRule can override each.
struct Thresholds {
  Duration stall_after = std::chrono::minutes(2);
  // Lag in seconds above which a group is falling behind, whatever its trend.
  std::optional<Duration> behind_after;
  // Brokers abort a transaction after transaction.max.timeout.ms at most: 15 minutes by default.
  Duration blocked_after = std::chrono::minutes(16);
  Duration inactive_after = std::chrono::hours(24);

  bool operator==(const Thresholds&) const = default;
};

// A [[group]] table. Every table that matches applies, and a later one overrides an earlier one.
struct GroupRule {
  Pattern match;
  std::optional<Duration> stall_after;
  std::optional<Duration> behind_after;
  std::optional<Duration> blocked_after;
  std::optional<Duration> inactive_after;
  std::optional<OffsetCount> lag_tolerance;  // Offsets on each partition that are not backlog.
  std::optional<bool> expected;              // The group must exist, and is never inactive.
  std::optional<Pattern> ignore_topics;      // Reported as usual, but left out of the status.
  std::optional<Pattern> partial_topics;     // It reads only some of their partitions, on purpose.
  Labels labels;

  bool operator==(const GroupRule&) const = default;
};

// Which series are served, and under which names.
struct Metrics {
  enum class Detail : std::uint8_t { kTopic, kTroubled, kPartition, kFull };
  enum class Names : std::uint8_t { kKafkaExporter, kKafkaLagExporter };

  Detail detail = Detail::kPartition;
  Names names = Names::kKafkaExporter;
  Labels labels;                   // Added to every Kafka series.
  std::optional<Pattern> include;  // Of the families about Kafka; without it, all.

  bool operator==(const Metrics&) const = default;
};

struct Cluster {
  std::string name;  // The `cluster_name` label; may be empty for a lone cluster.
  Connection connection;
  Outside outside;
  Scope scope;
  Poll poll;
  RebalanceMode rebalance_mode = RebalanceMode::kAuto;
  Thresholds thresholds;
  std::vector<GroupRule> group_rules;
  Metrics metrics;

  bool operator==(const Cluster&) const = default;
};

}  // namespace lagwatch::config

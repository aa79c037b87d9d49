#include "config/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <chrono>

#include "config/error.h"
#include "config/values.h"

namespace lagwatch::config {
namespace {

using Text = std::string_view;
using enum Kind;

void AddClusterLabel(Draft& draft, Text text) {
  if (!text.contains('=')) {
    // kafka_exporter skips these, and its help invites them.
    draft.warnings.push_back(
        absl::StrCat("kafka.labels: skipped \"", text, "\", which is not NAME=VALUE"));
    return;
  }
  auto [name, value] = ParseLabel(text);
  draft.cluster.metrics.labels[name] = std::move(value);
}

void AddProperty(Draft& draft, Text text) {
  auto [key, value] = ParseProperty(text);
  draft.cluster.connection.properties[key] = std::move(value);
}

void AddGroupName(Draft& draft, Text text) {
  if (text.empty()) throw Error("the name is empty; leave the option out to watch every group");
  std::vector<std::string>& names = draft.cluster.scope.group_names;
  if (!std::ranges::contains(names, text)) names.emplace_back(text);
}

void SetMechanism(Draft& draft, Text text) {
  using enum Sasl::Mechanism;
  std::optional<Sasl::Mechanism>& mechanism = draft.cluster.connection.sasl.mechanism;
  mechanism.reset();
  if (text.empty()) return;
  // kafka_exporter's names, then Kafka's where they differ.
  mechanism = ParseChoice<Sasl::Mechanism>(text, {{"plain", kPlain},
                                                  {"scram-sha256", kScramSha256},
                                                  {"scram-sha512", kScramSha512},
                                                  {"gssapi", kGssapi},
                                                  {"oauthbearer", kOauthBearer},
                                                  {"awsiam", kAwsIam},
                                                  {"scram-sha-256", kScramSha256},
                                                  {"scram-sha-512", kScramSha512},
                                                  {"aws_msk_iam", kAwsIam}});
}

void SetDetail(Draft& draft, Text text) {
  using enum Metrics::Detail;
  draft.cluster.metrics.detail = ParseChoice<Metrics::Detail>(
      text,
      {{"topic", kTopic}, {"troubled", kTroubled}, {"partition", kPartition}, {"full", kFull}});
}

void SetNames(Draft& draft, Text text) {
  using enum Metrics::Names;
  draft.cluster.metrics.names = ParseChoice<Metrics::Names>(
      text, {{"kafka_exporter", kKafkaExporter}, {"kafka-lag-exporter", kKafkaLagExporter}});
}

void SetRebalanceMode(Draft& draft, Text text) {
  using enum RebalanceMode;
  draft.cluster.rebalance_mode =
      ParseChoice<RebalanceMode>(text, {{"auto", kAuto}, {"log", kLog}, {"poll", kPoll}});
}

void SetLogLevel(Draft& draft, Text text) {
  using enum log::Level;
  draft.log_level = ParseChoice<log::Level>(
      text, {{"debug", kDebug}, {"info", kInfo}, {"warn", kWarn}, {"error", kError}});
}

void SetLogFormat(Draft& draft, Text text) {
  using enum log::Format;
  draft.process.log_format = ParseChoice<log::Format>(text, {{"logfmt", kLogfmt}, {"json", kJson}});
}

void AddSparkCheckpoint(Draft& draft, Text text) {
  const std::pair<Text, Text> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const auto [group, directory] = parts;
  if (group.empty() || directory.empty()) {
    throw Error("write GROUP=DIR, such as enrich=/checkpoints/enrich");
  }
  if (directory.contains("://")) {
    throw Error("DIR is a local or mounted directory, not a URL; mount it and name the mount");
  }
  draft.cluster.outside.spark_checkpoints[ParseLabelValue(group)] = directory;
}

void AddZooKeeperServer(Draft& draft, Text text) {
  const auto [servers, path] = ParseZooKeeperPath(text);
  ZooKeeperPath& ensemble = draft.cluster.outside.zookeeper;
  if (servers.empty()) throw Error("write HOST:PORT, or HOST:PORT/CHROOT");
  if (!path.empty() && !ensemble.path.empty() && path != ensemble.path) {
    throw Error(absl::StrCat("the chroots ", ensemble.path, " and ", path, " differ; give one"));
  }
  ensemble.servers.append_range(servers);
  if (!path.empty()) ensemble.path = path;
}

void AddStormRoot(Draft& draft, Text text) {
  if (!text.contains('/')) throw Error("write the spout's zkRoot as a path, such as /kafka-spout");
  draft.cluster.outside.storm_roots.push_back(ParseZooKeeperPath(text));
}

Tls& TlsOf(Draft& draft) { return draft.cluster.connection.tls; }
Sasl& SaslOf(Draft& draft) { return draft.cluster.connection.sasl; }
WebAccess& AccessOf(Draft& draft) { return draft.process.web.access; }

// Rows are laid out by hand: what users type, what it means, what it sets.
// clang-format off
std::vector<Option> GeneralOptions() {
  return {
    {.name = "config", .kind = kList, .placeholder = "PATH",
     .help = "TOML file of options, clusters and group rules, or a folder of such files.",
     .set = [](Draft&, Text) { /* Load reads it before it applies any option. */ }},
    {.name = "log.level", .placeholder = "LEVEL", .default_value = "info",
     .help = "debug, info, warn or error.",
     .set = SetLogLevel},
    {.name = "log.format", .placeholder = "FORMAT", .default_value = "logfmt",
     .help = "logfmt or json. Logs go to standard error.",
     .set = SetLogFormat},
    {.name = "verbosity", .placeholder = "N", .default_value = "0",
     .help = "Above 0, log at debug level unless log.level is set.",
     .set = [](Draft& d, Text t) { d.verbose = ParseInteger(t, 0) > 0; }},
  };
}

std::vector<Option> ClusterOptions() {
  return {
    {.name = "kafka.server", .kind = kList, .placeholder = "HOST:PORT",
     .help = "Broker to start from. Required, unless the properties file names one.",
     .comma_separated = true,
     .set = [](Draft& d, Text t) { d.cluster.connection.servers.push_back(ParseServer(t)); }},
    {.name = "cluster.name", .placeholder = "NAME",
     .help = "Adds the label cluster_name to the cluster's series.",
     .set = [](Draft& d, Text t) { d.cluster.name = ParseLabelValue(t); }},
    {.name = "kafka.properties-file", .kind = kPath, .placeholder = "FILE",
     .help = "The client.properties that Kafka's own tools take.",
     .set = [](Draft& d, Text t) { d.cluster.connection.properties_file = t; }},
    {.name = "kafka.property", .kind = kPairs, .placeholder = "KEY=VALUE",
     .help = "A setting by librdkafka's name. One that lagwatch cannot honour is refused.",
     .secret = true,
     .set = AddProperty},
    {.name = "log.enable-sarama", .kind = kBoolean, .default_value = "false",
     .help = "Log each step of connecting, and librdkafka's own trace.",
     .set = [](Draft& d, Text t) { d.cluster.connection.debug = ParseBoolean(t); }},
  };
}

std::vector<Option> ScopeOptions() {
  return {
    {.name = "group", .kind = kList, .placeholder = "NAME",
     .help = "Watch only this group and its topics, without listing the cluster.",
     .set = AddGroupName},
    {.name = "group.filter", .placeholder = "REGEX",
     .help = "Watch only groups that match.",
     .set = [](Draft& d, Text t) { d.cluster.scope.groups.include = ParsePattern(t); }},
    {.name = "group.exclude", .placeholder = "REGEX",
     .help = "Leave out groups that match.",
     .set = [](Draft& d, Text t) { d.cluster.scope.groups.exclude = ParsePattern(t); }},
    {.name = "topic.filter", .placeholder = "REGEX",
     .help = "Watch only topics that match.",
     .set = [](Draft& d, Text t) { d.cluster.scope.topics.include = ParsePattern(t); }},
    {.name = "topic.exclude", .placeholder = "REGEX",
     .help = "Leave out topics that match.",
     .set = [](Draft& d, Text t) { d.cluster.scope.topics.exclude = ParsePattern(t); }},
    {.name = "offset.show-all", .kind = kBoolean, .default_value = "true",
     .help = "For a group with members, also report commits on partitions that none owns.",
     .set = [](Draft& d, Text t) { d.cluster.scope.unowned_offsets = ParseBoolean(t); }},
    {.name = "shard", .placeholder = "N", .default_value = "0",
     .help = "This process's share of the cluster: a number, or a pod's name that ends in -N.",
     .set = [](Draft& d, Text t) { d.cluster.scope.shard = ParseShard(t); }},
    {.name = "total-shards", .placeholder = "N", .default_value = "1",
     .help = "How many processes share the cluster.",
     .set = [](Draft& d, Text t) { d.cluster.scope.total_shards = ParseInteger(t, 1); }},
    {.name = "limits.max-groups", .placeholder = "N", .default_value = "100000",
     .help = "Most groups to watch. Groups with members are kept first.",
     .set = [](Draft& d, Text t) { d.cluster.scope.max_groups = ParseInteger(t, 1); }},
    {.name = "limits.max-series", .placeholder = "N", .default_value = "5000000",
     .help = "About the most series that a cluster's groups may have.",
     .set = [](Draft& d, Text t) { d.cluster.scope.max_series = ParseInteger(t, 1); }},
  };
}

std::vector<Option> OutsideOptions() {
  return {
    {.name = "spark.checkpoint", .kind = kPairs, .placeholder = "GROUP=DIR",
     .help = "Watch the Spark query that checkpoints to this directory, under this name.",
     .names_paths = true,
     .set = AddSparkCheckpoint},
    {.name = "use.consumelag.zookeeper", .kind = kBoolean, .default_value = "false",
     .help = "Watch the groups that keep offsets under /consumers in ZooKeeper.",
     .set = [](Draft& d, Text t) { d.cluster.outside.zookeeper_consumers = ParseBoolean(t); }},
    {.name = "zookeeper.server", .kind = kList, .placeholder = "HOST:PORT",
     .help = "ZooKeeper server; a chroot may follow, as in zk:2181/kafka. "
             "By default localhost:2181.",
     .comma_separated = true,
     .set = AddZooKeeperServer},
    {.name = "storm.root", .kind = kList, .placeholder = "PATH",
     .help = "Watch the Storm spouts with this zkRoot, under zookeeper.server or, "
             "as in zk:2181/spouts, on an ensemble of their own.",
     .set = AddStormRoot},
  };
}

std::vector<Option> PollOptions() {
  return {
    {.name = "poll.interval", .placeholder = "DURATION", .default_value = "10s",
     .help = "Time from the start of one poll to the start of the next, up to 24h.",
     .set = [](Draft& d, Text t) {
       d.cluster.poll.interval = ParseDuration(t, std::chrono::hours(24));
     }},
    {.name = "poll.timeout", .placeholder = "DURATION",
     .help = "How long a broker may stay silent, up to 5m. "
             "By default 40% of the interval, and at least 2s.",
     .set = [](Draft& d, Text t) { d.poll_timeout = ParseDuration(t, kLongestPollTimeout); }},
    {.name = "poll.stale-after", .placeholder = "DURATION",
     .help = "How long a result that cannot be refreshed is still served. By default 6 intervals.",
     .set = [](Draft& d, Text t) { d.stale_after = ParseDuration(t); }},
    {.name = "poll.probe-budget", .placeholder = "N", .default_value = "20000",
     .help = "Timestamp look-ups per broker and poll, which date old backlog. 0 turns them off.",
     .set = [](Draft& d, Text t) { d.cluster.poll.probe_budget = ParseInteger(t, 0); }},
    {.name = "rebalances.source", .placeholder = "SOURCE", .default_value = "auto",
     .help = "For classic groups: log follows __consumer_offsets and is exact; poll compares polls "
             "and gives a lower bound; auto takes the first that works.",
     .set = SetRebalanceMode},
    {.name = "status.stall-after", .placeholder = "DURATION", .default_value = "2m",
     .help = "The least time without progress before a group is stalled or stopped.",
     .set = [](Draft& d, Text t) { d.cluster.thresholds.stall_after = ParseDuration(t); }},
    {.name = "status.behind-after", .placeholder = "DURATION",
     .help = "Lag in seconds above which a group is falling behind, whatever its trend.",
     .set = [](Draft& d, Text t) { d.cluster.thresholds.behind_after = ParseDuration(t); }},
    {.name = "status.blocked-after", .placeholder = "DURATION", .default_value = "16m",
     .help = "How long a transaction may hold a group up before that is blocked.",
     .set = [](Draft& d, Text t) { d.cluster.thresholds.blocked_after = ParseDuration(t); }},
    {.name = "status.inactive-after", .placeholder = "DURATION", .default_value = "24h",
     .help = "How long nobody must have read its backlog before a group is inactive.",
     .set = [](Draft& d, Text t) { d.cluster.thresholds.inactive_after = ParseDuration(t); }},
  };
}

std::vector<Option> MetricsOptions() {
  return {
    {.name = "metrics.detail", .placeholder = "LEVEL", .default_value = "partition",
     .help = "topic serves no series for each partition; troubled only for those that need a "
             "look; partition for all; full adds each one's lag in seconds and owner.",
     .set = SetDetail},
    {.name = "metrics.include", .placeholder = "REGEX",
     .help = "Of the metrics about Kafka, serve only those whose names match.",
     .set = [](Draft& d, Text t) { d.cluster.metrics.include = ParsePattern(t); }},
    {.name = "metrics.names", .placeholder = "NAMES", .default_value = "kafka_exporter",
     .help = "Whose metric names to serve: kafka_exporter or kafka-lag-exporter.",
     .set = SetNames},
    {.name = "kafka.labels", .kind = kPairs, .placeholder = "NAME=VALUE",
     .help = "Label to add to every Kafka series.",
     .comma_separated = true,
     .set = AddClusterLabel},
  };
}

std::vector<Option> TlsOptions() {
  return {
    {.name = "tls.enabled", .kind = kBoolean, .default_value = "false",
     .help = "Connect to the brokers with TLS.",
     .set = [](Draft& d, Text t) { TlsOf(d).enabled = ParseBoolean(t); }},
    {.name = "tls.ca-file", .kind = kPath, .placeholder = "FILE",
     .help = "Authorities to trust (PEM), in place of the system's.",
     .set = [](Draft& d, Text t) { TlsOf(d).ca_file = t; }},
    {.name = "tls.cert-file", .kind = kPath, .placeholder = "FILE",
     .help = "Client certificate (PEM).",
     .set = [](Draft& d, Text t) { TlsOf(d).cert_file = t; }},
    {.name = "tls.key-file", .kind = kPath, .placeholder = "FILE",
     .help = "The client certificate's key (PEM).",
     .set = [](Draft& d, Text t) { TlsOf(d).key_file = t; }},
    {.name = "tls.key-password-file", .kind = kPath, .placeholder = "FILE",
     .help = "Holds the password of an encrypted key.",
     .set = [](Draft& d, Text t) { TlsOf(d).key_password_file = t; }},
    {.name = "tls.server-name", .placeholder = "NAME",
     .help = "Name to expect in the brokers' certificates, in place of their addresses.",
     .set = [](Draft& d, Text t) { TlsOf(d).server_name = t; }},
    {.name = "tls.insecure-skip-tls-verify", .kind = kBoolean, .default_value = "false",
     .help = "Accept any certificate, so that anyone on the path can pose as a broker.",
     .set = [](Draft& d, Text t) { TlsOf(d).insecure_skip_verify = ParseBoolean(t); }},
  };
}

std::vector<Option> SaslOptions() {
  return {
    {.name = "sasl.enabled", .kind = kBoolean, .default_value = "false",
     .help = "Log in to the brokers with SASL.",
     .set = [](Draft& d, Text t) { SaslOf(d).enabled = ParseBoolean(t); }},
    {.name = "sasl.mechanism", .placeholder = "NAME",
     .help = "plain, scram-sha256, scram-sha512, gssapi, oauthbearer or awsiam.",
     .set = SetMechanism},
    {.name = "sasl.username", .placeholder = "NAME",
     .help = "User, OAuth client id or Kerberos principal.",
     .set = [](Draft& d, Text t) { SaslOf(d).username = t; }},
    {.name = "sasl.password", .placeholder = "SECRET",
     .help = "Password or OAuth client secret. By default SASL_USER_PASSWORD.",
     .secret = true,
     .set = [](Draft& d, Text t) { SaslOf(d).password.value = t; }},
    {.name = "sasl.password-file", .kind = kPath, .placeholder = "FILE",
     .help = "Holds the password, and is read again when it changes.",
     .set = [](Draft& d, Text t) { SaslOf(d).password_file = t; }},
    {.name = "sasl.jaas-file", .kind = kPath, .placeholder = "FILE",
     .help = "JAAS file whose KafkaClient section holds the login.",
     .set = [](Draft& d, Text t) { SaslOf(d).jaas_file = t; }},
    {.name = "sasl.handshake", .kind = kBoolean, .default_value = "true",
     .help = "Start with Kafka's SASL handshake.",
     .set = [](Draft& d, Text t) { SaslOf(d).handshake = ParseBoolean(t); }},
    {.name = "sasl.oauthbearer-token-url", .placeholder = "URL",
     .help = "OAuth token endpoint. By default SASL_OAUTHBEARER_TOKEN_URL.",
     .secret = true,  // A URL can hold a password.
     .set = [](Draft& d, Text t) { SaslOf(d).oauth_token_url = t; }},
    {.name = "sasl.oauthbearer-scopes", .kind = kList, .placeholder = "SCOPE",
     .help = "OAuth scope to ask for.",
     .comma_separated = true,
     .set = [](Draft& d, Text t) { SaslOf(d).oauth_scopes.emplace_back(t); }},
    {.name = "sasl.oauthbearer-token-file", .kind = kPath, .placeholder = "FILE",
     .help = "Holds an OAuth token that something else renews.",
     .set = [](Draft& d, Text t) { SaslOf(d).oauth_token_file = t; }},
    {.name = "sasl.aws-region", .placeholder = "REGION",
     .help = "Region of an Amazon MSK cluster. "
             "By default that in the brokers' names, or AWS_REGION.",
     .set = [](Draft& d, Text t) { SaslOf(d).aws_region = t; }},
    {.name = "sasl.service-name", .placeholder = "NAME",
     .help = "The brokers' Kerberos service.",
     .set = [](Draft& d, Text t) { SaslOf(d).kerberos_service_name = t; }},
    {.name = "sasl.realm", .placeholder = "REALM",
     .help = "Kerberos realm.",
     .set = [](Draft& d, Text t) { SaslOf(d).kerberos_realm = t; }},
    {.name = "sasl.kerberos-config-path", .kind = kPath, .placeholder = "FILE",
     .help = "The krb5.conf to use.",
     .set = [](Draft& d, Text t) { SaslOf(d).kerberos_config_path = t; }},
    {.name = "sasl.kerberos-auth-type", .placeholder = "TYPE",
     .help = "keytabAuth, or userAuth for a password.",
     .set = [](Draft& d, Text t) { SaslOf(d).kerberos_auth_type = t; }},
    {.name = "sasl.keytab-path", .kind = kPath, .placeholder = "FILE",
     .help = "Kerberos keytab.",
     .set = [](Draft& d, Text t) { SaslOf(d).kerberos_keytab_path = t; }},
    {.name = "sasl.disable-PA-FX-FAST", .kind = kBoolean, .default_value = "false",
     .help = "Do not use Kerberos FAST.",
     .set = [](Draft& d, Text t) { SaslOf(d).kerberos_disable_fast = ParseBoolean(t); }},
  };
}

std::vector<Option> EndpointOptions() {
  return {
    {.name = "web.listen-address", .placeholder = "ADDRESS", .default_value = ":9308",
     .help = "HOST:PORT to serve on. No host means every interface; port 0 takes a free port.",
     .set = [](Draft& d, Text t) { d.process.web.listen = ParseListenAddress(t); }},
    {.name = "web.telemetry-path", .placeholder = "PATH", .default_value = "/metrics",
     .help = "Where the metrics are served.",
     .set = [](Draft& d, Text t) { d.process.web.telemetry_path = ParseTelemetryPath(t); }},
    {.name = "web.basic-auth-file", .kind = kPath, .placeholder = "FILE",
     .help = "Require a password, except on the health paths. "
             "Each line is USER:BCRYPT-HASH, as htpasswd -B writes it.",
     .set = [](Draft& d, Text t) { AccessOf(d).basic_auth_file = t; }},
    {.name = "server.tls.enabled", .kind = kBoolean,
     .help = "Serve HTTPS. By default, on when any option below is set.",
     .set = [](Draft& d, Text t) { d.server_tls = ParseBoolean(t); }},
    {.name = "server.tls.cert-file", .kind = kPath, .placeholder = "FILE",
     .help = "The endpoint's certificate, then its chain (PEM).",
     .set = [](Draft& d, Text t) { AccessOf(d).cert_file = t; }},
    {.name = "server.tls.key-file", .kind = kPath, .placeholder = "FILE",
     .help = "That certificate's key (PEM, not encrypted).",
     .set = [](Draft& d, Text t) { AccessOf(d).key_file = t; }},
    {.name = "server.tls.mutual-auth-enabled", .kind = kBoolean, .default_value = "false",
     .help = "Require a certificate of every client.",
     .set = [](Draft& d, Text t) { AccessOf(d).require_client_cert = ParseBoolean(t); }},
    {.name = "server.tls.ca-file", .kind = kPath, .placeholder = "FILE",
     .help = "With mutual auth, the authorities of accepted clients (PEM).",
     .set = [](Draft& d, Text t) { AccessOf(d).client_ca_file = t; }},
  };
}

std::vector<Option> DescribeOptions() {
  return {
    {.name = "output", .placeholder = "FORMAT", .default_value = "table",
     .help = "table or json.",
     .set = [](Draft& d, Text t) {
       d.process.describe.json = ParseChoice<bool>(t, {{"table", false}, {"json", true}});
     }},
    {.name = "all-groups", .kind = kBoolean, .default_value = "false",
     .help = "Describe every group, even where the settings name some with --group.",
     .set = [](Draft& d, Text t) { d.process.describe.all_groups = ParseBoolean(t); }},
    {.name = "partitions", .kind = kBoolean,
     .help = "Also list each partition. By default, on when groups are named.",
     .set = [](Draft& d, Text t) { d.process.describe.partitions = ParseBoolean(t); }},
    {.name = "watch", .kind = kBoolean, .default_value = "false",
     .help = "Print again at each poll.interval: until the limits below hold, or else for ever.",
     .set = [](Draft& d, Text t) { d.process.describe.watch = ParseBoolean(t); }},
    {.name = "max-lag", .placeholder = "N",
     .help = "Exit with status 1 if a group's lag is above this, or unknown.",
     .set = [](Draft& d, Text t) { d.process.describe.max_lag = ParseInteger(t, 0); }},
    {.name = "max-lag-seconds", .placeholder = "N",
     .help = "The same for its lag in seconds.",
     .set = [](Draft& d, Text t) { d.process.describe.max_lag_seconds = ParseInteger(t, 0); }},
    {.name = "settle-timeout", .placeholder = "DURATION", .default_value = "30s",
     .help = "The longest to spend on dating backlog before printing what is known.",
     .set = [](Draft& d, Text t) { d.process.describe.settle_timeout = ParseDuration(t); }},
  };
}

std::vector<Option> KafkaExporterOptions() {
  return {
    {.name = "kafka.version", .placeholder = "VERSION",
     .help = "No effect: each broker is asked what it supports."},
    {.name = "kafka.allow-auto-topic-creation", .kind = kBoolean,
     .help = "No effect: lagwatch never creates a topic."},
    {.name = "refresh.metadata", .placeholder = "DURATION",
     .help = "No effect: see poll.interval."},
    {.name = "concurrent.enable", .kind = kBoolean,
     .help = "No effect: a scrape causes no Kafka traffic."},
    {.name = "topic.workers", .placeholder = "N",
     .help = "No effect: requests are batched."},
    {.name = "group.workers", .placeholder = "N",
     .help = "No effect: requests are pipelined."},
    {.name = "group.metrics.timeout", .placeholder = "DURATION",
     .help = "No effect: see poll.timeout."},
  };
}
// clang-format on

std::vector<Section> MakeSections() {
  std::vector<Section> sections{
      {.title = "General", .options = GeneralOptions()},
      {.title = "Cluster", .per_cluster = true, .options = ClusterOptions()},
      {.title = "What to watch", .per_cluster = true, .options = ScopeOptions()},
      {.title = "Offsets outside Kafka", .per_cluster = true, .options = OutsideOptions()},
      {.title = "Polling and status", .per_cluster = true, .options = PollOptions()},
      {.title = "Metrics", .per_cluster = true, .options = MetricsOptions()},
      {.title = "TLS to Kafka", .per_cluster = true, .options = TlsOptions()},
      {.title = "Login to Kafka", .per_cluster = true, .options = SaslOptions()},
      {.title = "Endpoint", .options = EndpointOptions()},
      {.title = "Only for describe", .options = DescribeOptions(), .command = "describe"},
      {.title = "Accepted from kafka_exporter",
       .per_cluster = true,
       .options = KafkaExporterOptions()},
  };
  for (Section& section : sections) {
    for (Option& option : section.options) option.per_cluster = section.per_cluster;
  }
  return sections;
}

}  // namespace

std::string Option::Variable() const {
  return "LAGWATCH_" + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{".", "_"}, {"-", "_"}}));
}

std::string Option::Meaning() const {
  if (!Repeatable() || set == nullptr) return std::string(help);
  return absl::StrCat(help, comma_separated ? " Repeatable, or comma-separated." : " Repeatable.");
}

const std::vector<Section>& Sections() {
  static const std::vector<Section> kSections = MakeSections();
  return kSections;
}

const std::vector<const Option*>& Options() {
  static const std::vector<const Option*> kOptions = [] {
    std::vector<const Option*> options;
    for (const Section& section : Sections()) {
      for (const Option& option : section.options) options.push_back(&option);
    }
    return options;
  }();
  return kOptions;
}

const Option* FindOption(std::string_view name) {
  const auto found = std::ranges::find(Options(), name, &Option::name);
  return found == Options().end() ? nullptr : *found;
}

}  // namespace lagwatch::config

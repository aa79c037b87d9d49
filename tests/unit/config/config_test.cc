#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "config/command_line.h"
#include "config/error.h"
#include "config/load.h"
#include "config/options.h"
#include "config/rule_keys.h"
#include "config/values.h"

namespace lagwatch::config {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Words = std::vector<std::string>;

constexpr std::array<CommandUsage, 3> kCommands{
    {{.summary = "Serve."}, {.name = "check-config"}, {.name = "show", .operands = "[GROUP...]"}}};

CommandLine Parse(const Words& arguments) { return ParseCommandLine(arguments, kCommands, "1.2"); }

// What a user gave. Unless `bare`, a broker is named for them.
struct Given {
  Words flags;
  Environment environment;
  std::string toml;
  bool bare = false;
};

std::string Folder() {
  return ::testing::TempDir() + "lagwatch-config-" + std::to_string(getpid());
}

Configuration LoadFrom(Given given) {
  struct Scratch {
    Scratch() { std::filesystem::create_directory(Folder()); }
    ~Scratch() { std::filesystem::remove_all(Folder()); }
  } const scratch;
  if (!given.toml.empty()) {
    std::ofstream(Folder() + "/a.toml") << given.toml;
    given.flags.insert(given.flags.begin(), "--config=" + Folder() + "/a.toml");
  }
  if (!given.bare) given.environment.emplace("LAGWATCH_KAFKA_SERVER", "k:1");
  return Load(Parse(given.flags).flags, given.environment);
}

Cluster ClusterFrom(Given given) { return LoadFrom(std::move(given)).clusters.at(0); }

std::string ErrorFrom(Given given) {
  try {
    LoadFrom(std::move(given));
  } catch (const Error& error) {
    return error.what();
  }
  return "(accepted)";
}

// Each input is refused with a message that holds the text beside it.
using Refusals = std::vector<std::pair<std::string, std::string>>;

void ExpectFlagsRefused(const Refusals& cases) {
  for (const auto& [flag, text] : cases) EXPECT_THAT(ErrorFrom({{flag}}), HasSubstr(text)) << flag;
}

void ExpectFilesRefused(const Refusals& cases) {
  for (const auto& [toml, text] : cases) {
    EXPECT_THAT(ErrorFrom({.toml = toml, .bare = true}), HasSubstr(text)) << toml.substr(0, 200);
  }
}

TEST(Table, StatedDefaultsAreTheRealOnes) {
  const Configuration defaults = LoadFrom({});
  EXPECT_EQ(defaults.process, Process{});
  EXPECT_EQ(defaults.clusters.at(0), (Cluster{.connection = {.servers = {"k:1"}}}));
  for (const Option* option : Options()) {
    if (option->default_value.empty()) continue;
    const Configuration stated = LoadFrom({{(option->Flag() + "=").append(option->default_value)}});
    EXPECT_TRUE(stated.process == defaults.process && stated.clusters == defaults.clusters)
        << option->name;
  }
}

// A value other than the default.
std::string Example(const Option& option) {
  if (option.kind == Kind::kBoolean) return option.default_value == "true" ? "false" : "true";
  const std::map<std::string_view, std::string> by_name{{"log.level", "warn"},
                                                        {"log.format", "json"},
                                                        {"metrics.detail", "full"},
                                                        {"metrics.include", "lag"},
                                                        {"metrics.names", "kafka-lag-exporter"},
                                                        {"sasl.mechanism", "gssapi"},
                                                        {"rebalances.source", "log"},
                                                        {"output", "json"}};
  if (by_name.contains(option.name)) return by_name.at(option.name);
  if (option.kind == Kind::kPairs) return "a=/b";
  if (option.placeholder == "N") return "3";
  if (option.placeholder == "DURATION") return "77s";
  return option.placeholder == "HOST:PORT" || option.placeholder == "ADDRESS" ? "h:7" : "/x";
}

TEST(Table, EachOptionHasItsOwnEffectTheSameFromEverySource) {
  // What some options need beside them, and no example repeats.
  const std::string common = R"(
    "kafka.properties-file" = "/p"
    "server.tls.enabled" = false
    "server.tls.cert-file" = "/c"
    "server.tls.key-file" = "/k"
  )";
  std::vector<std::pair<Process, Cluster>> seen;
  const auto load = [](Given given) {
    given.bare = true;
    const Configuration configuration = LoadFrom(std::move(given));
    return std::pair(configuration.process, configuration.clusters.at(0));
  };
  const std::string sharded = common + "\"total-shards\" = 9\n";
  seen.push_back(load({.toml = common}));
  seen.push_back(load({.toml = sharded}));
  for (const Option* option : Options()) {
    const std::string name(option->name);
    if (option->set == nullptr || name == "config") continue;
    SCOPED_TRACE(name);
    const std::string& base = name == "shard" ? sharded : common;
    const std::string value = Example(*option);
    const auto by_flag = load({.flags = {(option->Flag() + "=").append(value)}, .toml = base});
    EXPECT_TRUE(by_flag == load({.environment = {{option->Variable(), value}}, .toml = base}));

    std::string toml = base;
    const std::string key = '"' + name + "\" = ";
    if (const auto at = toml.find(key); at != std::string::npos) toml.insert(at, "#");
    toml.append(key).append("'" + value + "'");
    EXPECT_TRUE(by_flag == load({.toml = toml}));

    EXPECT_FALSE(std::ranges::contains(seen, by_flag));
    seen.push_back(by_flag);
  }
}

TEST(Table, HelpShowsEveryOptionAndCommand) {
  const std::string help = *Parse({"-h"}).answer;
  for (const Option* option : Options()) EXPECT_THAT(help, HasSubstr(option->Flag()));
  EXPECT_THAT(help, HasSubstr("lagwatch show [GROUP...]"));
  EXPECT_EQ(Parse({"--version"}).answer, "lagwatch 1.2\n");
}

std::string ReferenceTable(const Section& section) {
  std::ostringstream table;
  table << "### " << section.title << "\n\n| Flag | Default | Meaning |\n|---|---|---|\n";
  for (const Option& option : section.options) {
    table << "| `" << option.Flag() << (option.placeholder.empty() ? "" : "=") << option.placeholder
          << "` | ";
    if (!option.default_value.empty()) table << '`' << option.default_value << "` ";
    table << "| " << option.Meaning() << " |\n";
  }
  return table.str() + "\n";
}

TEST(Table, ReferencePageIsInStep) {
  std::ostringstream page;
  page << std::ifstream(LAGWATCH_SOURCE_DIR "/docs/configuration.md").rdbuf();
  std::string options;
  for (const Section& section : Sections()) options += ReferenceTable(section);
  std::ostringstream rules;
  rules << "| Key | Meaning |\n|---|---|\n";
  for (const RuleKey& key : RuleKeys()) rules << "| `" << key.name << "` | " << key.help << " |\n";

  for (const std::string& block : {"## Options\n\n" + options + "## ", rules.str() + "\n"}) {
    EXPECT_TRUE(page.str().contains(block)) << "docs/configuration.md must hold:\n" << block;
  }
}

TEST(Values, DurationsReadAsInGoAndPrometheus) {
  EXPECT_EQ(ParseDuration("100ms"), 100ms);
  EXPECT_EQ(ParseDuration("1m30s"), 90s);
  EXPECT_EQ(ParseDuration("1.5h"), 90min);
  EXPECT_EQ(ParseDuration("1w2d3h"), 219h);
  EXPECT_EQ(ParseDuration("1y"), 8760h);
  for (const char* text :
       {"", "10", "0", "99ms", "-5s", "inf", "5 s", "1d-1h", "99999999999d", "2y"}) {
    EXPECT_THROW(ParseDuration(text), Error) << text;
  }
}

TEST(Values, AddressesTakeNamesAndBothIpVersions) {
  EXPECT_EQ(ParseListenAddress(":0"), Address{});
  EXPECT_EQ(ParseListenAddress("[::1]:80"), (Address{.host = "::1", .port = 80}));
  EXPECT_THAT(ClusterFrom({{"--kafka.server=a_1.b:1, [::1]:2,", "--kafka.server", "10.0.0.1:3"}})
                  .connection.servers,
              ElementsAre("a_1.b:1", "[::1]:2", "10.0.0.1:3"));
}

TEST(Values, ShardIsANumberOrAPodsName) {
  EXPECT_EQ(ParseShard("3"), 3);
  EXPECT_EQ(ParseShard("eu-1-lagwatch-12"), 12);
}

TEST(Values, BadOnesNameTheFlagAndTheFix) {
  ExpectFlagsRefused({
      {"--poll.interval=10", R"(--poll.interval: "10" has no unit; for seconds write "10s")"},
      {"--poll.interval=50ms", "not between 100ms and 24h"},
      {"--poll.stale-after=5s", "--poll.stale-after: it is shorter than poll.interval"},
      {"--group.filter=a(", R"(--group.filter: "a(" is not an RE2 expression (missing )"},
      {"--topic.filter=*-dlq", "write .* for any text"},
      {"--topic.filter=^(?!_)", "--topic.exclude"},
      {"--metrics.detail=all", "not one of topic, troubled, partition, full"},
      {"--tls.enabled=maybe", "neither true nor false"},
      {"--tls.enabled=", "write =true or =false"},
      {"--kafka.server=kafka", "not HOST:PORT"},
      {"--kafka.server=kafka:65536", "not HOST:PORT"},
      {"--kafka.server=SASL_SSL://kafka:9092", "not a URL"},
      {"--web.listen-address=9308", "such as :9308"},
      {"--web.telemetry-path=metrics", "such as /metrics"},
      {"--web.telemetry-path=/healthz", "kept for the health checks"},
      {"--shard=-1", "neither a number nor"},
      {"--shard=lagwatch-2", "shard 2 needs --total-shards above 2"},
      {"--total-shards=0", "not a whole number from 1"},
      {"--limits.max-groups=1e3", "not a whole number"},
      {"--group=", "the name is empty"},
      {"--kafka.labels=a-b=c", "not a label name"},
      {"--kafka.labels=__name__=c", "not a label name"},
      {"--kafka.labels=topic=c", "one of lagwatch's labels"},
      {"--kafka.labels=cluster_name=c", "--cluster.name"},
      {"--cluster.name=\xff", "not UTF-8"},
      {"--server.tls.cert-file=c", "needs both"},
      {"--spark.checkpoint=/data", "--spark.checkpoint: write GROUP=DIR"},
      {"--spark.checkpoint=a=s3a://bucket/a", "not a URL; mount it"},
      {"--zookeeper.server=/kafka", "--zookeeper.server: write HOST:PORT"},
      {"--zookeeper.server=zk:x", "\"zk:x\" is not HOST:PORT"},
      {"--zookeeper.server=a:1/x,b:1/y", "the chroots /x and /y differ"},
      {"--storm.root=spouts", "--storm.root: write the spout's zkRoot as a path"},
      {"--storm.root=/a/../b", "\"..\" cannot be part of a path"},
      {"--config=/no/such.toml", "/no/such.toml"},
  });
  EXPECT_THAT(ErrorFrom({.bare = true}), HasSubstr("--kafka.server=HOST:PORT"));
}

TEST(CommandLine, MistakesGetTheLikelyFix) {
  ExpectFlagsRefused({
      {"--pol.interval=1s", "unknown flag --pol.interval; did you mean --poll.interval?"},
      {"--interval=1s", "did you mean --poll.interval?"},
      {"-kafka.server=k:1", "did you mean --kafka.server?"},
      {"--frobnicate", "unknown flag --frobnicate; see lagwatch --help"},
      {"--poll.interval 1s", "--poll.interval: put = between"},
      {"--poll.interval", "--poll.interval"},
      {"checkconfig", "did you mean check-config?"},
  });
  EXPECT_THAT(ErrorFrom({{"--tls.enabled", "false"}}), HasSubstr("write --NAME=false"));
  EXPECT_THAT(ErrorFrom({{"check-config", "a.toml"}}), HasSubstr("--config=a.toml"));
}

TEST(CommandLine, BooleansHaveFourSpellingsAndTheLastWins) {
  const auto show_all = [](const Words& flags) {
    return ClusterFrom({flags}).scope.unowned_offsets;
  };
  EXPECT_FALSE(show_all({"--no-offset.show-all"}));
  EXPECT_FALSE(show_all({"--offset.show-all=false"}));
  EXPECT_TRUE(show_all({"--no-offset.show-all", "--offset.show-all"}));
  EXPECT_TRUE(show_all({"--no-offset.show-all", "--offset.show-all=true"}));
}

TEST(CommandLine, EmptyValueIsAValueAndExcludesNothing) {
  const Cluster cluster = ClusterFrom({{"--group.exclude=", "--topic.exclude=", "--topic.filter=",
                                        "--kafka.labels=", "--sasl.mechanism=", "--tls.enabled"}});
  EXPECT_EQ(cluster.scope, Scope{});
  EXPECT_TRUE(cluster.connection.tls.enabled);
}

TEST(CommandLine, ValuesArriveAsTyped) {
  for (const std::string text :
       {"[a,b]", "[]", "[[:alpha:]]", "--", "=", "{}", "%%", "-x", "a=b", " a ", "\"a\"", "++"}) {
    const Cluster cluster = ClusterFrom({{"--group=" + text, "--sasl.password", text}});
    EXPECT_THAT(cluster.scope.group_names, ElementsAre(text));
    EXPECT_EQ(cluster.connection.sasl.password.value, text);
  }
}

TEST(CommandLine, ValueThatTheParserWouldAlterIsRefusedAndFitsAVariable) {
  for (const Words& flags : {Words{"--sasl.password=[[aabb]]"}, Words{"--sasl.password", "[[]]"}})
    EXPECT_THAT(ErrorFrom({flags}), HasSubstr("set LAGWATCH_SASL_PASSWORD"));
  const Cluster cluster = ClusterFrom({.environment = {{"LAGWATCH_SASL_PASSWORD", "[[aabb]]"}}});
  EXPECT_EQ(cluster.connection.sasl.password.value, "[[aabb]]");
}

TEST(CommandLine, EmptyValueDoesNotTakeTheNextWord) {
  const CommandLine line = Parse({"--group.exclude=", "show", "--topic.filter=", "a"});
  EXPECT_EQ(line.command, "show");
  EXPECT_THAT(line.operands, ElementsAre("a"));
  ASSERT_EQ(line.flags.size(), 2U);
  for (const Assignment& flag : line.flags) EXPECT_THAT(flag.values, ElementsAre(""));
}

TEST(CommandLine, OperandsAfterTwoDashesArriveAsTyped) {
  const CommandLine line = Parse({"show", "--", "--group=g", "--group=", "--group"});
  EXPECT_THAT(line.operands, ElementsAre("--group=g", "--group=", "--group"));
  EXPECT_THAT(line.flags, IsEmpty());
}

TEST(CommandLine, CommandMayStandAnywhereAndTakeOperands) {
  const CommandLine line = Parse({"--tls.enabled", "show", "a", "--group", "g", "--", "-b"});
  EXPECT_EQ(line.command, "show");
  EXPECT_THAT(line.operands, ElementsAre("a", "-b"));
  EXPECT_EQ(line.flags.size(), 2U);
}

TEST(Sources, FlagBeatsEnvironmentBeatsClusterBeatsTop) {
  const std::string top = "poll.interval = '1s'\n";
  const std::string toml = top + "[[cluster]]\npoll.interval = '2s'";
  const Environment environment{{"LAGWATCH_POLL_INTERVAL", "3s"}};
  EXPECT_EQ(ClusterFrom({.toml = top + "[[cluster]]"}).poll.interval, 1s);
  EXPECT_EQ(ClusterFrom({.toml = toml}).poll.interval, 2s);
  EXPECT_EQ(ClusterFrom({{}, environment, toml}).poll.interval, 3s);
  EXPECT_EQ(ClusterFrom({{"--poll.interval=4s"}, environment, toml}).poll.interval, 4s);
  EXPECT_THAT(ErrorFrom({{"--poll.interval=4s"}, {}, "poll.interval = 'x'"}),
              HasSubstr("a.toml:1"));
}

TEST(Sources, ListsAreReplacedAndPairsAreMerged) {
  const Cluster cluster = ClusterFrom({
      .flags = {"--kafka.labels=env=prod,zone=", "--kafka.property=debug=a,b"},
      .environment = {{"LAGWATCH_GROUP", "x, y,x"}, {"LAGWATCH_KAFKA_PROPERTY", "p=1,2\nq=3\n"}},
      .toml = R"(group = ["z"]
                 kafka.labels = { env = "test", team = "a,b" }
                 [kafka.property]
                 client.id = "me"
                 "retry.backoff.ms" = 5)",
  });
  EXPECT_THAT(cluster.scope.group_names, ElementsAre("x", "y"));
  EXPECT_EQ(cluster.metrics.labels, (Labels{{"env", "prod"}, {"team", "a,b"}, {"zone", ""}}));
  const std::map<std::string, Secret> properties{{"client.id", {"me"}},
                                                 {"retry.backoff.ms", {"5"}},
                                                 {"debug", {"a,b"}},
                                                 {"p", {"1,2"}},
                                                 {"q", {"3"}}};
  EXPECT_EQ(cluster.connection.properties, properties);
}

TEST(Sources, EveryConfigFlagCounts) {
  EXPECT_THAT(ErrorFrom({.flags = {"--config=/absent.toml"}, .toml = "shard = 0"}),
              HasSubstr("/absent.toml"));
  EXPECT_THAT(ErrorFrom({.flags = {"--config=/dev/null"}, .toml = "shard = 'x'"}),
              HasSubstr("a.toml:1: shard"));
}

TEST(Sources, SomeDefaultsFollowOtherOptions) {
  EXPECT_EQ(ClusterFrom({{"--poll.interval=1m"}}).poll, (Poll{1min, 6min, 24s}));
  EXPECT_EQ(ClusterFrom({{"--poll.interval=100ms"}}).poll, (Poll{100ms, 600ms, 2s}));
  EXPECT_EQ(LoadFrom({{"--verbosity=2"}}).process.log_level, log::Level::kDebug);
  EXPECT_EQ(LoadFrom({{"--verbosity=2", "--log.level=warn"}}).process.log_level, log::Level::kWarn);
}

TEST(Sources, ServerCertificateMeansHttpsUnlessSwitchedOff) {
  Words flags{"--server.tls.cert-file=c", "--server.tls.key-file=k"};
  EXPECT_TRUE(LoadFrom({flags}).process.web.access.tls);
  flags.emplace_back("--server.tls.mutual-auth-enabled");
  EXPECT_THAT(ErrorFrom({flags}), HasSubstr("--server.tls.ca-file"));
  flags.emplace_back("--no-server.tls.enabled");
  EXPECT_FALSE(LoadFrom({flags}).process.web.access.tls);
  EXPECT_THAT(LoadFrom({flags}).warnings, ElementsAre(HasSubstr("plain HTTP")));
}

TEST(Sources, KafkaExportersLeftoversAreAcceptedAndReported) {
  const Configuration configuration =
      LoadFrom({{"--kafka.version=3.9.0", "--topic.workers=5", "--no-use.consumelag.zookeeper",
                 "--kafka.labels=prod"}});
  EXPECT_THAT(configuration.ignored, ElementsAre("--kafka.version", "--topic.workers"));
  EXPECT_THAT(configuration.warnings, ElementsAre(HasSubstr("\"prod\"")));
  EXPECT_EQ(configuration.clusters, LoadFrom({}).clusters);
}

TEST(Outside, ZooKeeperIsNamedAsKafkaNamesIt) {
  const ZooKeeperPath expected{{"a:2181", "b:1", "[::1]:2181"}, "/x/y"};
  EXPECT_EQ(ClusterFrom({{"--zookeeper.server=a, b:1,[::1]/x/y/"}}).outside.zookeeper, expected);
  EXPECT_EQ(ClusterFrom({.toml = "zookeeper.server = ['a/x/y', 'b:1,[::1]']"}).outside.zookeeper,
            expected);
  EXPECT_THAT(ClusterFrom({{"--use.consumelag.zookeeper"}}).outside.zookeeper.servers,
              ElementsAre("localhost:2181"));
  EXPECT_THAT(ClusterFrom({{"--storm.root=/", "--storm.root=s:1,t/r"}}).outside.storm_roots,
              ElementsAre(ZooKeeperPath{}, ZooKeeperPath{{"s:1", "t:2181"}, "/r"}));
}

TEST(Outside, CheckpointsInAFileAreRelativeToIt) {
  const Cluster cluster = ClusterFrom({.flags = {"--spark.checkpoint=c=day=1"},
                                       .toml = "[spark.checkpoint]\na = '/x'\n'b.1' = 'y'"});
  const std::map<std::string, std::string> expected{
      {"a", "/x"}, {"b.1", Folder() + "/y"}, {"c", "day=1"}};
  EXPECT_EQ(cluster.outside.spark_checkpoints, expected);
}

TEST(Outside, SourcesThatWouldShowNothingGetAWarning) {
  EXPECT_THAT(LoadFrom({{"--spark.checkpoint=a=/x", "--group=b"}}).warnings,
              ElementsAre(HasSubstr("\"a\" is left out")));
  EXPECT_THAT(LoadFrom({{"--zookeeper.server=z:1"}}).warnings, ElementsAre(HasSubstr("no effect")));
  EXPECT_THAT(LoadFrom({{"--zookeeper.server=z:1", "--storm.root=/r"}}).warnings, IsEmpty());
}

TEST(Environment, KubernetesServiceVariablesAreNotMistakes) {
  const Environment injected{{"LAGWATCH_SERVICE_HOST", "10.0.0.1"},
                             {"LAGWATCH_SERVICE_PORT", "9308"},
                             {"LAGWATCH_SERVICE_PORT_HTTP_METRICS", "9308"},
                             {"LAGWATCH_PORT", "tcp://10.0.0.1:9308"},
                             {"LAGWATCH_PORT_9308_TCP", "tcp://10.0.0.1:9308"},
                             {"LAGWATCH_PORT_9308_TCP_PORT", "9308"},
                             {"LAGWATCH_PORT_9308_TCP_PROTO", "tcp"},
                             {"LAGWATCH_PORT_9308_TCP_ADDR", "10.0.0.1"},
                             {"LAGWATCH_EU_1_SERVICE_PORT", "9308"},
                             {"LAGWATCH_KAFKA_PORT", "tcp://10.0.0.2:9092"}};
  EXPECT_THAT(ReadEnvironment(injected), IsEmpty());
  EXPECT_THAT(ReadEnvironment({{"LAGWATCH_POLL_INTERVAL", ""}, {"HOME", "/"}}), IsEmpty());
}

TEST(Environment, MistakesNameTheVariable) {
  EXPECT_EQ(ErrorFrom({{}, {{"LAGWATCH_KAFKA_SERVERS", "k:1"}}}),
            "unknown variable LAGWATCH_KAFKA_SERVERS; did you mean LAGWATCH_KAFKA_SERVER?");
  EXPECT_THAT(ErrorFrom({{}, {{"LAGWATCH_PORT", "80"}}}), HasSubstr("unknown variable"));
  EXPECT_THAT(ErrorFrom({{}, {{"LAGWATCH_SHARD", "x"}}}), HasSubstr("LAGWATCH_SHARD: \"x\""));
}

TEST(Environment, KafkaExportersVariablesOnlyFillGapsInALogin) {
  const Environment environment{
      {"SASL_USER_PASSWORD", "env\n"}, {"AWS_REGION", "r"}, {"SASL_OAUTHBEARER_TOKEN_URL", "u"}};
  const auto sasl = [&](const Words& flags) {
    return ClusterFrom({flags, environment}).connection.sasl;
  };
  EXPECT_EQ(sasl({}), Sasl{});
  EXPECT_EQ(sasl({"--sasl.enabled"}),
            (Sasl{.enabled = true,
                  .password = {"env"},
                  .aws_region = "r",
                  .oauth_token_url = "u",
                  .fallback_variables = {"AWS_REGION", "SASL_OAUTHBEARER_TOKEN_URL",
                                         "SASL_USER_PASSWORD"}}));
  EXPECT_EQ(sasl({"--sasl.enabled", "--sasl.password=flag"}).password.value, "flag");
  EXPECT_EQ(sasl({"--sasl.enabled", "--sasl.password-file=f"}).password.value, "");
}

TEST(File, ClustersInheritTheTopAndAddTheirOwnRules) {
  const Configuration configuration = LoadFrom({.toml = R"(
    "group.exclude" = '^console-\d+'
    tls.ca-file = "ca.pem"

    [[group]]
    match = "^pay"
    stall-after = "30s"
    labels = { team = "payments" }

    [[cluster]]
    name = "eu"
    kafka.server = ["a:1", "b:2"]

    [[cluster]]
    name = "us"
    kafka.server = "c:3"
    tls.ca-file = ""
    "group.names" = ["etl"]
    [[cluster.group]]
    match = "etl"
    behind-after = "1h"
    ignore-topics = "-dlq$"
  )",
                                                .bare = true});
  ASSERT_EQ(configuration.clusters.size(), 2U);
  const Cluster& eu = configuration.clusters[0];
  const Cluster& us = configuration.clusters[1];
  const GroupRule shared{
      .match = *Pattern::Compile("^pay"), .stall_after = 30s, .labels = {{"team", "payments"}}};
  const GroupRule own{.match = *Pattern::Compile("etl"),
                      .behind_after = 1h,
                      .ignore_topics = ParsePattern("-dlq$")};
  EXPECT_EQ(eu.name, "eu");
  EXPECT_THAT(eu.connection.servers, ElementsAre("a:1", "b:2"));
  EXPECT_EQ(eu.connection.tls.ca_file, Folder() + "/ca.pem");
  EXPECT_THAT(eu.group_rules, ElementsAre(shared));
  EXPECT_FALSE(us.scope.groups.Allows("console-1"));
  EXPECT_THAT(us.scope.group_names, ElementsAre("etl"));
  EXPECT_EQ(us.connection.tls.ca_file, "");
  EXPECT_THAT(us.group_rules, ElementsAre(shared, own));
}

TEST(File, SavedOnWindowsReadsTheSame) {
  EXPECT_EQ(ClusterFrom({.toml = "\xEF\xBB\xBF[poll]\r\ninterval = \"5s\" \r\n"}).poll.interval,
            5s);
  ExpectFilesRefused({{std::string("\xFF\xFEx\0", 4), "UTF-8"}, {"# caf\xE9\n", "UTF-8"}});
}

TEST(File, MistakesGetFileLineAndFix) {
  ExpectFilesRefused({{"# Old Mac\rshard = 0\r", "a.toml: its lines end with CR alone"}});
  const std::string one = "[[cluster]]\nname = 'a'\nkafka.server = 'k:1'\n";
  ExpectFilesRefused({
      {"[poll]\n\nstale_after = '1m'",
       "a.toml:3: poll.stale_after: unknown key; did you mean poll.stale-after?"},
      {"interval = '1s'", "did you mean poll.interval?"},
      {"zzz = 1\naaa = 1", "a.toml:1: zzz"},
      {"[poll]\ninterval = 10", "a.toml:2: poll.interval: \"10\" has no unit"},
      {"[poll]\ninterval = 10s", "a.toml:2: not valid TOML"},
      {"shard =\u00a00", "no-break space"},
      {"[poll]\ninterval = 1.5", "put the value in quotes"},
      {"[poll.interval]\n", "a.toml:1: poll.interval"},
      {"\ntopic.filter = \"\\d+\"", "'single quotes'"},
      {"topic.filter = ['a', 'b']", "join choices with |"},
      {"\n\ntopic.filter = '('", "a.toml:3: topic.filter: \"(\" is not an RE2"},
      {"shard = 0\nshard = 0", "a.toml:2: not valid TOML"},
      {"poll.interval = '1s'\n'poll.interval' = '2s'", "already set at"},
      {"config = 'b.toml'", "cannot name another"},
      {"[group]\nfilter = 'a'\n[[group]]\nmatch = 'b'", "\"group.filter\" = ..."},
      {"[[group]]\nmatch = 'b'\n[group]\nfilter = 'a'", "\"group.filter\" = ..."},
      {"[group]\nmatch = 'a'", "double brackets"},
      {"[cluster]\nname = 'a'\nkafka.server = 'k:1'", "double brackets"},
      {"[[clusters]]\nname = 'a'", "did you mean cluster?"},
      {"\n[[group]]\nstall-after = '1m'", "a.toml:2: [[group]]: say which groups"},
      {"[[group]]\nmatch = 'a'\nlabel = {}", "a.toml:3: label: unknown key in [[group]]; did you"},
      {"[[group]]\nmatch = '['", "a.toml:2: match: \"[\" is not an RE2"},
      {"[[group]]\nmatch = 'a'\nlabels = 'x'", "write a table"},
      {"[[group]]\nmatch = 'a'\nlabels.state = 'x'", "one of lagwatch's labels"},
      {one + "kafka.labels.team = 'x'\n[[group]]\nmatch = 'a'\nlabels.team = 'y'",
       "a.toml:5: [[group]]: kafka.labels already puts \"team\""},
      {one + "log.level = 'warn'", "a.toml:4: log.level: this is for the whole process"},
      {one + one, "a.toml:4: [[cluster]]: another cluster is named \"a\""},
      {one + "[[cluster]]\nkafka.server = 'k:2'", "a.toml:4: [[cluster]]: each of several"},
      {one + "[[cluster]]\nname = 'b'", "a.toml:4: [[cluster]]: no broker"},
  });
  EXPECT_THAT(ErrorFrom({.toml = one + "[[cluster]]\nname = 'b'"}),
              HasSubstr("LAGWATCH_KAFKA_SERVER: it would override every [[cluster]]"));
}

TEST(File, AbsurdShapesAreRefusedBeforeParsing) {
  const auto repeat = [](const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
  };
  ExpectFilesRefused({
      {"a = " + repeat("[\n", 100'000), "nested more than"},
      {"a = " + repeat("[']', # ]\n", 1000), "nested more than"},
      {repeat("a.", 5000) + "a = 1", "nested more than"},
      {"\na = [" + repeat("1,", 100'000) + "]", "a.toml:2: the line is longer"},
      {repeat("#\n", 3'000'000), "larger than"},
  });
  EXPECT_EQ(
      ErrorFrom({.toml = "topic.filter = '" + repeat(R"(\[.)", 99) + "' #" + repeat("[", 99)}),
      "(accepted)");
}

TEST(Secrets, AppearInNoErrorAndNoSummary) {
  for (const Given& given : std::vector<Given>{
           {{"--sasl.pasword=hunter2"}},
           {{"--sasl.pasword", "hunter2"}},
           {{"--sasl.password hunter2"}},
           {{"-phunter2"}},
           {{"sasl.password=hunter2"}},
           {{"--sasl.password", "my", "hunter2"}},
           {{"--sasl.password", "my", "--hunter2"}},
           {{"--sasl.username", "--sasl.password=hunter2"}},
           {{"--kafka.property=hunter2"}},
           {{"--kafka.server=me:hunter2@kafka:9092"}},
           {{}, {{"LAGWATCH_SASL_PASWORD", "hunter2"}}},
           {.toml = "sasl.password = hunter2"},
           {.toml = "sasl.password = \"hunter2"},
           {.toml = R"(sasl.password = "\hunter2")"},
           {.toml = "sasl.password = 'hunter2'\nsasl.password = 'hunter2'"},
           {.toml = "sasl.password = ['hunter2']"},
           {.toml = "sasl.pasword = 'hunter2'"},
           {.toml = "sasl = { password = 'hunter2', oops }"},
           {.toml = "[kafka.property]\n'sasl.password=hunter2' = ''"},
       }) {
    const std::string error = ErrorFrom(given);
    EXPECT_NE(error, "(accepted)");
    EXPECT_THAT(error, Not(HasSubstr("hunter2")));
  }
  const Configuration configuration =
      LoadFrom({{"--sasl.password=hunter2", "--sasl.oauthbearer-token-url=https://a:hunter2@h/"},
                {{"LAGWATCH_KAFKA_PROPERTY", "ssl.key.password=hunter2"}},
                "sasl.password = 'hunter2'"});
  EXPECT_THAT(configuration.given, ::testing::Contains("--sasl.password = (hidden)"));
  EXPECT_THAT(configuration.given, ::testing::Each(Not(HasSubstr("hunter2"))));
}

TEST(Secrets, AreWipedFromTheArgumentsInPlace) {
  Words words{"--sasl.password=ab", "--kafka.property", "k=v", "--group=g", "--sasl.password"};
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  WipeSecrets(argv);
  EXPECT_THAT(words, ElementsAre(std::string("--sasl.password=\0\0", 18), "--kafka.property",
                                 std::string(3, '\0'), "--group=g", "--sasl.password"));
}

TEST(File, DamagedOneIsAcceptedOrRefusedButNeverCrashes) {
  const std::string sound = R"(poll.interval = "5s"
[kafka]
labels = { a = "b" }
[[group]]
match = 'x'
[[cluster]]
kafka.server = ["k:1"]
sasl.password = "hunter2"
)";
  const std::string_view noise = "[]{}=.,'\"\\#\n 1x\xff";
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 300; ++round) {
    std::string toml = sound;
    toml.replace(random() % toml.size(), random() % 3, 1, noise[random() % noise.size()]);
    EXPECT_THAT(ErrorFrom({.toml = toml}), Not(HasSubstr("hunter2"))) << toml;
  }
}

}  // namespace
}  // namespace lagwatch::config

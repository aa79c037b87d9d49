#include "render/exposition.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <zlib.h>

#include <fstream>
#include <limits>
#include <random>
#include <sstream>

#include "render/metric_table.h"
#include "render/scrape.h"

namespace lagwatch::render {
namespace {

using namespace std::chrono_literals;
using Detail = config::Metrics::Detail;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string ReadSource(const std::string& path) {
  return (std::ostringstream() << std::ifstream(LAGWATCH_SOURCE_DIR "/" + path).rdbuf()).str();
}

// Every kind of series has a value here, and one partition of each kind has none.
Report ShopReport() {
  Report report{.poll_duration = 42ms};
  report.brokers = {{.id = BrokerId{1}, .address = "kafka-1:9092"},
                    {.id = BrokerId{2}, .listed = false}};
  const Placement led{
      .leader = BrokerId{1}, .replicas = 2, .in_sync = 1, .leader_is_preferred = true};
  report.topics = {
      {.name = "orders",
       .unknown_partitions = 1,
       .partitions = {{led, Offset{10}, Offset{100}}, {.placement = {.replicas = 1}}}}};

  TopicLag orders{.topic = "orders",
                  .partitions = {{.committed = Offset{8}, .lag = 92, .seconds = 61.5F, .owner = 0},
                                 {.partition = 1}},
                  .committed_sum = 8,
                  .lag_sum = 92,
                  .lag_max = 92,
                  .lost_offsets = 2,
                  .missed = MissedOffsets{.deleted = 7},
                  .seconds = 61.5004,
                  .uncertainty_seconds = std::numeric_limits<double>::infinity(),
                  .catchup_seconds = 1e-5F,
                  .retention_headroom_seconds = 604738.5F,
                  .last_progress = WallTime(1'800'000'000'250ms),
                  .late = true};
  orders.flagged[std::to_underlying(Flag::kUnknown)] = 1;
  const Member member{.id = "m-1", .client_id = "app", .host = "/10.0.0.7"};
  report.groups = {
      {.name = "billing",
       .protocol = "classic",
       .labels = std::make_shared<const Labels>(Labels{{"team", "money"}}),
       .state = GroupState::kStable,
       .status = Status::kDataLoss,
       .standstill = Standstill{.length = 30s, .grace = 2min, .inherited_seconds = 61.5, .lag = 92},
       .life = {.usage = Usage::kScheduled,
                .failed_starts = 3,
                .running = 100s,
                .usual_pause = Duration(170s),
                .active_until = WallTime(1'800'086'400s)},
       .membership = std::make_shared<const Membership>(GroupState::kStable, std::vector{member}),
       .idle_members = 0,
       .topics = {orders},
       .lag_sum = 92,
       .lag_max = 92,
       .seconds = 61.5,
       .rebalances = 3,
       .rewinds = 1,
       .member_counters = MemberCounters{2, 1, 4, 1500ms}},
      {.name = "queue", .protocol = "share", .unmeasured = Flag::kUnknown}};
  return report;
}

Scrape ScrapeOf(const Report& report, const std::vector<config::Cluster>& clusters,
                std::string_view own = "") {
  std::vector<std::shared_ptr<const Exposition>> expositions;
  expositions.reserve(clusters.size());
  for (const auto& cluster : clusters)
    expositions.push_back(std::make_shared<Exposition>(report, cluster));
  return {expositions, own};
}

std::string Collect(const Scrape& scrape, bool (Scrape::*write)(const Scrape::Sink&) const) {
  std::string body;
  EXPECT_TRUE((scrape.*write)([&](std::string_view piece) { return body += piece, true; }));
  return body;
}

std::string Page(const Report& report, const config::Cluster& cluster) {
  return Collect(ScrapeOf(report, {cluster}), &Scrape::WritePlain);
}

// zlib checks the trailer's length and CRC, and that nothing follows it.
std::string Gunzip(std::string gzip, std::size_t size) {
  std::string plain(size + 1, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(gzip.data()),
                  .avail_in = static_cast<uInt>(gzip.size()),
                  .next_out = reinterpret_cast<Bytef*>(plain.data()),
                  .avail_out = static_cast<uInt>(plain.size())};
  inflateInit2(&stream, MAX_WBITS + 16);
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0U);
  plain.resize(stream.total_out);
  inflateEnd(&stream);
  return plain;
}

TEST(Exposition, FullDetailMatchesTheGoldenPage) {
  EXPECT_EQ(Page(ShopReport(), {.metrics = {.detail = Detail::kFull}}),
            ReadSource("tests/unit/render/full.prom"));
}

TEST(Exposition, LagExporterNamesMatchTheGoldenPage) {
  EXPECT_EQ(Page(ShopReport(), {.metrics = {.names = config::Metrics::Names::kKafkaLagExporter}}),
            ReadSource("tests/unit/render/lag_exporter.prom"));
}

TEST(Exposition, TopicDetailHasNoPartitionLabel) {
  const std::string page = Page(ShopReport(), {.metrics = {.detail = Detail::kTopic}});
  EXPECT_THAT(page, Not(HasSubstr("partition=")));
  EXPECT_THAT(page,
              AllOf(HasSubstr("reason=\"deleted\"} 7"), Not(HasSubstr("reason=\"skipped\""))));
  EXPECT_THAT(
      page,
      HasSubstr("kafka_consumergroup_lag_sum{consumergroup=\"billing\",topic=\"orders\"} 92\n"));
}

TEST(Exposition, TroubledDetailHasAllOfAChosenPartitionAndNothingOfTheRest) {
  Report report = ShopReport();
  const config::Cluster troubled{.metrics = {.detail = Detail::kTroubled}};
  const std::string page = Page(report, troubled);
  for (const char* name : {"_lag{", "_current_offset{", "_partition_lag_seconds{", "_owner_info{"})
    EXPECT_THAT(page, HasSubstr(name));
  EXPECT_THAT(page, Not(HasSubstr("kafka_topic_partition_")));
  report.groups[0].topics[0].partitions.ChangeEach(
      [](PartitionLag& row) { row.served = row.partition != 0; });
  EXPECT_THAT(Page(report, troubled), Not(HasSubstr("partition=")));
}

TEST(Exposition, FamiliesAreChosenByAPatternOrByName) {
  const std::string members =
      "# HELP kafka_consumergroup_members Members of the group.\n"
      "# TYPE kafka_consumergroup_members gauge\n"
      "kafka_consumergroup_members{consumergroup=\"billing\"} 1\n";
  EXPECT_EQ(
      Page(ShopReport(), {.metrics = {.include = *config::Pattern::Compile("group_members$")}}),
      members);
  const Scrape scrape({std::make_shared<Exposition>(ShopReport(), config::Cluster{})}, "",
                      {"kafka_consumergroup_members", "no_such_family"});
  EXPECT_EQ(Gunzip(Collect(scrape, &Scrape::WriteGzip), members.size()), members);
}

TEST(Exposition, ClustersShareEachFamilysHeader) {
  const auto scrape = ScrapeOf(
      ShopReport(), {{.name = "eu"}, {.name = "us", .metrics = {.labels = {{"env", "prod"}}}}});
  EXPECT_THAT(
      Collect(scrape, &Scrape::WritePlain),
      HasSubstr("# TYPE kafka_brokers gauge\nkafka_brokers{cluster_name=\"eu\"} 1\n"
                "kafka_brokers{cluster_name=\"us\",env=\"prod\"} 1\n# HELP kafka_broker_info"));
}

TEST(Exposition, AnEmptyPageIsValidGzip) {
  EXPECT_EQ(Gunzip(Collect(ScrapeOf({}, {}), &Scrape::WriteGzip), 0), "");
}

TEST(Exposition, RandomNamesAreWrittenAsPrometheusCppWritesThem) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  const std::vector<std::string> letters{"a", "\"", "\\", "\n", "\r", " ",   "}",
                                         ",", "n",  "é",  "日", "😀", "\x1b"};
  Report report{.exports_brokers = false};
  prometheus::MetricFamily expected{.name = "kafka_consumergroup_rewinds_total",
                                    .help = "Polls in which a commit moved backwards.",
                                    .type = prometheus::MetricType::Counter};
  for (int i = 0; i < 3000; ++i) {
    std::string name;
    // A few are longer than the writer's buffer.
    for (auto length = i % 1000 == 1 ? 100'000 : random() % 40; length > 0; --length)
      name += letters[random() % letters.size()];
    report.groups.push_back({.name = name, .rewinds = i});
    expected.metric.push_back(
        {.label = {{"consumergroup", name}}, .counter = {static_cast<double>(i)}});
  }

  const Scrape scrape = ScrapeOf(report, {{}}, "own 1\n");
  const std::string plain = Collect(scrape, &Scrape::WritePlain);
  const std::string gzip = Collect(scrape, &Scrape::WriteGzip);
  EXPECT_TRUE(plain.ends_with(prometheus::TextSerializer().Serialize({expected}) + "own 1\n"));
  EXPECT_TRUE(Gunzip(gzip, plain.size()) == plain);
  EXPECT_EQ(scrape.PlainSize(), plain.size());
  EXPECT_EQ(scrape.GzipSize(), gzip.size());
}

TEST(MetricTable, TheDocsListExactlyTheseMetricsWithTheirDetail) {
  std::vector<std::string> documented;
  std::istringstream docs(ReadSource("docs/metrics.md"));
  for (std::string line; std::getline(docs, line) && line != "## lagwatch itself";) {
    if (line.starts_with("| `kafka_"))
      documented.push_back(line.substr(0, line.find('|', line.find('|', 1) + 1)));
  }
  std::vector<std::string> served;
  for (const Metric& metric : KafkaMetrics()) {
    const std::string detail = std::array{"topic", "troubled", "partition", "full"}.at(
        std::to_underlying(metric.least_detail));
    served.push_back("| `" + std::string(metric.name) + "` | " + detail + " ");
  }
  EXPECT_THAT(documented, testing::UnorderedElementsAreArray(served));
}

}  // namespace
}  // namespace lagwatch::render

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "config/text_file.h"
#include "outside/spark.h"
#include "outside/zookeeper_layouts.h"

namespace lagwatch::outside {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::pair<std::string, std::string>>;

// "orders/0=8 orders/1=3", or the problem.
std::string Shown(const Result<Position>& position) {
  if (!position) return position.error().text;
  std::string text;
  for (const auto& [topic, commits, share_topic_id] : position->commits) {
    for (const auto& [partition, offset, share_lag] : commits) {
      text.append(text.empty() ? "" : " ")
          .append(topic.ToString() + "/" + std::to_string(partition));
      text.append("=" + std::to_string(std::to_underlying(offset)));
    }
  }
  return text;
}

class Spark : public testing::Test {
 protected:
  Spark() {
    fs::create_directories(root_ / "offsets");
    fs::create_directories(root_ / "commits");
  }
  ~Spark() override { fs::remove_all(root_); }

  [[nodiscard]] fs::path Path(const std::string& name) const { return root_ / name; }
  void Write(const std::string& name, const std::string& text) const {
    std::ofstream(Path(name), std::ios::binary) << text;
  }
  void Plan(int batch, int offset) const {
    Write("offsets/" + std::to_string(batch),
          "v1\n{}\n{\"orders\":{\"0\":" + std::to_string(offset) + "}}");
  }
  void Finish(int batch) const { Write("commits/" + std::to_string(batch), "v1\n{}"); }
  [[nodiscard]] Result<Position> Read() const { return ReadSparkCheckpoint(root_); }
  [[nodiscard]] Result<Position> ReadBatch(const std::string& text) const {
    Write("offsets/0", text);
    Finish(0);
    return Read();
  }

 private:
  fs::path root_ = testing::TempDir() + "lagwatch-spark-" + std::to_string(getpid());
};

TEST_F(Spark, PositionIsTheNewestFinishedBatch) {
  Plan(9, 90);
  EXPECT_EQ(Read().error().kind, Problem::Kind::kNotStarted);
  Finish(9);
  Plan(10, 100);
  Write("commits/.10.0f3c.tmp", "v1");
  Write("commits/.10.crc", "crc");
  EXPECT_EQ(Shown(Read()), "orders/0=90");
  Finish(10);
  EXPECT_EQ(Shown(Read()), "orders/0=100");
}

TEST_F(Spark, KafkaSourcesAreFoundAmongOthers) {
  const Texts cases{
      {"v1\n\n{\"b\":{\"10\":3,\"2\":4},\"a\":{\"0\":9223372036854775807}}",
       "a/0=9223372036854775807 b/2=4 b/10=3"},
      {"v1\n{}\n17\n-\n{\"logOffset\":2}\n{\"a\":{\"0\":1}}\n[1,2]\n{\"0\":{\"value\":5}}",
       "a/0=1"},
      {"v2\n{}\n1:17\nquiet:-\n0:{\"a\":{\"0\":1}}\nlive:{\"b\":{\"0\":2}}", "a/0=1 b/0=2"},
      {"v1\n{}\n{\"a\":{\"0\":7,\"1\":2}}\n{\"a\":{\"0\":3,\"1\":8}}", "a/0=3 a/1=2"},
      {"v1\n{}\n{\"a\":{\"0\":-2,\"1\":0}}", "a/1=0"},
      {"\xEF\xBB\xBFv1\r\n{}\r\n-\r\n{\"a\":{\"0\":1}}\r\n\r\n", "a/0=1"},
  };
  for (const auto& [text, offsets] : cases) EXPECT_EQ(Shown(ReadBatch(text)), offsets) << text;
}

TEST_F(Spark, BadFileIsNamedWithItsFault) {
  const Texts cases{
      {"", "does not begin with v1 or v2"},
      {"v3\n{}\n{\"a\":{\"0\":1}}", "does not begin with v1 or v2"},
      {"v1\n{}\n", "is cut short"},
      {"v1\n{}\n{\"a\":{\"0\":1}}\n{\"b\":{\"0\":1", "line 4 is not JSON"},
      {"v1\n{}\n" + std::string(100'000, '['), "line 3 is not JSON"},
      {"v1\n{}\n{\"logOffset\":2}", "no offsets of a Kafka source"},
      {"v1\n{}\n{\"a\":{\"0\":1.5}}", "no offsets of a Kafka source"},
      {"v1\n{}\n{\"a\":{\"0\":9223372036854775808}}", "no offsets of a Kafka source"},
      {"v1\n{}\n{\"a\\n\":{\"0\":1}}", "no offsets of a Kafka source"},
      {std::string(config::kMaxTextFileBytes + 1, 'v'), "4 MiB"},
  };
  for (const auto& [text, fault] : cases) {
    const std::string problem = Shown(ReadBatch(text));
    EXPECT_TRUE(problem.contains(fault) && problem.contains(Path("offsets/0").string())) << problem;
  }
}

TEST_F(Spark, OlderBatchNeverStandsInForAMissingOne) {
  Plan(1, 10);
  Finish(1);
  Finish(2);
  EXPECT_FALSE(Read());
}

TEST_F(Spark, FileCutAnywhereGivesNoWrongOffset) {
  const std::string text = "v1\n{\"conf\":{}}\n{\"orders\":{\"0\":1234,\"1\":5678}}";
  for (std::size_t size = 0; size < text.size(); ++size) {
    EXPECT_FALSE(ReadBatch(text.substr(0, size))) << size;
  }
  EXPECT_TRUE(ReadBatch(text));
}

TEST_F(Spark, PositionNeverFallsWhileBatchesAreWrittenAndPurged) {
  constexpr int kBatches = 1000;
  Plan(0, 0);
  Finish(0);
  std::atomic<int> finished = 0;
  const std::jthread query([&] {
    for (int batch = 1; batch <= kBatches; ++batch) {
      Plan(batch, batch);
      Finish(batch);
      finished = batch;
      fs::remove(Path("offsets/" + std::to_string(batch - 1)));
      fs::remove(Path("commits/" + std::to_string(batch - 1)));
    }
  });
  for (int least = 0; least < kBatches;) {
    least = finished;
    const auto position = Read();
    ASSERT_TRUE(position || least < kBatches);
    if (!position) continue;
    ASSERT_GE(position->commits.at(0).commits[0].offset, Offset{least});
  }
}

// What a walk with the layout's choices would copy from a server with these nodes.
Node Tree(const Layout& layout, const Texts& nodes) {
  Node root;
  for (const auto& [path, data] : nodes) {
    Node* node = &root;
    std::vector<std::string_view> relative_path;
    for (std::size_t begin = 0, end = 0; end < path.size(); begin = end + 1) {
      end = std::min(path.find('/', begin), path.size());
      relative_path.push_back(std::string_view(path).substr(begin, end - begin));
      const Step step = layout.choose(relative_path);
      if (step == Step::kSkip) break;
      const auto known = std::ranges::find(node->children, relative_path.back(), &Node::Name);
      node = known != node->children.end()
                 ? &*known
                 : &node->children.emplace_back("/" + path.substr(0, end));
      if (step == Step::kRead) node->data = data;
    }
  }
  return root;
}

Texts Groups(const Layout& layout, const Texts& nodes) {
  Texts groups;
  for (const Group& group : GroupsIn(Tree(layout, nodes), layout))
    groups.emplace_back(group.name, Shown(group.position));
  return groups;
}

TEST(Consumers, OnlyGroupsWithOffsetsCount) {
  const Texts nodes{{"a/offsets/t/10", "5"},       {"a/offsets/t/2", "0\n"},
                    {"a/offsets/t/3", "-1"},       {"a/offsets/t/4", ""},
                    {"a/notes/t/5", "9"},          {"in-kafka/ids/x", ""},
                    {"in-kafka/owners/t/0", "x-0"}};
  EXPECT_EQ(Groups(kConsumersLayout, nodes), (Texts{{"a", "t/2=0 t/10=5"}}));
}

TEST(Consumers, MalformedNodeSpoilsItsGroup) {
  const Texts nodes{{"a/offsets/t/0", "5"},
                    {"a/offsets/t/1", "5x"},
                    {"b/offsets/t/1-0", "5"},
                    {"c/offsets/t t/0", "5"}};
  const Texts expected{{"a", "/a/offsets/t/1 does not hold a number"},
                       {"b", "/b/offsets/t/1-0 does not end in TOPIC/PARTITION"},
                       {"c", "/c/offsets/t t/0 does not end in TOPIC/PARTITION"}};
  EXPECT_EQ(Groups(kConsumersLayout, nodes), expected);
}

TEST(Consumers, ThreadsBelongToTheirConsumer) {
  const Node tree = Tree(kConsumersLayout, {{"g/offsets/t/0", "1"},
                                            {"g/ids/g_host-1", ""},
                                            {"g/ids/g_idle", ""},
                                            {"g/owners/t/10", "g_host-1-0"},
                                            {"g/owners/t/2", "g_host-1-1"},
                                            {"g/owners/u/0", "job-7"}});
  const Membership expected{GroupState::kStable,
                            {{.id = "g_host-1", .assignments = {{"t", {2, 10}}}},
                             {.id = "g_idle"},
                             {.id = "job-7", .assignments = {{"u", {0}}}}}};
  EXPECT_EQ(GroupsIn(tree, kConsumersLayout).at(0).position->membership, expected);
}

TEST(Storm, EachSpoutIsAGroup) {
  const Texts nodes{{"one/partition_1", R"({"topic":"t","partition":1,"offset":7})"},
                    {"many/t/partition_0", R"({"topic":"t","partition":0,"offset":1})"},
                    {"many/u/partition_0", R"({"topic":"u","partition":0,"offset":2})"},
                    {"brokers/ids/1", "{}"},
                    {"bad/partition_0", R"({"topic":"t","partition":0,"offset":"7"})"}};
  const Texts expected{
      {"one", "t/1=7"},
      {"many", "t/0=1 u/0=2"},
      {"bad", "/bad/partition_0 is not JSON with a topic, a partition and an offset"}};
  EXPECT_EQ(Groups(kStormLayout, nodes), expected);
}

TEST(Storm, DamagedNodeGivesAProblemOrAValidCommit) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2000; ++round) {
    std::string json = R"({"topic":"orders","partition":12,"offset":3456})";
    json[random() % json.size()] = static_cast<char>(random());
    for (const Group& group :
         GroupsIn(Tree(kStormLayout, {{"id/partition_12", json}}), kStormLayout)) {
      if (!group.position) continue;
      const auto& [topic, commits, share_topic_id] = group.position->commits.at(0);
      EXPECT_TRUE(topic.View().size() == 6 && commits[0].partition >= 0 &&
                  commits[0].offset >= Offset{0})
          << json;
    }
  }
}

}  // namespace
}  // namespace lagwatch::outside

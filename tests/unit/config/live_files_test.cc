#include "config/live_files.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <format>
#include <fstream>

#include "config/error.h"
#include "config/load.h"

namespace lagwatch::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

std::string RuleFor(std::string_view match) {
  return std::format("[[group]]\nmatch = '{}'\n", match);
}

std::string ClusterNamed(std::string_view name) {
  return std::format("[[cluster]]\nname = '{}'\n", name);
}

// lagwatch --config=main.toml --config=teams
class LiveFilesTest : public ::testing::Test {
 protected:
  LiveFilesTest() {
    std::filesystem::create_directories(root / "teams");
    Write("main.toml", "kafka.server = 'k:1'\nkafka.labels.env = 'prod'\n" + RuleFor("main"));
  }
  ~LiveFilesTest() override { std::filesystem::remove_all(root); }

  void Write(const std::string& name, const std::string& text) const {
    std::ofstream(root / name) << text;
  }
  void Remove(const std::string& name) const { std::filesystem::remove_all(root / name); }

  // The names of the files that are refused.
  std::vector<std::string> Reload() {
    files.Reread();
    std::vector<std::string> names;
    for (const auto& refusal : files.ApplyChanges())
      names.push_back(std::filesystem::path(refusal.path).filename());
    return names;
  }

  [[nodiscard]] std::vector<std::string> Rules() const {
    std::vector<std::string> matches;
    for (const GroupRule& rule : in_force.clusters.at(0).group_rules)
      matches.push_back(rule.match.Expression());
    return matches;
  }

  const std::filesystem::path root =
      std::filesystem::temp_directory_path() / std::format("lagwatch-live-{}", getpid());
  const std::vector<std::string> paths{root / "main.toml", root / "teams"};
  Configuration in_force;
  LiveFiles files{paths, [this](const auto& parsed) { in_force = Merge({}, {}, parsed); }};
};

TEST_F(LiveFilesTest, FilesAddUpInOrderAndALaterOptionWins) {
  Write("teams/b.toml", "poll.interval = '2s'\n" + RuleFor("b"));
  Write("teams/a.toml", "poll.interval = '1s'\nkafka.labels.dc = 'x'\n" + RuleFor("a"));
  Write("teams/.hidden.toml", "broken");
  Write("teams/a.toml~", "broken");
  std::filesystem::create_directory(root / "teams/deeper.toml");
  ASSERT_EQ(mkfifo((root / "teams/pipe.toml").c_str(), 0600), 0);
  in_force = Load({{.option = FindOption("config"), .values = paths}}, {});
  EXPECT_THAT(Rules(), ElementsAre("main", "a", "b"));
  EXPECT_EQ(in_force.clusters.at(0).poll.interval, std::chrono::seconds(2));
  EXPECT_EQ(in_force.clusters.at(0).metrics.labels.size(), 2);
  EXPECT_EQ(ConfigPaths({}, {{"LAGWATCH_CONFIG", paths[0] + "," + paths[1]}}), paths);
}

TEST_F(LiveFilesTest, ChangeCountsOnceItHasStayedForOneLook) {
  using enum LiveFiles::State;
  files.Start();
  EXPECT_EQ(files.Reread(), kSame);
  Write("teams/a.toml", "[[gro");
  EXPECT_EQ(files.Reread(), kChanging);
  Write("teams/a.toml", RuleFor("a"));
  EXPECT_EQ(files.Reread(), kChanging);
  EXPECT_EQ(files.Reread(), kChanged);
  EXPECT_THAT(files.ApplyChanges(), IsEmpty());
  EXPECT_EQ(files.Reread(), kSame);
}

TEST_F(LiveFilesTest, BrokenFilesKeepTheirLastVersionsAndNoOtherChangeOut) {
  for (const char* name : {"a", "b", "c", "d", "e"})
    Write(std::format("teams/{}.toml", name), RuleFor(name));
  files.Start();
  Write("teams/a.toml", RuleFor("("));
  // These two are valid alone, and clash with main.toml.
  Write("teams/b.toml", RuleFor("b2") + "labels.env = 'x'");
  Write("teams/c.toml", RuleFor("c2") + "labels.env = 'x'");
  Write("teams/d.toml", RuleFor("d2"));
  Remove("teams/e.toml");
  EXPECT_THAT(Reload(), ElementsAre("a.toml", "b.toml", "c.toml"));
  EXPECT_THAT(Rules(), ElementsAre("main", "a", "b", "c", "d2"));

  Write("teams/a.toml", RuleFor("a2"));
  Write("main.toml", "kafka.server = 'k:1'");
  EXPECT_THAT(Reload(), IsEmpty());
  EXPECT_THAT(Rules(), ElementsAre("a2", "b2", "c2", "d2"));
}

TEST_F(LiveFilesTest, ClusterMovesBetweenFilesBesideABrokenOne) {
  Write("teams/b.toml", ClusterNamed("eu"));
  files.Start();
  Write("teams/a.toml", ClusterNamed("eu") + RuleFor("a"));
  Write("teams/b.toml", "");
  Write("teams/c.toml", RuleFor("c") + "labels.env = 'x'");
  EXPECT_THAT(Reload(), ElementsAre("c.toml"));
  EXPECT_THAT(Rules(), ElementsAre("main", "a"));
  EXPECT_EQ(in_force.clusters.size(), 1);
}

TEST_F(LiveFilesTest, FileThatBreaksAsItIsRenamedStaysInForce) {
  Write("teams/old.toml", RuleFor("old"));
  files.Start();
  Remove("teams/old.toml");
  for (const std::string& broken : {RuleFor("("), RuleFor("new") + "labels.env = 'x'"}) {
    Write("teams/new.toml", broken);
    EXPECT_THAT(Reload(), ElementsAre("new.toml"));
    EXPECT_THAT(Rules(), ElementsAre("main", "old"));
  }
  Write("teams/new.toml", RuleFor("new"));
  EXPECT_THAT(Reload(), IsEmpty());
  EXPECT_THAT(Rules(), ElementsAre("main", "new"));
}

TEST_F(LiveFilesTest, NamedFileOrFolderThatVanishesStaysInForce) {
  Write("teams/a.toml", RuleFor("a"));
  files.Start();
  Remove("main.toml");
  Remove("teams");
  EXPECT_THAT(Reload(), ElementsAre("main.toml", "teams"));
  EXPECT_THAT(Rules(), ElementsAre("main", "a"));
}

TEST_F(LiveFilesTest, StartLeavesOutOnlyAFileOfRules) {
  Write("teams/a.toml", "# Ours.\n" + RuleFor("(") + "[group.labels]\nteam = oops");
  Write("teams/b.toml", RuleFor("b"));
  Write("teams/c.toml", "[group]\nmatch = 'c'");
  Write("teams/d.toml", "match = 'd'\n[[groups]]");
  EXPECT_EQ(files.Start().size(), 3);
  EXPECT_THAT(Rules(), ElementsAre("main", "b"));

  for (const std::string& text :
       {"web.basic-auth-file = oops\n" + RuleFor("a"), RuleFor("a") + "[web]\nbasic-auth-file"}) {
    Write("teams/a.toml", text);
    EXPECT_THAT([&] { files.Start(); }, ThrowsMessage<Error>(HasSubstr("a.toml:")));
  }
}

TEST_F(LiveFilesTest, FolderOverTheLimitIsNamed) {
  for (std::size_t i = 0; i <= kMaxFolderFiles; ++i) Write(std::format("teams/{}.toml", i), "");
  EXPECT_THAT([&] { files.Start(); }, ThrowsMessage<Error>(HasSubstr("more than 1000 TOML files")));
}

TEST_F(LiveFilesTest, PipeIsReadOnce) {
  ASSERT_EQ(mkfifo((root / "pipe").c_str(), 0600), 0);
  const FileTexts first{{{.path = root / "pipe"}, "text"}};
  EXPECT_EQ(ReadConfigFiles({root / "pipe"}, first), first);
}

TEST_F(LiveFilesTest, ReferenceToACaptureThatMatchLacksGetsAWarning) {
  Write("teams/a.toml", RuleFor("^pay-") + "labels.team = '$1'");
  files.Start();
  EXPECT_THAT(in_force.warnings,
              ElementsAre(HasSubstr("a.toml:1: [[group]]: match has no capture")));
}

}  // namespace
}  // namespace lagwatch::config

#include "outside/source.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "model/outside.h"
#include "model/text.h"
#include "outside/spark.h"
#include "outside/zookeeper_client.h"
#include "outside/zookeeper_layouts.h"

namespace lagwatch::outside {
namespace {

Source Spark(const std::string& group, const std::string& directory) {
  return {.protocol = kSparkProtocol,
          .place = directory,
          .qualifier = absl::StrCat(kSparkProtocol, "/"),
          .group = group,
          .read = [group, directory](const Request&) {
            return ReadSparkCheckpoint(directory).transform([&](Position position) {
              return std::vector<Group>{{group, std::move(position)}};
            });
          }};
}

Source ZooKeeper(const Layout& layout, const config::ZooKeeperPath& root, std::string qualifier) {
  return {.protocol = layout.protocol,
          .place = absl::StrJoin(root.servers, ",") + root.path,
          .qualifier = std::move(qualifier),
          .read = [&layout, path = root.path,
                   walk = ZooKeeperWalker(root.servers)](const Request& request) {
            const auto choose = [&](RelativePath relative_path) {
              const bool wanted =
                  relative_path.size() > 1 || request.wants(ValidText(relative_path.front()));
              return wanted ? layout.choose(relative_path) : Step::kSkip;
            };
            return walk(path, choose, request.timeout).transform([&](const Node& tree) {
              return GroupsIn(tree, layout);
            });
          }};
}

}  // namespace

Problem Problem::NoAnswer(Duration timeout) {
  return {Kind::kNoAnswer,
          absl::StrCat("no answer within ", ReadableDuration(timeout),
                       "; check that it can be reached from here, or raise --poll.timeout")};
}

std::string_view Problem::Name() const {
  static constexpr std::array<std::string_view, 4> kNames{"NO_ANSWER", "UNREADABLE", "MALFORMED",
                                                          "NOT_STARTED"};
  return kNames[std::to_underlying(kind)];
}

std::vector<Source> Sources(const config::Outside& settings) {
  std::vector<Source> sources;
  sources.reserve(settings.spark_checkpoints.size());
  for (const auto& [group, directory] : settings.spark_checkpoints) {
    sources.push_back(Spark(group, directory));
  }
  const auto& [servers, chroot] = settings.zookeeper;
  if (settings.zookeeper_consumers) {
    sources.push_back(ZooKeeper(kConsumersLayout, {servers, chroot + "/consumers"},
                                absl::StrCat(kZooKeeperProtocol, "/")));
  }
  std::vector<config::ZooKeeperPath> roots;
  for (const config::ZooKeeperPath& given : settings.storm_roots) {
    const auto root =
        given.servers.empty() ? config::ZooKeeperPath{servers, chroot + given.path} : given;
    if (std::ranges::contains(roots, root)) continue;
    roots.push_back(root);
    sources.push_back(ZooKeeper(kStormLayout, root, absl::StrCat(kStormProtocol, given.path, "/")));
  }
  return sources;
}

std::expected<void, std::string> CheckSupported(const config::Outside& settings) {
  if (HaveZooKeeper() || (!settings.zookeeper_consumers && settings.storm_roots.empty())) return {};
  return std::unexpected(
      absl::StrCat(settings.zookeeper_consumers ? "--use.consumelag.zookeeper" : "--storm.root",
                   ": this build has no ZooKeeper client; build with `make ZOOKEEPER=ON`"));
}

}  // namespace lagwatch::outside

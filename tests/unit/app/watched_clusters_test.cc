#include "app/serve/watched_clusters.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "../no_threads.h"
#include "log/log.h"

namespace lagwatch::app {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// One cluster, at a port that this test holds and that refuses connections.
class WatchedClustersWithoutThreads : public testing::Test {
 protected:
  WatchedClustersWithoutThreads() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(socket_, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
    clusters[0].name = "eu";
    clusters[0].connection.servers = {"127.0.0.1:" + std::to_string(ntohs(address.sin_port))};
    clusters[0].poll = {.interval = 1h, .stale_after = 6h, .timeout = 100ms};
  }
  ~WatchedClustersWithoutThreads() override { close(socket_); }

  // Returns what was logged.
  std::string MatchWithoutThreads(const std::vector<config::Cluster>& wanted) {
    testing::internal::CaptureStderr();
    {
      const NoThreads no_threads;
      watched.Reconcile(wanted);
    }
    log::Flush();
    return testing::internal::GetCapturedStderr();
  }

  template <typename Condition>
  bool Eventually(Condition condition) {
    const Instant deadline = SteadyNow() + 60s;
    while (!condition() && SteadyNow() < deadline) {
      watched.StartWaiting();
      std::this_thread::yield();
    }
    return condition();
  }

  std::vector<config::Cluster> clusters{1};
  Publication publication;
  WatchedClusters watched{publication};

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

TEST_F(WatchedClustersWithoutThreads, StartsAndStopsAWatchOnceThereIsOne) {
  EXPECT_THAT(MatchWithoutThreads(clusters), HasSubstr("cannot start a thread to watch"));
  EXPECT_THAT(publication.Views(), SizeIs(1));
  EXPECT_FALSE(publication.Ready());
  ASSERT_TRUE(Eventually([&] { return publication.Ready(); }));

  EXPECT_THAT(MatchWithoutThreads({}), HasSubstr("cannot start a thread to stop"));
  EXPECT_TRUE(Eventually([&] { return publication.Views().empty(); }));
}

TEST_F(WatchedClustersWithoutThreads, ForgetsAClusterThatNeverGotOne) {
  MatchWithoutThreads(clusters);
  watched.Reconcile({});
  EXPECT_THAT(publication.Views(), IsEmpty());
}

}  // namespace
}  // namespace lagwatch::app

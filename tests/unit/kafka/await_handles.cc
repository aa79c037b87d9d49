// librdkafka's handles are destroyed in the background. They must be gone before the libraries that
// they use are shut down at exit.
#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>

namespace lagwatch::kafka {
namespace {

class AwaitHandles : public ::testing::Environment {
 public:
  void TearDown() override { EXPECT_EQ(rd_kafka_wait_destroyed(60'000), 0); }
};

// NOLINTNEXTLINE(cert-err58-cpp,bugprone-throwing-static-initialization)
const auto* const kRegistered = ::testing::AddGlobalTestEnvironment(new AwaitHandles);

}  // namespace
}  // namespace lagwatch::kafka

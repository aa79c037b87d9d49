#include "kafka/net/network.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <map>
#include <system_error>
#include <thread>
#include <utility>

#include "kafka/net/broker_socket.h"
#include "kafka/records/log_follower.h"
#include "kafka/records/next_record_finder.h"
#include "log/log.h"

namespace lagwatch::kafka {
namespace {

class NetworkSession final : public Session {
 public:
  NetworkSession(std::shared_ptr<asio::io_context> io, ConnectionSettings settings)
      : io_(std::move(io)),
        settings_(std::make_shared<const ConnectionSettings>(std::move(settings))) {}

  std::unique_ptr<Connection> Connect(const config::Address& address, bool is_bootstrap) override {
    // Bounded, since brokers come and go under new names. Forgetting one costs a failed attempt at
    // most.
    constexpr std::size_t kMostAddresses = 10'000;
    if (next_endpoints_.size() > kMostAddresses) next_endpoints_.clear();
    std::shared_ptr<std::size_t>& next = next_endpoints_[address.Text()];
    if (!next) next = std::make_shared<std::size_t>(0);
    return OpenConnection(io_, settings_, {address, is_bootstrap, next});
  }

  Opened<LogFollower> FollowLog(const std::string& servers, Duration timeout,
                                Duration delay) override {
    return OpenLogFollower({settings_->login, servers, timeout}, delay);
  }

  Opened<NextRecordFinder> FindRecords(const std::string& servers, Duration timeout) override {
    return OpenNextRecordFinder({settings_->login, servers, timeout});
  }

 private:
  std::shared_ptr<asio::io_context> io_;
  std::shared_ptr<const ConnectionSettings> settings_;
  std::map<std::string, std::shared_ptr<std::size_t>> next_endpoints_;  // By address.
};

class Network final : public Environment {
 public:
  [[nodiscard]] Moment Now() const override { return lagwatch::Now(); }

  void Wait(Instant deadline) override {
    io_->run_one_until(deadline);
    io_->poll();
  }

  void Sleep(Instant deadline) override { std::this_thread::sleep_until(deadline); }

  void Wake() override {
    asio::post(*io_, [] {});
  }

  Session::Opened<Session> StartSession(const std::string& cluster,
                                        const Credentials& credentials) override {
    for (const std::string& warning : credentials.Warnings())
      log::Warn("check the security settings", {{"cluster", cluster}, {"cause", warning}});
    try {
      auto settings = ConnectionSettings::Make(LoginKeeper::Start(cluster, credentials));
      if (!settings) return std::unexpected(settings.error());
      return std::make_unique<NetworkSession>(io_, std::move(*settings));
    } catch (const std::system_error& error) {
      return std::unexpected(std::string("cannot start a thread: ") + error.what());
    }
  }

 private:
  // Shared with the threads that resolve names and log in, which can outlive this.
  std::shared_ptr<asio::io_context> io_ = std::make_shared<asio::io_context>();
  asio::executor_work_guard<asio::io_context::executor_type> never_idle_{io_->get_executor()};
  // Makes Asio open its own descriptors now, where a shortage of them can be tried again.
  asio::steady_timer unused_timer_{*io_};
};

}  // namespace

std::unique_ptr<Environment> MakeNetwork() { return std::make_unique<Network>(); }

}  // namespace lagwatch::kafka

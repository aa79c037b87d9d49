#include "kafka/client.h"

#include <re2/re2.h>
#include <syslog.h>

#include <array>

#include "log/log.h"
#include "model/text.h"

namespace lagwatch::kafka {
namespace {

constexpr std::size_t kMaxComplaints = 1000;

std::expected<void, std::string> Set(rd_kafka_conf_t* conf, const Properties& properties) {
  std::array<char, 512> error{};
  for (const auto& [key, value] : properties) {
    if (rd_kafka_conf_set(conf, key.c_str(), value.c_str(), error.data(), error.size()) !=
        RD_KAFKA_CONF_OK) {
      return std::unexpected(error.data());
    }
  }
  return {};
}

}  // namespace

std::expected<std::unique_ptr<Client>, std::string> Client::Open(const std::string& cluster,
                                                                 const Credentials& credentials,
                                                                 const Properties& tuning) {
  std::unique_ptr<Client> client(new Client(cluster, credentials));
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  const Properties defaults{{"client.id", "lagwatch"}, {"socket.keepalive.enable", "true"}};
  const Properties read_only{{"allow.auto.create.topics", "false"},
                             {"enable.auto.commit", "false"},
                             {"enable.auto.offset.store", "false"},
                             {"enable.metrics.push", "false"}};
  const auto configured = Set(conf.get(), defaults)
                              .and_then([&] { return Set(conf.get(), tuning); })
                              .and_then([&] { return client->credentials_.Install(conf.get()); })
                              .and_then([&] { return Set(conf.get(), read_only); });
  if (!configured) return std::unexpected(configured.error());
  rd_kafka_conf_set_opaque(conf.get(), client.get());
  rd_kafka_conf_set_log_cb(conf.get(), OnLog);

  std::array<char, 512> error{};
  client->handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), error.data(), error.size()));
  if (!client->handle_) return std::unexpected(error.data());
  std::ignore = conf.release();

  // A handle with a group id looks up its own coordinator, which makes a new cluster create
  // __consumer_offsets. Closing the consumer before it knows any broker prevents that, and the
  // admin calls still work.
  if (tuning.contains("group.id")) rd_kafka_consumer_close(client->Handle());
  rd_kafka_brokers_add(client->Handle(), credentials.Servers().c_str());
  return client;
}

std::string Client::Complaint(std::string_view address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = complaints_.find(address);
  return found == complaints_.end() ? "" : found->second;
}

// The library logs many lines a second about a dead broker. They are kept as the cause that the
// poller adds to its own report, without the timings that would make each one different.
void Client::OnLog(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  log::Debug("client library",
             {{"cluster", client.cluster_}, {"facility", facility}, {"text", text}});
  if (level > LOG_INFO || std::string_view(facility) != "FAIL") return;

  static const RE2 failure(
      R"((?s)(?:\[thrd:.*?\]: )?(?:\w+://)?(\S+)/(?:\d+|bootstrap): (.*?)(?: \((?:after \d+ms|average rtt).*)?)");
  std::string address;
  std::string cause;
  if (!RE2::FullMatch(ValidText(text), failure, &address, &cause)) return;
  const std::scoped_lock lock(client.mutex_);
  if (client.complaints_.size() >= kMaxComplaints) client.complaints_.clear();
  client.complaints_[""] = cause;
  client.complaints_[address] = std::move(cause);
}

}  // namespace lagwatch::kafka

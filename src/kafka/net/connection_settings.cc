#include "kafka/net/connection_settings.h"

#include <utility>

#include "kafka/protocol/wire.h"

namespace lagwatch::kafka {

std::expected<ConnectionSettings, std::string> ConnectionSettings::Make(
    std::shared_ptr<LoginKeeper> login) {
  const Credentials& given = login->GetCredentials();
  ConnectionSettings settings{
      .login = std::move(login),
      .client_id = given.Property("client.id").substr(0, kMaxStringBytes),
      .max_answer_bytes = std::stoul(given.Property("receive.message.max.bytes")),
      .canonical_bootstrap_names = given.Property("client.dns.lookup").contains("canonical"),
      .keep_alive = given.Property("socket.keepalive.enable") == "true",
      .no_delay = given.Property("socket.nagle.disable") == "true",
      .send_buffer_bytes = std::stoi(given.Property("socket.send.buffer.bytes")),
      .receive_buffer_bytes = std::stoi(given.Property("socket.receive.buffer.bytes"))};
  const std::string family = given.Property("broker.address.family");
  if (family == "v4") settings.family = Family::kV4;
  if (family == "v6") settings.family = Family::kV6;
  if (given.UsesTls()) {
    auto tls = TlsContext::Make(given);
    if (!tls) return std::unexpected(tls.error());
    settings.tls = std::move(*tls);
  }
  return settings;
}

}  // namespace lagwatch::kafka

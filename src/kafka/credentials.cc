#include "kafka/credentials.h"

#include <absl/strings/str_join.h>
#include <librdkafka/rdkafka.h>

#include <array>

namespace lagwatch::kafka {

std::expected<Credentials, std::string> Credentials::Read(const config::Connection& connection) {
  Credentials credentials;
  credentials.servers_ = absl::StrJoin(connection.servers, ",");
  for (const auto& [key, secret] : connection.properties)
    credentials.properties_[key] = secret.value;
  return credentials;
}

std::expected<void, std::string> Credentials::Install(rd_kafka_conf_t* conf) const {
  std::array<char, 512> error{};
  for (const auto& [key, value] : properties_) {
    if (rd_kafka_conf_set(conf, key.c_str(), value.c_str(), error.data(), error.size()) !=
        RD_KAFKA_CONF_OK) {
      return std::unexpected("the client library refuses the property " + key);
    }
  }
  return {};
}

}  // namespace lagwatch::kafka

#include "kafka/login/credentials.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "config/values.h"
#include "kafka/login/flags.h"
#include "kafka/login/library_properties.h"
#include "kafka/login/properties_file.h"

namespace lagwatch::kafka {
namespace {

std::vector<config::Address> TakeServers(ClientSettings& settings) {
  const Setting given = settings.Take("bootstrap.servers").value_or(Setting{});
  // Java accepts a listener's name before an address, and makes nothing of it.
  static const RE2 listener_name(R"(\w+://)");
  std::vector<config::Address> servers;
  for (std::string_view each :
       absl::StrSplit(given.value, absl::ByAnyChar(", \t"), absl::SkipEmpty())) {
    RE2::Consume(&each, listener_name);
    const auto address = config::SplitAddress(each);
    if (!address || address->host.empty() || address->port == 0) {
      throw BadSetting(given, "write each broker as HOST:PORT, with commas between them");
    }
    servers.push_back(*address);
  }
  if (servers.empty()) {
    throw BadSetting(
        "no broker is named: set --kafka.server=HOST:PORT, or bootstrap.servers in "
        "--kafka.properties-file");
  }
  return servers;
}

struct Protocol {
  bool tls = false;
  bool sasl = false;
};

// The two switches add to what security.protocol says, and never take away.
Protocol TakeProtocol(const config::Connection& connection, ClientSettings& settings) {
  const std::string stated = absl::AsciiStrToLower(settings.TakeValue("security.protocol"));
  const Protocol protocol{.tls = connection.tls.enabled || stated.ends_with("ssl"),
                          .sasl = connection.sasl.enabled || stated.starts_with("sasl")};
  settings.library["security.protocol"] =
      std::string(protocol.sasl ? "sasl_" : "") + (protocol.tls ? "ssl" : "plaintext");
  return protocol;
}

// A properties file that has keys for TLS or SASL, with nothing to switch either on, would
// otherwise connect in the clear.
void RequireProtocolForFile(const config::Connection& connection, const ClientSettings& settings,
                            bool file_has_security_keys) {
  if (file_has_security_keys && !connection.tls.enabled && !connection.sasl.enabled &&
      settings.Find("security.protocol") == nullptr) {
    throw BadSetting(connection.properties_file +
                     " has TLS or SASL settings but no security.protocol; set it to SSL, SASL_SSL "
                     "or SASL_PLAINTEXT");
  }
}

// kafka_exporter ignores its login flags while SASL is off, and launchers rely on that. Those that
// name a file are lagwatch's own.
void DropIdleLogin(ClientSettings& settings) {
  const std::string reason = "SASL is off; add --sasl.enabled, or remove this";
  for (const auto& [name, setting] : settings.TakeAll("sasl.")) {
    if (setting.origin.starts_with("--sasl.") && !setting.origin.ends_with("-file")) {
      settings.warnings.push_back(setting.origin + " has no effect: " + reason);
    } else if (!setting.may_go_unused) {
      throw BadSetting(setting, reason);
    }
  }
  settings.RefuseRest("enable.sasl.", reason);
}

ClientSettings Gather(const config::Connection& connection) {
  ClientSettings settings;
  settings.Set("client.id", {"lagwatch"});
  settings.Set("socket.keepalive.enable", {"true"});
  settings.Set("socket.nagle.disable", {"true"});
  if (connection.debug) settings.Set("debug", {"broker,security,metadata"});
  if (!connection.properties_file.empty()) AddPropertiesFile(connection.properties_file, settings);
  const bool file_has_security_keys = settings.HasPrefix("ssl.") || settings.HasPrefix("sasl.");
  for (const auto& [key, secret] : connection.properties) {
    AddLibraryProperty(key, {secret.value, "--kafka.property " + key}, settings);
  }
  RequireProtocolForFile(connection, settings, file_has_security_keys);
  AddFlags(connection, settings);
  return settings;
}

}  // namespace

Credentials::Credentials(const config::Connection& connection) {
  ClientSettings settings = Gather(connection);
  servers_ = TakeServers(settings);
  const Protocol protocol = TakeProtocol(connection, settings);
  if (protocol.tls) tls_ = TakeTls(settings);
  if (protocol.sasl) login_ = TakeSasl(settings, JoinAddresses(servers_));
  for (const char* prefix : {"ssl.", "enable.ssl."}) {
    settings.RefuseRest(prefix, "TLS is off; add --tls.enabled, or remove this");
  }
  DropIdleLogin(settings);
  settings.RefuseRest("https.", "only a token server is reached by HTTPS; remove this");
  settings.PassOn("");
  properties_ = std::move(settings.library);
  warnings_ = std::move(settings.warnings);
}

std::expected<Credentials, std::string> Credentials::Read(const config::Connection& connection) {
  try {
    return Credentials(connection);
  } catch (const BadSetting& bad) {
    return std::unexpected(bad.what());
  }
}

std::expected<void, std::string> Credentials::Install(rd_kafka_conf_s* conf) const {
  return SetProperties(conf, properties_);
}

std::string Credentials::Property(const char* name) const {
  return EffectiveValue(properties_, name);
}

std::string JoinAddresses(const std::vector<config::Address>& addresses) {
  return absl::StrJoin(addresses, ",", [](std::string* text, const config::Address& address) {
    text->append(address.Text());
  });
}

}  // namespace lagwatch::kafka

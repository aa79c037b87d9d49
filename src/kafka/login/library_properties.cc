#include "kafka/login/library_properties.h"

#include <absl/strings/strip.h>
#include <librdkafka/rdkafka.h>
#include <re2/re2.h>

#include <array>
#include <utility>

#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

constexpr std::string_view kWrites = "lagwatch only reads: it joins no group and writes nothing";
constexpr std::string_view kMisreads = "it would change what lagwatch reads";
constexpr std::string_view kHidesCauses = "lagwatch needs the library's log to explain failures";

constexpr std::string_view kTimes = "--poll.timeout sets how long lagwatch waits for a broker";

// Beginnings of names, each with the reason.
constexpr auto kRefused = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"group.", kWrites},
    {"allow.auto.create.topics", kWrites},
    {"enable.auto.", kWrites},
    {"auto.commit.", kWrites},
    {"offset.store.", kWrites},
    {"transactional.id", kWrites},
    {"enable.metrics.push", kWrites},
    {"plugin.library.paths", kWrites},
    {"isolation.level", kMisreads},
    {"auto.offset.reset", kMisreads},
    {"enable.partition.eof", kMisreads},
    {"blacklist", kMisreads},
    {"api.version.request.timeout.ms", kTimes},
    {"socket.timeout.ms", kTimes},
    {"socket.connection.setup.timeout.ms", kTimes},
    {"api.version.request", kMisreads},
    {"enabled_events", kMisreads},
    {"internal.", kMisreads},
    {"test.", kMisreads},
    {"ut_", kMisreads},
    {"log.", kHidesCauses},
    {"log_", kHidesCauses},
    {"sasl.kerberos.kinit.cmd", "lagwatch gets its tickets itself and runs no command"},
    {"sasl.kerberos.min.time.before.relogin", "lagwatch renews its tickets itself"},
});

rd_kafka_conf_res_t SetProperty(rd_kafka_conf_t* conf, const std::string& key,
                                const std::string& value) {
  std::array<char, 512> unused{};  // The library's message quotes the value.
  return rd_kafka_conf_set(conf, key.c_str(), value.c_str(), unused.data(), unused.size());
}

bool IsInForceAnyway(std::string_view key, const Setting& setting) {
  const auto forced = ReadOnlyProperties().find(std::string(key));
  return forced != ReadOnlyProperties().end() && forced->second == setting.value;
}

// A property is accepted only if every kind of connection that it could matter to honours it.
bool IsHonoured(std::string_view key) {
  // The settings for TLS and SASL that go unused are refused later, with better reasons.
  static const RE2 on_both_kinds(
      R"(bootstrap\.servers|metadata\.broker\.list|client\.id|client\.dns\.lookup|debug|)"
      R"(broker\.address\.family|receive\.message\.max\.bytes|security\.protocol|)"
      R"(socket\.(keepalive\.enable|nagle\.disable|(send|receive)\.buffer\.bytes)|)"
      R"((enable\.)?(ssl|sasl|https)\..*)");
  static const RE2 on_librdkafka_alone(R"(ssl\.engine\..*|ssl\.ca\.certificate\.stores)");
  // Only librdkafka's connections fetch records.
  static const RE2 about_fetching(
      R"(fetch\..*|queued\..*|max\.partition\.fetch\.bytes|check\.crcs|client\.rack)");
  return RE2::FullMatch(key, about_fetching) ||
         (RE2::FullMatch(key, on_both_kinds) && !RE2::FullMatch(key, on_librdkafka_alone));
}

void RefuseIfHarmful(std::string_view key, const Setting& setting) {
  // The library takes a topic property with or without this prefix.
  const std::string_view name = absl::StripPrefix(key, "topic.");
  for (const auto& [prefix, reason] : kRefused) {
    if (name.starts_with(prefix)) throw BadSetting(setting, std::string(reason) + "; remove it");
  }
}

std::string FixForValue(std::string_view key) {
  if (key == "security.protocol")
    return "use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, without quotes";
  if (key == "sasl.jaas.config" || key == "ssl.truststore.location") {
    return "this is a setting of Java's; give it in --kafka.properties-file";
  }
  return "librdkafka refuses the value; its CONFIGURATION.md lists those that it takes";
}

}  // namespace

const Properties& ReadOnlyProperties() {
  static const Properties properties{{"allow.auto.create.topics", "false"},
                                     {"enable.auto.commit", "false"},
                                     {"enable.auto.offset.store", "false"},
                                     {"enable.metrics.push", "false"}};
  return properties;
}

std::expected<void, std::string> SetProperties(rd_kafka_conf_t* conf,
                                               const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if (SetProperty(conf, key, value) != RD_KAFKA_CONF_OK) {
      return std::unexpected("librdkafka refuses the property " + key);
    }
  }
  return {};
}

std::string EffectiveValue(const Properties& properties, const char* name) {
  const Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  if (const auto given = properties.find(name); given != properties.end())
    SetProperty(conf.get(), given->first, given->second);
  std::size_t size = 0;  // With the final zero.
  if (rd_kafka_conf_get(conf.get(), name, nullptr, &size) != RD_KAFKA_CONF_OK) return "";
  std::string value(size, '\0');
  rd_kafka_conf_get(conf.get(), name, value.data(), &size);
  return value.substr(0, value.find('\0'));
}

bool IsLibraryProperty(const std::string& key) {
  const Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  return SetProperty(conf.get(), key, "0") != RD_KAFKA_CONF_UNKNOWN;
}

std::string TakeOrDefault(ClientSettings& settings, const char* name) {
  Properties given;
  if (const auto setting = settings.Take(name)) given[name] = setting->value;
  return EffectiveValue(given, name);
}

void AddLibraryProperty(std::string_view key, Setting setting, ClientSettings& settings) {
  if (IsInForceAnyway(key, setting)) return;
  RefuseIfHarmful(key, setting);
  const Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  const auto result = SetProperty(conf.get(), std::string(key), setting.value);
  if (result == RD_KAFKA_CONF_UNKNOWN) {
    throw BadSetting(setting, "lagwatch does not know this setting; correct or remove it");
  }
  if (result != RD_KAFKA_CONF_OK) throw BadSetting(setting, FixForValue(key));
  if (!IsHonoured(key)) {
    throw BadSetting(setting,
                     "lagwatch sends its questions on connections of its own, which cannot honour "
                     "this; remove it");
  }

  static const std::map<std::string_view, std::string_view> main_names{
      {"metadata.broker.list", "bootstrap.servers"},
      {"sasl.mechanism", "sasl.mechanisms"},
      {"sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"},
      {"sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"}};
  const auto alias = main_names.find(key);
  settings.Set(alias == main_names.end() ? key : alias->second, std::move(setting));
}

}  // namespace lagwatch::kafka

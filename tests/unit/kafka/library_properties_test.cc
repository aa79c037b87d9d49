// Which of librdkafka's properties --kafka.property takes.
#include "kafka/login/library_properties.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>

#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "kafka/net/network.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Names = std::set<std::string>;

// Every property in the library's own manual, with a value that the library takes.
Properties AllProperties() {
  char* text = nullptr;
  std::size_t size = 0;
  FILE* stream = open_memstream(&text, &size);
  rd_kafka_conf_properties_show(stream);
  EXPECT_EQ(std::fclose(stream), 0);
  const Owned<void, std::free> owner(text);

  Properties all;
  for (const std::string_view line : absl::StrSplit(std::string_view(text, size), '\n')) {
    std::vector<std::string> cells = absl::StrSplit(line, " | ");  // Name, role, range, default.
    if (cells.size() < 4 || line.starts_with("Property")) continue;
    for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
    all[cells[0]] = cells[3].empty() ? "all" : cells[3];
  }
  for (const auto& [name, forced] : ReadOnlyProperties()) all[name] = "true";
  return all;
}

// Each is read by ConnectionSettings::Make, or by Credentials for both kinds.
Names OnBothKinds() {
  return {"bootstrap.servers",
          "metadata.broker.list",
          "client.id",
          "client.dns.lookup",
          "debug",
          "broker.address.family",
          "receive.message.max.bytes",
          "security.protocol",
          "socket.keepalive.enable",
          "socket.nagle.disable",
          "socket.send.buffer.bytes",
          "socket.receive.buffer.bytes"};
}

Names AboutFetching() {
  return {"check.crcs",
          "client.rack",
          "fetch.error.backoff.ms",
          "fetch.max.bytes",
          "fetch.message.max.bytes",
          "fetch.min.bytes",
          "fetch.queue.backoff.ms",
          "fetch.wait.max.ms",
          "max.partition.fetch.bytes",
          "queued.max.messages.kbytes",
          "queued.min.messages"};
}

// Each is read by TakeTls or TlsContext::Make.
Names AboutTls() {
  return {"enable.ssl.certificate.verification",
          "ssl.ca.location",
          "ssl.ca.pem",
          "ssl.certificate.location",
          "ssl.certificate.pem",
          "ssl.cipher.suites",
          "ssl.crl.location",
          "ssl.curves.list",
          "ssl.endpoint.identification.algorithm",
          "ssl.key.location",
          "ssl.key.password",
          "ssl.key.pem",
          "ssl.keystore.location",
          "ssl.keystore.password",
          "ssl.providers",
          "ssl.sigalgs.list"};
}

bool IsAboutLogin(std::string_view name) {
  return name.starts_with("sasl.") || name.starts_with("enable.sasl.") ||
         name.starts_with("https.");
}

config::Connection With(const Properties& properties) {
  config::Connection connection{.servers = {"127.0.0.1:1"}};
  for (const auto& [name, value] : properties) connection.properties[name] = {value};
  return connection;
}

// Why either kind of connection cannot be set up; empty if both can. No broker is named to them.
std::string Fault(const config::Connection& connection) {
  const auto credentials = Credentials::Read(connection);
  if (!credentials) return credentials.error();
  const auto network = MakeNetwork();
  const auto session = network->StartSession("test", *credentials);
  if (!session) return session.error();
  return (*session)->FindRecords("", 1s).error_or("") +
         (*session)->FollowLog("", 1s, 1s).error_or("");
}

// A new release of the library fails here if one of its new properties would get through.
TEST(LibraryPropertiesTest, EachIsKnownToBeHonouredOrIsRefusedByName) {
  const Properties all = AllProperties();
  ASSERT_GT(all.size(), 150);
  Names accepted;
  for (const auto& [name, value] : all) {
    try {
      ClientSettings settings;
      AddLibraryProperty(name, {value, name}, settings);
      if (!IsAboutLogin(name)) accepted.insert(name);
    } catch (const BadSetting& refusal) {
      EXPECT_THAT(refusal.what(), StartsWith(name + ": "));
    }
  }
  Names honoured = OnBothKinds();
  honoured.merge(AboutFetching());
  honoured.merge(AboutTls());
  EXPECT_EQ(accepted, honoured);
}

TEST(LibraryPropertiesTest, SecurityPropertyIsRefusedWhereItsProtocolIsOff) {
  for (const auto& [name, value] : AllProperties()) {
    if (!IsAboutLogin(name) && !AboutTls().contains(name)) continue;
    EXPECT_THAT(Fault(With({{name, value}})), StartsWith("--kafka.property " + name + ": "));
  }
}

// So a login property is either taken by the login that both kinds share, or refused.
TEST(LibraryPropertiesTest, LoginPropertyNeverReachesLibrdkafkaAlone) {
  const Names shared{"sasl.mechanism", "sasl.mechanisms", "sasl.username", "sasl.password",
                     "sasl.kerberos.service.name"};
  const std::vector<Properties> logins{
      {{"sasl.mechanisms", "PLAIN"}, {"sasl.username", "a"}, {"sasl.password", "b"}},
      {{"sasl.mechanisms", "GSSAPI"}},
      {{"sasl.mechanisms", "OAUTHBEARER"},
       {"sasl.oauthbearer.token.endpoint.url", "http://127.0.0.1:1"},
       {"sasl.oauthbearer.client.id", "a"},
       {"sasl.oauthbearer.client.secret", "b"}}};
  for (Properties login : logins) {
    login["security.protocol"] = "sasl_plaintext";
    const Credentials plain = Credentials::Read(With(login)).value();
    for (const auto& [name, value] : AllProperties()) {
      if (!IsAboutLogin(name) || shared.contains(name)) continue;
      Properties given = login;
      given.emplace(name, value);
      if (const auto read = Credentials::Read(With(given))) {
        EXPECT_EQ(read->Property(name.c_str()), plain.Property(name.c_str())) << name;
      } else {
        // Half of an assertion's settings are refused with the name of what is missing.
        const bool partial = name.starts_with("sasl.oauthbearer.assertion.");
        EXPECT_THAT(read.error(), HasSubstr(partial ? "sasl.oauthbearer.assertion." : name));
      }
    }
  }
}

TEST(LibraryPropertiesTest, TlsValueThatOpenSslRefusesIsNamed) {
  for (const std::string name : {"ssl.cipher.suites", "ssl.curves.list", "ssl.sigalgs.list",
                                 "ssl.crl.location", "ssl.providers"}) {
    EXPECT_THAT(Fault(With({{"security.protocol", "ssl"}, {name, "absent"}})), HasSubstr(name));
  }
}

TEST(LibraryPropertiesTest, ProbingForAuthoritiesMeansTheSystemsOnBothKinds) {
  EXPECT_TRUE(
      Credentials::Read(With({{"security.protocol", "ssl"}, {"ssl.ca.location", "probe"}})) ==
      Credentials::Read(With({{"security.protocol", "ssl"}})));
}

TEST(LibraryPropertiesTest, HonouredPropertyLeavesBothKindsUsable) {
  for (const auto& [name, value] : AllProperties()) {
    if (name == "debug" || (!OnBothKinds().contains(name) && !AboutFetching().contains(name)))
      continue;
    EXPECT_EQ(Fault(With({{name, value}})), "") << name;
  }
}

// librdkafka wants it to be above the size of a fetch.
TEST(LibraryPropertiesTest, LimitOnAnswersLeavesRecordsReadableOrIsNamed) {
  const std::string name = "receive.message.max.bytes";
  EXPECT_EQ(Fault(With({{name, "100000"}})), "");
  EXPECT_THAT(Fault(With({{name, "2000"}})), HasSubstr(name));
}

}  // namespace
}  // namespace lagwatch::kafka

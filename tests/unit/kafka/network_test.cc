// Real connections to a loopback socket that plays a broker, well or badly. One thread does both
// sides in turn.
#include "kafka/net/network.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <openssl/x509_vfy.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "kafka/login/tls.h"
#include "kafka/net/hang_ups.h"
#include "kafka/protocol/groups.h"

namespace lagwatch::kafka {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::int32_t kLimit = 2'000'000;

std::string Int32(std::int32_t number) { return Encode(Api{}, 0, number); }

struct Request {
  std::int16_t key = 0;
  std::int16_t version = 0;
  std::int32_t correlation_id = 0;
  std::string client_id;

  [[nodiscard]] std::string Answer(std::string_view body) const {
    return Encode(Api{}, 0, Bytes{Int32(correlation_id).append(body)});
  }
};

// The broker's end of one connection at a time. Nothing blocks.
class Peer {
 public:
  Peer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
        getsockname(listener_, generic, &size) != 0)
      throw std::runtime_error("cannot listen on loopback");
    port_ = ntohs(address.sin_port);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() {
    HangUp();
    close(listener_);
  }

  [[nodiscard]] std::uint16_t Port() const { return port_; }

  // Takes in what has arrived. False once the client has closed.
  bool Receive() {
    if (client_ < 0) client_ = accept(listener_, nullptr, nullptr);
    if (client_ < 0) return true;
    std::array<char, 4096> buffer{};
    const ssize_t size = recv(client_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (size > 0) received.append(buffer.data(), size);
    return size > 0 || (size < 0 && errno == EAGAIN);
  }

  void Write(std::string_view bytes) const {
    ASSERT_EQ(send(client_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  void HangUp() {
    if (client_ >= 0) close(std::exchange(client_, -1));
    received.clear();
  }

  std::string received;

 private:
  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  int client_ = -1;
  std::uint16_t port_ = 0;
};

class NetworkTest : public ::testing::Test {
 protected:
  void Connect(const std::string& host = "127.0.0.1") {
    peer.HangUp();
    settings.properties["receive.message.max.bytes"] = {std::to_string(kLimit)};
    session = network->StartSession("test", Credentials::Read(settings).value()).value();
    connection = session->Connect({host, peer.Port()}, /*is_bootstrap=*/true);
  }

  // In place of `connection`. The library goes on trying in the background.
  std::unique_ptr<NextRecordFinder> ConnectLibrdkafka() {
    connection.reset();
    peer.HangUp();
    auto finder = session->FindRecords(std::format("127.0.0.1:{}", peer.Port()), 60s).value();
    RunUntil([&] {
      finder->TryConnecting(SteadyNow() + 10ms);
      return peer.Receive() && !peer.received.empty();
    });
    return finder;
  }

  void UsePlain() {
    settings.sasl = {.enabled = true,
                     .mechanism = config::Sasl::Mechanism::kPlain,
                     .username = "alice",
                     .password = {"s3cret"}};
  }

  // Only a failing test reaches the limit.
  void RunUntil(const std::function<bool()>& done) const {
    const Instant limit = SteadyNow() + 60s;
    while (!done()) {
      if (SteadyNow() > limit) throw std::runtime_error("waited in vain");
      network->Wait(SteadyNow() + 1ms);
    }
  }

  Request NextRequest() {
    RunUntil([&] { return peer.Receive() && Decode<Bytes>(Api{}, 0, peer.received); });
    const std::string_view frame = Decode<Bytes>(Api{}, 0, peer.received)->data;
    Request request;
    String client_id;
    Reader reader(frame, 0, false);
    reader.Field(request.key);
    reader.Field(request.version);
    reader.Field(request.correlation_id);
    reader.Field(client_id);
    request.client_id = client_id;
    peer.received.erase(0, sizeof(std::int32_t) + frame.size());
    return request;
  }

  // Throws if it is of another kind.
  template <typename Event>
  Event Next() {
    std::optional<Connection::Event> event;
    RunUntil([&] { return (event = connection->NextEvent()).has_value(); });
    return std::get<Event>(event.value());
  }

  void AwaitClose() {
    RunUntil([&] { return !peer.Receive(); });
  }

  // In a version whose header has no tagged fields.
  template <typename Asked>
  void Reply(const Asked::Response& response) {
    const Request request = NextRequest();
    ASSERT_EQ(request.key, Asked::kApi.key);
    peer.Write(request.Answer(Encode(Asked::kApi, request.version, response)));
  }

  void OfferVersions() {
    Reply<ApiVersions>(
        {.apis = {{SaslHandshake::kApi.key, 0, 1}, {SaslAuthenticate::kApi.key, 0, 1}}});
  }

  void BecomeReady() {
    Connect();
    OfferVersions();
    Next<Connection::Ready>();
  }

  Request Ask() {
    connection->Send(ListGroups::kApi, 0, "");
    return NextRequest();
  }

  Peer peer;
  config::Connection settings{.servers = {"127.0.0.1:1"}};
  std::unique_ptr<Environment> network = MakeNetwork();
  std::unique_ptr<Session> session;
  std::unique_ptr<Connection> connection;
};

TEST_F(NetworkTest, AnswersComeInOrderHoweverTheBytesAreDivided) {
  BecomeReady();
  const std::string first = Ask().Answer("first");
  const std::string second = Ask().Answer("second");
  for (const char byte : first.substr(0, first.size() - 1)) {
    const auto before = connection->Progress();
    peer.Write({&byte, 1});
    RunUntil([&] { return connection->Progress() > before; });
    EXPECT_FALSE(connection->NextEvent());
  }
  peer.Write(first.back() + second);
  EXPECT_EQ(Next<Connection::Answer>().body, "first");
  EXPECT_EQ(Next<Connection::Answer>().body, "second");
}

TEST_F(NetworkTest, BothKindsSendTheClientId) {
  BecomeReady();
  EXPECT_EQ(Ask().client_id, "lagwatch");
  settings.properties["client.id"] = {"billing-lag"};
  BecomeReady();
  EXPECT_EQ(Ask().client_id, "billing-lag");
  const auto finder = ConnectLibrdkafka();
  EXPECT_EQ(NextRequest().client_id, "billing-lag");
}

TEST_F(NetworkTest, BothKindsOfferOnlyTheChosenCiphers) {
  settings.tls.enabled = true;
  settings.properties["ssl.cipher.suites"] = {"ECDHE-RSA-AES128-GCM-SHA256"};
  // Those of TLS 1.3 come first, and the property has no say in them.
  const auto offered = [&] {
    constexpr std::size_t kListStart = 76;  // In a ClientHello with a session id.
    RunUntil([&] { return peer.Receive() && peer.received.size() > kListStart + 10; });
    return peer.received.substr(kListStart, 10);
  };
  constexpr auto kChosen = "\0\x08\x13\2\x13\3\x13\1\xC0\x2F"sv;
  Connect();
  EXPECT_EQ(offered(), kChosen);
  const auto finder = ConnectLibrdkafka();
  EXPECT_EQ(offered(), kChosen);
}

TEST_F(NetworkTest, BothKindsOfferNoCipherOfTls12WhenOnlyTls13IsEnabled) {
  settings.properties_file = std::format("{}lagwatch-tls13-{}", ::testing::TempDir(), getpid());
  std::ofstream(settings.properties_file) << "security.protocol=SSL\nssl.enabled.protocols=TLSv1.3";
  const auto offered = [&] {
    constexpr std::size_t kListStart = 76;  // In a ClientHello with a session id.
    RunUntil([&] { return peer.Receive() && peer.received.size() > kListStart + 8; });
    return peer.received.substr(kListStart, 8);
  };
  constexpr auto kThoseOfTls13 = "\0\6\x13\2\x13\3\x13\1"sv;
  Connect();
  std::filesystem::remove(settings.properties_file);
  EXPECT_EQ(offered(), kThoseOfTls13);
  const auto finder = ConnectLibrdkafka();
  EXPECT_EQ(offered(), kThoseOfTls13);
}

TEST_F(NetworkTest, Kafka1IsAskedForItsVersionsAgainInVersion0) {
  Connect();
  const Request newest = NextRequest();
  EXPECT_EQ(newest.version, 3);
  peer.Write(newest.Answer("\0\x23\0\0\0\0"sv));  // UNSUPPORTED_VERSION, and an empty list.
  const Request oldest = NextRequest();
  EXPECT_EQ(oldest.version, 0);
  peer.Write(oldest.Answer("\0\0\0\0\0\1\0\x10\0\0\0\1"sv));  // ListGroups, 0 to 1.
  EXPECT_EQ(Next<Connection::Ready>().versions.Negotiate(ListGroups::kApi), 1);
}

TEST_F(NetworkTest, BrokerThatRefusesEveryVersionIsAskedOnlyTwice) {
  Connect();
  for (int count = 0; count < 2; ++count) peer.Write(NextRequest().Answer("\0\x23\0\0\0\0"sv));
  EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr("UNSUPPORTED_VERSION"));
}

TEST_F(NetworkTest, FirstAnswerInAnotherProtocolIsNamed) {
  for (const auto& [bytes, cause] : {std::pair{"HTTP/1.1 400"sv, "not in Kafka's protocol"},
                                     {"\xFF\xFF\xFF\xFF"sv, "not in Kafka's protocol"},
                                     {"\x15\3\3\0\2\2\x50"sv, "TLS alert"},
                                     {"\0\0\0\0"sv, "does not match"},
                                     {"\0\0\0\5\0\0\0\1x"sv, "ApiVersions is malformed"}}) {
    Connect();
    NextRequest();
    peer.Write(bytes);
    EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr(cause));
    AwaitClose();
  }
}

TEST_F(NetworkTest, AnswerOverTheLimitIsNotReceived) {
  for (const std::int32_t size : {kLimit + 1, std::numeric_limits<std::int32_t>::max()}) {
    BecomeReady();
    Ask();
    peer.Write(Int32(size));
    EXPECT_NO_THROW(Next<Connection::TooLarge>());
    AwaitClose();
  }
}

// Asking for less, as after a large answer, would not help.
TEST_F(NetworkTest, NegativeSizeIsAnErrorAndNoLargeAnswer) {
  BecomeReady();
  Ask();
  peer.Write(Int32(-1));
  EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr("not in Kafka's protocol"));
}

TEST_F(NetworkTest, AnswerToAnotherRequestIsAnError) {
  BecomeReady();
  Ask();
  peer.Write(Ask().Answer("early"));
  EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr("does not match"));
  AwaitClose();
  EXPECT_FALSE(connection->NextEvent());
}

TEST_F(NetworkTest, UnaskedBytesAreAnErrorAfterTheAnswerBeforeThem) {
  BecomeReady();
  const std::string answer = Ask().Answer("once");
  peer.Write(answer + answer);
  EXPECT_EQ(Next<Connection::Answer>().body, "once");
  EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr("unasked"));
}

TEST_F(NetworkTest, AnswerThatIsCutAnywhereIsADisconnection) {
  for (std::size_t size = 0; size < Request{}.Answer("body").size(); ++size) {
    BecomeReady();
    peer.Write(Ask().Answer("body").substr(0, size));
    peer.HangUp();
    EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr("disconnected"));
  }
}

TEST_F(NetworkTest, HangUpHintsAtAStepAndIsNoRefusal) {
  const auto expect_hint = [&](Step step) {
    peer.HangUp();
    const auto error = Next<ConnectionError>();
    EXPECT_EQ(error.step, step);
    EXPECT_FALSE(error.refused) << error.cause;
  };
  Connect();
  NextRequest();
  expect_hint(Step::kTls);

  BecomeReady();
  Ask();
  expect_hint(Step::kLogin);

  UsePlain();
  Connect();
  OfferVersions();
  NextRequest();
  expect_hint(Step::kLogin);
}

TEST_F(NetworkTest, TlsAlertIsARefusalAndAHandshakeThatBreaksOffIsNone) {
  settings.tls.enabled = true;
  // Nothing, then bad_certificate and handshake_failure.
  for (const auto alert : {""sv, "\x15\3\3\0\2\2\x2A"sv, "\x15\3\3\0\2\2\x28"sv}) {
    Connect();
    RunUntil([&] { return peer.Receive() && !peer.received.empty(); });
    peer.Write(alert);
    peer.HangUp();
    const auto error = Next<ConnectionError>();
    EXPECT_EQ(error.step, Step::kTls);
    EXPECT_EQ(error.refused, !alert.empty()) << error.cause;
  }
}

TEST(Refusals, IncludeAnUnknownNameAndAnUntrustedCertificate) {
  const auto credentials = Credentials::Read({.servers = {"127.0.0.1:1"}}).value();
  EXPECT_TRUE(ExplainHangUp(Stage::kResolving, credentials, "Host not found", 0).refused);
  EXPECT_FALSE(ExplainHangUp(Stage::kConnecting, credentials, "Connection refused", 0).refused);
  int verdict = X509_V_ERR_CERT_HAS_EXPIRED;
  EXPECT_TRUE(CertificateError({.verify = true}, "", 0, verdict).value().refused);
}

TEST_F(NetworkTest, LoginTellsHowLongItLasts) {
  UsePlain();
  Connect();
  OfferVersions();
  Reply<SaslHandshake>({});
  Reply<SaslAuthenticate>({.session_lifetime_ms = 5000});
  EXPECT_EQ(Next<Connection::Ready>().session_lifetime, 5s);
}

TEST_F(NetworkTest, RefusalThatQuotesThePasswordDoesNotShowIt) {
  UsePlain();
  Connect();
  OfferVersions();
  Reply<SaslHandshake>({});
  Reply<SaslAuthenticate>({.error = Error{58}, .error_message = "s3cret is wrong"});
  const auto error = Next<ConnectionError>();
  EXPECT_EQ(error.step, Step::kLogin);
  EXPECT_TRUE(error.refused);
  EXPECT_THAT(error.Text(), AllOf(HasSubstr("is wrong"), Not(HasSubstr("s3cret"))));
}

// Such a peer does not know the password, so it is not the broker.
TEST_F(NetworkTest, ScramIsNotCompleteUntilTheBrokerHasProvedItself) {
  UsePlain();
  settings.sasl.mechanism = config::Sasl::Mechanism::kScramSha256;
  Connect();
  OfferVersions();
  Reply<SaslHandshake>({});
  Reply<SaslAuthenticate>({});
  EXPECT_EQ(Next<ConnectionError>().step, Step::kLogin);
}

TEST_F(NetworkTest, NeitherKindTriesAnAddressOfAnotherFamily) {
  settings.properties["broker.address.family"] = {"v6"};
  Connect();
  EXPECT_THAT(Next<ConnectionError>().cause, HasSubstr("broker.address.family"));
  const auto finder = session->FindRecords(std::format("127.0.0.1:{}", peer.Port()), 60s).value();
  RunUntil([&] { return finder->TryConnecting(SteadyNow() + 10ms).value().step == Step::kName; });

  settings.properties["broker.address.family"] = {"v4"};
  Connect("localhost");
  EXPECT_EQ(NextRequest().key, ApiVersions::kApi.key);
}

TEST_F(NetworkTest, ConnectionThatIsDestroyedAtAnyStageHangsUp) {
  UsePlain();
  const auto await_progress = [&] {
    RunUntil([&, before = connection->Progress()] { return connection->Progress() > before; });
  };
  const std::vector<std::function<void()>> stages{
      await_progress,
      [&] { OfferVersions(); },
      [&] { Reply<SaslHandshake>({}); },
      await_progress,  // The first message is being made, on another thread.
      [&] { Reply<SaslAuthenticate>({}); },
      [&] { Next<Connection::Ready>(); },
      [&] { peer.Write(Ask().Answer("whole") + Int32(kLimit)); },
      await_progress,  // An answer waits to be taken.
      [&] { connection->Send(ListGroups::kApi, 0, std::string(kLimit, 'x')); },
      [&] { Next<Connection::Answer>(); },
      await_progress};  // Within a read and a write.
  for (std::size_t count = 1; count <= stages.size(); ++count) {
    for (const bool with_network : {false, true}) {
      SCOPED_TRACE(std::format("after {} stages, with the network: {}", count, with_network));
      Connect();
      for (std::size_t stage = 0; stage < count; ++stage) stages[stage]();
      connection.reset();
      session.reset();
      if (with_network) network = MakeNetwork();
      EXPECT_NO_THROW(AwaitClose());
    }
  }
}

TEST_F(NetworkTest, ConnectionThatIsDestroyedDuringTlsHangsUp) {
  settings.tls.enabled = true;
  Connect();
  RunUntil([&] { return peer.Receive() && !peer.received.empty(); });
  EXPECT_EQ(connection->CurrentStep(), Step::kTls);
  connection.reset();
  EXPECT_NO_THROW(AwaitClose());
}

TEST_F(NetworkTest, ConnectionThatIsDestroyedBeforeItsNameResolvesNeverOpens) {
  for (const bool started : {false, true}) {
    settings.properties["client.id"] = {"destroyed"};
    Connect("localhost");
    if (started) network->Wait(SteadyNow());
    if (connection->CurrentStep() != Step::kName) return;  // The resolver was quicker.
    settings.properties["client.id"] = {"next"};
    Connect();
    EXPECT_EQ(NextRequest().client_id, "next");
  }
}

}  // namespace
}  // namespace lagwatch::kafka

#include "kafka/net/broker_socket.h"

#include <algorithm>
#include <array>
#include <asio/as_tuple.hpp>
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/ssl/stream.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>
#include <cassert>
#include <deque>
#include <future>
#include <limits>
#include <thread>
#include <utility>

#include "kafka/login/sasl_client.h"
#include "kafka/net/hang_ups.h"
#include "log/log.h"

namespace lagwatch::kafka {
namespace {

using asio::awaitable;
using asio::ip::tcp;

// Answers before the login are small. Anything larger is another protocol's bytes.
constexpr std::size_t kMaxHandshakeBytes = std::size_t{1} << 20;
// Sizes are signed on the wire.
constexpr std::size_t kMaxFrameBytes = std::numeric_limits<std::int32_t>::max();
constexpr int kMostLoginMessages = 16;

std::vector<tcp::endpoint> Resolve(const config::Address& address) {
  asio::io_context unused;
  const auto found = tcp::resolver(unused).resolve(address.host, std::to_string(address.port),
                                                   tcp::resolver::numeric_service);
  return {found.begin(), found.end()};
}

std::string CanonicalName(const tcp::endpoint& endpoint) {
  asio::io_context unused;
  return tcp::resolver(unused).resolve(endpoint).begin()->host_name();
}

// One connection, as a coroutine that reads and one that writes. They share ownership of it with
// its SocketConnection, and end soon after Close. Within them a failure is thrown, as a
// ConnectionError or by Asio.
class BrokerSocket : public std::enable_shared_from_this<BrokerSocket> {
 public:
  BrokerSocket(const std::shared_ptr<asio::io_context>& io,
               std::shared_ptr<const ConnectionSettings> settings, Destination destination)
      : io_(io),
        settings_(std::move(settings)),
        destination_(std::move(destination)),
        host_(destination_.address.host),
        socket_(*io),
        pause_(*io, asio::steady_timer::time_point::max()) {}

  void Start() { asio::co_spawn(socket_.get_executor(), Run(shared_from_this()), asio::detached); }

  void Close() {
    closed_ = true;
    std::error_code ignored;
    std::ignore = socket_.close(ignored);
    pause_.cancel();
  }

  void Send(const Api& api, std::int16_t version, std::string_view body) {
    ++requests_;
    const RequestHeader header{&api, version, static_cast<std::int32_t>(requests_)};
    unanswered_.push_back(header);
    outbox_ += FrameRequest(header, settings_->client_id, body);
    if (writing_) return;
    writing_ = true;
    asio::co_spawn(socket_.get_executor(), Write(shared_from_this()), asio::detached);
  }

  std::optional<Connection::Event> NextEvent() {
    if (event_) pause_.cancel();
    return std::exchange(event_, std::nullopt);
  }

  [[nodiscard]] std::uint64_t Progress() const { return progress_; }
  [[nodiscard]] Stage GetStage() const { return stage_; }

 private:
  [[nodiscard]] const Credentials& GetCredentials() const {
    return settings_->login->GetCredentials();
  }

  awaitable<void> Run(std::shared_ptr<BrokerSocket> /*keep_alive*/) {
    try {
      co_await Connect();
      if (settings_->tls) co_await StartTls();
      Connection::Ready ready;
      ready.versions = co_await AskVersions();
      if (GetCredentials().UsesSasl()) ready.session_lifetime = co_await LogIn(ready.versions);
      Reach(Stage::kAwaitingFirstAnswer);
      co_await HandOver(std::move(ready));
      while (auto answer = co_await ReadAnswer()) {
        stage_ = Stage::kWorking;
        co_await HandOver(std::move(*answer));
      }
      event_ = Connection::TooLarge{};
    } catch (const ConnectionError& error) {
      event_ = error;
    } catch (const std::system_error& error) {
      event_ = Explain(error.code());
    } catch (const std::bad_alloc&) {
      event_ = Connection::TooLarge{};
    }
    Close();
  }

  [[nodiscard]] ConnectionError Explain(const std::error_code& code) const {
    if (certificate_error_) return *certificate_error_;
    const bool from_tls = code.category() == asio::error::get_ssl_category();
    const int tls_reason = from_tls ? ERR_GET_REASON(static_cast<unsigned>(code.value())) : 0;
    return ExplainHangUp(stage_, GetCredentials(), code.message(), tls_reason);
  }

  void Reach(Stage stage) {
    stage_ = stage;
    ++progress_;
    static constexpr std::array kNames{"name", "connection", "TLS", "versions", "login", "ready"};
    const auto write = GetCredentials().Traced() ? log::Info : log::Debug;
    write("connecting", {{"cluster", settings_->login->Cluster()},
                         {"address", destination_.address.Text()},
                         {"step", kNames.at(std::to_underlying(stage))}});
  }

  void ThrowIfClosed() const {
    if (closed_) throw ConnectionError{StepOf(stage_), "closed"};
  }

  // Suspends the reading coroutine until pause_ is cancelled.
  awaitable<void> Pause() {
    ThrowIfClosed();
    co_await pause_.async_wait(asio::as_tuple);
    ThrowIfClosed();
  }

  // Nothing more is read until it has been taken, so a connection holds one answer at most.
  awaitable<void> HandOver(Connection::Event event) {
    assert(!event_);
    event_ = std::move(event);
    co_await Pause();
  }

  // For work that blocks. Each has a thread of its own, so that one hung name server or KDC holds
  // up no other connection. It can outlive this socket, so it must own all that it uses.
  template <typename Work>
  awaitable<std::invoke_result_t<Work>> OnThread(Work work) {
    ThrowIfClosed();
    std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
    auto result = task.get_future();
    const auto resume = [socket = weak_from_this()] {
      if (const auto alive = socket.lock()) alive->pause_.cancel();
    };
    try {
      std::thread([task = std::move(task), resume, io = io_] mutable {
        task();
        if (const auto alive = io.lock()) asio::post(*alive, resume);
      }).detach();
    } catch (const std::system_error&) {
      throw ConnectionError{StepOf(stage_), "lagwatch cannot start a thread",
                            "raise its limit on threads or processes"};
    }
    co_await Pause();
    co_return result.get();
  }

  awaitable<std::vector<tcp::endpoint>> FindEndpoints() {
    const config::Address& address = destination_.address;
    std::error_code not_an_ip;
    std::vector<tcp::endpoint> endpoints;
    endpoints.emplace_back(asio::ip::make_address(address.host, not_an_ip), address.port);
    if (not_an_ip) endpoints = co_await OnThread(std::bind_front(Resolve, address));

    using enum ConnectionSettings::Family;
    std::erase_if(endpoints, [&](const tcp::endpoint& endpoint) {
      return settings_->family == (endpoint.address().is_v4() ? kV6 : kV4);
    });
    if (endpoints.empty()) throw Refused(Step::kName, "it has no address of broker.address.family");
    co_return endpoints;
  }

  awaitable<void> Connect() {
    const std::vector<tcp::endpoint> endpoints = co_await FindEndpoints();
    Reach(Stage::kConnecting);
    std::error_code error;
    std::size_t& next = *destination_.next_endpoint;
    for (std::size_t tried = 0, place = next; tried < endpoints.size(); ++tried, ++place) {
      ThrowIfClosed();
      const tcp::endpoint& endpoint = endpoints[place % endpoints.size()];
      next = place + 1;  // If this one hangs, the connection is given up in mid-loop.
      socket_ = tcp::socket(socket_.get_executor());
      if (socket_.open(endpoint.protocol(), error)) continue;
      SetSocketOptions();
      std::tie(error) = co_await socket_.async_connect(endpoint, asio::as_tuple);
      if (error) continue;
      next = place;
      break;
    }
    if (error) throw std::system_error(error);
    if (destination_.is_bootstrap && settings_->canonical_bootstrap_names)
      host_ = co_await OnThread(std::bind_front(CanonicalName, socket_.remote_endpoint()));
  }

  void SetSocketOptions() {
    socket_.set_option(tcp::socket::keep_alive(settings_->keep_alive));
    socket_.set_option(tcp::no_delay(settings_->no_delay));
    if (const int size = settings_->send_buffer_bytes; size > 0)
      socket_.set_option(tcp::socket::send_buffer_size(size));
    if (const int size = settings_->receive_buffer_bytes; size > 0)
      socket_.set_option(tcp::socket::receive_buffer_size(size));
  }

  awaitable<void> StartTls() {
    Reach(Stage::kTlsHandshake);
    auto connection = settings_->tls->NewConnection(host_);
    if (!connection) throw Refused(Step::kTls, "no certificate can hold this host name");
    tls_.emplace(socket_, connection.release());
    tls_->set_verify_callback([this](bool /*preverified*/, asio::ssl::verify_context& chain) {
      return AcceptsCertificate(chain.native_handle());
    });
    co_await tls_->async_handshake(asio::ssl::stream_base::client);
  }

  bool AcceptsCertificate(X509_STORE_CTX* chain) {
    const X509* certificate = X509_STORE_CTX_get_current_cert(chain);
    std::string der(std::max(0, i2d_X509(certificate, nullptr)), '\0');
    auto* bytes = reinterpret_cast<unsigned char*>(der.data());
    i2d_X509(certificate, &bytes);
    int error = X509_STORE_CTX_get_error(chain);
    certificate_error_ =
        CertificateError(GetCredentials().Tls(), der, X509_STORE_CTX_get_error_depth(chain), error);
    X509_STORE_CTX_set_error(chain, error);
    return !certificate_error_;
  }

  awaitable<ApiVersions::Response> AskVersions() {
    Reach(Stage::kAskingVersions);
    const ApiVersions request{"lagwatch", LAGWATCH_VERSION};
    std::int16_t version = ApiVersions::kApi.newest;
    Connection::Answer answer = co_await Call(request, version);
    Error error{};  // It comes first in every version.
    Reader(answer.body, version, false).Field(error);
    if (error == Error::kUnsupportedVersion) {
      version = 0;
      answer = co_await Call(request, version);
    }
    auto response = Parse<ApiVersions>(version, answer);
    if (response.error != Error::kNone)
      throw ConnectionError{Step::kAnswer, "ApiVersions failed with " + Name(response.error)};
    co_return response;
  }

  // Returns how long the broker will honour the login, if not for ever.
  awaitable<std::optional<Duration>> LogIn(ApiVersions::Response versions) {
    Reach(Stage::kLoggingIn);
    const Login& login = GetCredentials().Sasl();
    const auto greeting = versions.Negotiate(SaslHandshake::kApi);
    const auto version = versions.Negotiate(SaslAuthenticate::kApi);
    if (!greeting || !version)
      throw Refused(Step::kLogin, "the broker lacks SaslAuthenticate, of Kafka 1.0");
    const SaslHandshake handshake{login.mechanism};
    Connection::Answer answer = co_await Call(handshake, *greeting);
    const auto accepted = Parse<SaslHandshake>(*greeting, answer);
    if (accepted.error != Error::kNone) throw ExplainRefusal(accepted);

    const std::shared_ptr<SaslClient> client = SaslClient::Make(settings_->login, host_);
    SaslAuthenticate::Response response;
    for (int sent = 0; sent < kMostLoginMessages; ++sent) {
      const SaslClient::Reply reply = co_await OnThread(
          std::bind_front(&SaslClient::Next, client, std::string(response.challenge.data)));
      if (!reply) throw ConnectionError(reply.error());
      if (!*reply && response.session_lifetime_ms <= 0) co_return std::nullopt;
      if (!*reply) co_return Duration(response.session_lifetime_ms);
      const SaslAuthenticate request{{**reply}};
      answer = co_await Call(request, *version);
      response = Parse<SaslAuthenticate>(*version, answer);
      if (response.error != Error::kNone) throw ExplainRefusal(response, *settings_->login);
    }
    throw Refused(Step::kLogin, "the SASL exchange does not end");
  }

  template <typename Request>
  awaitable<Connection::Answer> Call(Request request, std::int16_t version) {
    Send(Request::kApi, version, Encode(Request::kApi, version, request));
    auto answer = co_await ReadAnswer();
    assert(answer);  // Before the login is done, one that is too large is an error.
    co_return std::move(*answer);
  }

  template <typename Request>
  [[nodiscard]] Request::Response Parse(std::int16_t version,
                                        const Connection::Answer& answer) const {
    auto response = Decode<typename Request::Response>(Request::kApi, version, answer.body);
    if (!response) {
      throw ConnectionError{StepOf(stage_),
                            "the answer to " + std::string(Request::kApi.name) + " is malformed"};
    }
    return std::move(*response);
  }

  // None if it is over the limit.
  awaitable<std::optional<Connection::Answer>> ReadAnswer() {
    std::array<char, sizeof(std::uint32_t)> prefix{};
    co_await ReadExactly(asio::buffer(prefix));
    std::uint32_t size = 0;
    Reader({prefix.data(), prefix.size()}, 0, false).Field(size);
    if (unanswered_.empty()) throw ConnectionError{Step::kAnswer, "the broker speaks unasked"};
    const bool logged_in = stage_ >= Stage::kAwaitingFirstAnswer;
    if (size > (logged_in ? kMaxFrameBytes : kMaxHandshakeBytes)) throw ExplainBadSize(size);
    if (logged_in && size > settings_->max_answer_bytes) co_return std::nullopt;

    // The buffer is not zeroed, so that memory is used only as the bytes really come.
    const auto buffer = std::make_shared_for_overwrite<char[]>(size);
    co_await ReadExactly(asio::buffer(buffer.get(), size));
    const auto body = ResponseBody(unanswered_.front(), {buffer.get(), size});
    if (!body) throw ConnectionError{Step::kAnswer, "an answer does not match its request"};
    unanswered_.pop_front();
    co_return Connection::Answer{buffer, *body};
  }

  awaitable<void> ReadExactly(asio::mutable_buffer room) {
    while (room.size() > 0) {
      if (tls_) {
        room += co_await tls_->async_read_some(room);
      } else {
        room += co_await socket_.async_read_some(room);
      }
      ++progress_;
    }
  }

  // If a write fails, so does the read that is waiting, and that tells the cause.
  awaitable<void> Write(std::shared_ptr<BrokerSocket> /*keep_alive*/) {
    while (!outbox_.empty()) {
      const std::string bytes = std::exchange(outbox_, {});
      if (tls_) {
        co_await asio::async_write(*tls_, asio::buffer(bytes), asio::as_tuple);
      } else {
        co_await asio::async_write(socket_, asio::buffer(bytes), asio::as_tuple);
      }
    }
    writing_ = false;
  }

  const std::weak_ptr<asio::io_context> io_;
  const std::shared_ptr<const ConnectionSettings> settings_;
  const Destination destination_;
  std::string host_;  // As the certificate and the Kerberos principal must name it.

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  std::optional<ConnectionError> certificate_error_;
  asio::steady_timer pause_;  // Never expires.
  Stage stage_ = Stage::kResolving;
  std::uint64_t progress_ = 0;
  bool closed_ = false;

  std::uint32_t requests_ = 0;
  std::deque<RequestHeader> unanswered_;
  std::string outbox_;
  bool writing_ = false;
  std::optional<Connection::Event> event_;
};

class SocketConnection final : public Connection {
 public:
  explicit SocketConnection(std::shared_ptr<BrokerSocket> socket) : socket_(std::move(socket)) {
    socket_->Start();
  }
  SocketConnection(const SocketConnection&) = delete;
  SocketConnection& operator=(const SocketConnection&) = delete;
  ~SocketConnection() override { socket_->Close(); }

  void Send(const Api& api, std::int16_t version, std::string_view body) override {
    socket_->Send(api, version, body);
  }
  std::optional<Event> NextEvent() override { return socket_->NextEvent(); }
  [[nodiscard]] std::uint64_t Progress() const override { return socket_->Progress(); }
  [[nodiscard]] Step CurrentStep() const override { return StepOf(socket_->GetStage()); }

 private:
  std::shared_ptr<BrokerSocket> socket_;
};

}  // namespace

std::unique_ptr<Connection> OpenConnection(const std::shared_ptr<asio::io_context>& io,
                                           std::shared_ptr<const ConnectionSettings> settings,
                                           Destination destination) {
  return std::make_unique<SocketConnection>(
      std::make_shared<BrokerSocket>(io, std::move(settings), std::move(destination)));
}

}  // namespace lagwatch::kafka

// cpp-httplib binds, parses requests and writes responses. Connections are run here, because its
// own loop has no total deadline, cannot drop a slow client for a new one, and cannot change its
// certificate.
#include "http/server.h"

#include <httplib.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "http/channel.h"
#include "log/log.h"

namespace lagwatch::http {
namespace {

using Phase = Connections::Phase;

constexpr std::chrono::milliseconds kTick{500};

bool HasBody(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         request.get_header_value("Content-Length", "0") != "0";
}

bool IsRead(const httplib::Request& request) {
  return request.method == "GET" || request.method == "HEAD";
}

Response Refusal(int status, std::string text, std::string header, std::string value) {
  Response response = Response::Text(status, std::move(text));
  response.headers.emplace(std::move(header), std::move(value));
  return response;
}

// Always through a sized provider: httplib neither copies nor compresses that.
void Send(Response response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (response.size == 0) return;
  out.set_content_provider(response.size, response.content_type,
                           [write = std::move(response.write)](std::size_t offset, std::size_t,
                                                               httplib::DataSink& sink) {
                             // A second call would mean that the body was shorter than its size.
                             return offset == 0 && write([&](std::string_view piece) {
                                      return sink.write(piece.data(), piece.size());
                                    });
                           });
}

// The host that Go's ":port" means. httplib would take an empty one for loopback.
std::string EveryInterface() {
  const int probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return "0.0.0.0";
  close(probe);
  return "::";
}

std::string WhyNotBound(int error) {
  switch (error) {
    case EADDRINUSE:
      return "the port is in use; stop what holds it, or choose another";
    case EACCES:
      return "this user may not take that port; choose one above 1023";
    case EADDRNOTAVAIL:
    case 0:
      return "this machine has no such address; choose one of its own";
    default:
      return std::generic_category().message(error) + "; choose another address";
  }
}

}  // namespace

// One request's view of a connection. Calls block, and Connections cuts those that take too long.
class RequestStream final : public httplib::Stream {
 public:
  RequestStream(int socket, Channel& channel) : socket_(socket), channel_(channel) {}

  void StopReading() { allowance_ = 0; }

  ssize_t read(char* data, std::size_t size) override {
    if (size > allowance_) return -1;
    allowance_ -= size;
    return channel_.Read({data, size});
  }
  ssize_t write(const char* data, std::size_t size) override {
    return channel_.Write({data, size}) ? static_cast<ssize_t>(size) : -1;
  }
  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }
  [[nodiscard]] time_t duration() const override { return 0; }

 private:
  int socket_;
  Channel& channel_;
  std::size_t allowance_ = Server::kMaxRequestBytes;
};

class Server::Engine final : private httplib::Server {
 public:
  Engine(config::Address address, std::vector<Route> routes, ConnectionLimits limits)
      : address_(std::move(address)), routes_(std::move(routes)), limits_(limits) {
    set_default_headers({{"Accept-Ranges", "none"}, {"X-Content-Type-Options", "nosniff"}});
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      Send(Answer(request), response);
      return HandlerResponse::Handled;
    });
    Bind();
  }

  ~Engine() override {
    if (acceptor_.joinable()) {
      acceptor_.request_stop();
      shutdown(svr_sock_, SHUT_RDWR);  // Wakes it.
      acceptor_.join();
    }
    close(svr_sock_);
  }

  void Start() {
    acceptor_ = std::jthread([this](const std::stop_token& stop) { Accept(stop); });
  }

  void Protect(const Protection& protection) {
    auto copy = std::make_shared<const Protection>(protection);
    const std::scoped_lock lock(mutex_);
    protection_ = std::move(copy);
  }

  [[nodiscard]] const config::Address& Address() const { return address_; }

 private:
  void Bind() {
    // httplib's default, SO_REUSEPORT, would let a second process share the port in silence.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    int error = 0;
    set_error_logger([&error](const httplib::Error&, const httplib::Request*) { error = errno; });
    const std::string host = address_.host.empty() ? EveryInterface() : address_.host;
    // A name means its IPv4 address, as in Go. Trying each address in turn would hide a taken port.
    set_address_family(host.contains(':') ? AF_INET6 : AF_INET);
    int port = address_.port;
    if (port == 0) {
      port = bind_to_any_port(host);
    } else if (!bind_to_port(host, port)) {
      port = -1;
    }
    set_error_logger(nullptr);
    if (port < 0) {
      throw std::runtime_error("cannot listen on " + address_.Text() + ": " + WhyNotBound(error) +
                               " with --web.listen-address");
    }
    address_.port = static_cast<std::uint16_t>(port);
    ::listen(svr_sock_, SOMAXCONN);  // httplib's backlog is 5.
    fcntl(svr_sock_, F_SETFL, O_NONBLOCK);
  }

  void Accept(const std::stop_token& stop) {
    Connections connections(limits_, std::bind_front(&Engine::Talk, this));
    while (!stop.stop_requested()) {
      pollfd listener{.fd = svr_sock_, .events = POLLIN};
      if (poll(&listener, 1, kTick.count()) > 0) {
        const int socket = accept4(listener.fd, nullptr, nullptr, SOCK_CLOEXEC);
        const int error = errno;
        if (socket >= 0) {
          connections.Adopt(socket);
        } else if (error != EAGAIN && error != ECONNABORTED && !stop.stop_requested()) {
          log::Warn("cannot accept an HTTP connection",
                    {{"error", std::generic_category().message(error)}});
          std::this_thread::sleep_for(kTick / 10);  // Most likely out of descriptors.
        }
      }
      connections.CutOverdue();
    }
  }

  void Talk(int socket, const Connections::EnterPhase& enter) {
    const TlsContext tls = CurrentProtection()->Tls();
    Channel channel(socket, tls);
    if (!channel.Open()) return;
    bool again = true;
    for (std::size_t left = keep_alive_max_count_; again; --left) {
      RequestStream stream(socket, channel);
      bool closing = false;
      again = false;  // Unless a whole, acceptable request arrives.
      const bool last = left == 1;
      const bool answered =
          process_request(stream, "", 0, "", 0, last, closing, [&](httplib::Request& request) {
            enter(Phase::kAnswering);
            stream.StopReading();
            again = !last && IsRead(request) && !HasBody(request);
            // None of these is supported, and httplib would act on each.
            request.ranges.clear();
            request.headers.erase("Expect");
            request.headers.erase("Upgrade");
          });
      if (!channel.Flush() || !answered) return;
      enter(Phase::kAwaitingRequest);
      // A client that was let in under other certificates has to come in again.
      again = again && !closing && CurrentProtection()->Tls() == tls;
    }
    channel.Finish();
  }

  Response Answer(const httplib::Request& request) {
    if (HasBody(request)) return Response::Text(413, "Requests here have no body.\n");
    if (!IsRead(request)) return Refusal(405, "Use GET or HEAD.\n", "Allow", "GET, HEAD");
    const auto route = std::ranges::find_if(routes_, [&](const Route& candidate) {
      return candidate.subtree ? request.path.starts_with(candidate.path)
                               : request.path == candidate.path;
    });
    if (route == routes_.end() || !route->open) {
      if (std::optional<Response> refusal = Challenge(request)) return *std::move(refusal);
    }
    if (route == routes_.end()) return Response::Text(404, "Not found.\n");
    try {
      return route->answer(
          {.path = request.path,
           .query = request.params,
           .accepts_gzip = AcceptsGzip(request.get_header_value("Accept-Encoding"))});
    } catch (const std::exception& error) {
      log::Error("cannot answer a request", {{"route", route->path}, {"error", error.what()}});
      return Response::Text(500, "Failed; see lagwatch's log.\n");
    }
  }

  std::optional<Response> Challenge(const httplib::Request& request) {
    const std::shared_ptr<const Protection> protection = CurrentProtection();
    if (protection->Users() == nullptr) return std::nullopt;
    const auto verdict = protection->Users()->Check(request.get_header_value("Authorization"));
    if (verdict == Passwords::Verdict::kAccepted) return std::nullopt;
    if (verdict == Passwords::Verdict::kBusy) {
      return Refusal(429, "Too many passwords are waiting to be checked.\n", "Retry-After", "1");
    }
    return Refusal(401, "A user name and password are needed.\n", "WWW-Authenticate",
                   R"(Basic realm="lagwatch", charset="UTF-8")");
  }

  std::shared_ptr<const Protection> CurrentProtection() {
    const std::scoped_lock lock(mutex_);
    return protection_;
  }

  config::Address address_;
  const std::vector<Route> routes_;
  const ConnectionLimits limits_;
  std::mutex mutex_;
  std::shared_ptr<const Protection> protection_;
  std::jthread acceptor_;
};

Server::Server(const config::Address& address, std::vector<Route> routes,
               const Protection& protection, ConnectionLimits limits)
    : engine_(std::make_unique<Engine>(address, std::move(routes), limits)) {
  Protect(protection);
}

Server::~Server() = default;

void Server::Start() { engine_->Start(); }
void Server::Protect(const Protection& protection) { engine_->Protect(protection); }
const config::Address& Server::Address() const { return engine_->Address(); }

}  // namespace lagwatch::http

#include "kafka/reach.h"

#include <absl/cleanup/cleanup.h>
#include <netdb.h>
#include <re2/re2.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

// Zero, or an errno.
int Connect(const addrinfo& target, Duration timeout) {
  const int file = socket(target.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (file < 0) return errno;
  const absl::Cleanup closer = [file] { close(file); };
  const timeval limit{.tv_sec = timeout.count() / 1000, .tv_usec = timeout.count() % 1000 * 1000};
  setsockopt(file, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  if (connect(file, target.ai_addr, target.ai_addrlen) == 0) return 0;
  return errno == EINPROGRESS ? ETIMEDOUT : errno;
}

}  // namespace

std::optional<Obstacle> TryConnecting(const std::string& address, Duration timeout) {
  std::string host;
  std::string port;
  RE2::FullMatch(address, R"((?s)(?:\w+://)?\[?(.*?)\]?(?::(\d+))?)", &host, &port);
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error =
          getaddrinfo(host.c_str(), port.empty() ? "9092" : port.c_str(), &hints, &first))
    return Obstacle{Step::kName, gai_strerror(error)};
  const Owned<addrinfo, freeaddrinfo> targets(first);
  int error = 0;
  for (const addrinfo* target = first; target != nullptr; target = target->ai_next) {
    error = Connect(*target, timeout);
    if (error == 0) return std::nullopt;
  }
  return Obstacle{Step::kConnection, std::generic_category().message(error)};
}

Step StepOf(const std::string& complaint) {
  if (RE2::PartialMatch(complaint, "--tls|certificate|SSL handshake|SSL_HANDSHAKE|SSL routines"))
    return Step::kTls;
  if (RE2::PartialMatch(complaint, "(?i)sasl|authenticat|kerberos|token|AUTH_"))
    return Step::kLogin;
  return Step::kAnswer;
}

}  // namespace lagwatch::kafka

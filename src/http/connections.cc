#include "http/connections.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <ranges>
#include <string>
#include <system_error>

#include "log/log.h"

namespace lagwatch::http {
namespace {

// A client is not cut off to make room until it has had this long. Meanwhile new clients wait in
// the kernel's backlog, a health probe among them. So this must be short enough for a full backlog
// to drain within the probe's time-out of a second.
constexpr Duration kGrace = std::chrono::milliseconds(10);

bool HasHungUp(int socket) {
  pollfd state{.fd = socket, .events = POLLRDHUP};
  return poll(&state, 1, 0) > 0;
}

}  // namespace

Connections::~Connections() {
  std::unique_lock lock(mutex_);
  std::ranges::for_each(connections_, Cut);
  finished_.wait(lock, [this] {
    ForgetFinished();
    return connections_.empty();
  });
}

void Connections::Adopt(int socket) {
  std::unique_lock lock(mutex_);
  while (!MakeRoom()) finished_.wait_for(lock, kGrace / 5);
  Connection& connection =
      connections_.emplace_back(Connection{.socket = socket, .since = SteadyNow()});
  try {
    connection.thread = std::jthread([this, &connection] { Run(connection); });
  } catch (const std::system_error& error) {
    connections_.pop_back();
    close(socket);
    log::Warn("cannot start a thread for an HTTP client", {{"error", error.what()}});
  }
}

void Connections::CutOverdue() {
  const std::scoped_lock lock(mutex_);
  ForgetFinished();
  const Instant now = SteadyNow();
  for (Connection& connection : connections_) {
    const bool answering = connection.phase == Phase::kAnswering;
    if (now - connection.since > (answering ? limits_.response_time : limits_.request_time)) {
      Cut(connection);
    }
  }
}

void Connections::Run(Connection& connection) {
  try {
    talk_(connection.socket, [&](Phase phase) {
      const std::scoped_lock lock(mutex_);
      connection.phase = phase;
      connection.since = SteadyNow();
    });
  } catch (const std::exception& error) {
    log::Error("an HTTP connection failed", {{"error", error.what()}});
  }
  // Under the lock, so that Cut never shuts down a descriptor that has been reused.
  const std::scoped_lock lock(mutex_);
  close(connection.socket);
  connection.socket = -1;
  finished_.notify_all();
}

void Connections::Cut(Connection& connection) {
  if (connection.socket >= 0) shutdown(connection.socket, SHUT_RDWR);
  connection.cut = true;
}

void Connections::ForgetFinished() {
  connections_.remove_if([](const Connection& connection) { return connection.socket < 0; });
}

bool Connections::MakeRoom() {
  ForgetFinished();
  // A thread outlives its cut connection while it waits for a password check.
  if (connections_.size() >= 2 * limits_.max_open) return false;
  auto open = connections_ | std::views::filter([](const Connection& c) { return !c.cut; });
  const auto count = static_cast<std::size_t>(std::ranges::distance(open));
  if (count < limits_.max_open) return true;

  // On a busy machine a client can have its answer and be gone well before its thread notices.
  const auto gone =
      std::ranges::find_if(open, [](const Connection& c) { return HasHungUp(c.socket); });
  if (gone != open.end()) {
    Cut(*gone);
    return true;
  }

  // Cut a connection in the phase that most are in. Then silent clients cannot displace scrapes
  // that are under way, and slow readers cannot displace probes that are about to send a request.
  const auto answering =
      static_cast<std::size_t>(std::ranges::count(open, Phase::kAnswering, &Connection::phase));
  const Phase crowd = 2 * answering > count ? Phase::kAnswering : Phase::kAwaitingRequest;
  Connection& slowest = *std::ranges::min_element(
      open, {}, [&](const Connection& c) { return std::pair(c.phase != crowd, c.since); });
  if (SteadyNow() - slowest.since < kGrace) return false;
  Cut(slowest);
  log::Warn("too many HTTP connections; closing the slowest",
            {{"limit", std::to_string(limits_.max_open)}});
  return true;
}

}  // namespace lagwatch::http

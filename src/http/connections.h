#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "model/units.h"

namespace lagwatch::http {

struct ConnectionLimits {
  std::size_t max_open = 128;
  // Each is for the whole request or response, so a client gains nothing by trickling bytes.
  Duration request_time = std::chrono::seconds(8);
  Duration response_time = std::chrono::seconds(60);
};

// Gives each HTTP connection a thread, and bounds their number and their time. At the limit, the
// slowest client is cut off to make room for the new one, so that many slow clients cannot keep out
// a health probe. Safe from any thread.
class Connections {
 public:
  enum class Phase : std::uint8_t { kAwaitingRequest, kAnswering };
  using EnterPhase = std::function<void(Phase)>;
  // Serves one connection, on its own thread, and calls `enter` as each phase begins. It returns
  // when a call on the socket fails, and must not close the socket.
  using Talk = std::function<void(int socket, const EnterPhase& enter)>;

  Connections(ConnectionLimits limits, Talk talk) : limits_(limits), talk_(std::move(talk)) {}
  // Cuts every connection, and waits for the threads.
  ~Connections();

  // Takes ownership of `socket`. May wait a moment for room. If no thread can be started, it logs
  // that and closes the socket.
  void Adopt(int socket);
  // Cuts those that are out of time. To be called every so often.
  void CutOverdue();

 private:
  struct Connection {
    int socket = -1;  // -1 once its thread is done.
    bool cut = false;
    Phase phase = Phase::kAwaitingRequest;
    Instant since;
    std::jthread thread;
  };

  void Run(Connection& connection);
  // These need `mutex_`.
  static void Cut(Connection& connection);
  void ForgetFinished();
  bool MakeRoom();

  const ConnectionLimits limits_;
  const Talk talk_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::list<Connection> connections_;
};

}  // namespace lagwatch::http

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
  // Totals, not time-outs per call: trickling bytes buys no time.
  Duration request_time = std::chrono::seconds(8);
  Duration response_time = std::chrono::seconds(60);
};

// Gives each connection a thread, and bounds their number and their time. When all places are
// taken, the slowest client makes room for the new one, so no crowd can keep a probe out.
class Connections {
 public:
  enum class Phase : std::uint8_t { kAwaitingRequest, kAnswering };
  using EnterPhase = std::function<void(Phase)>;
  // Talks on a blocking socket, and returns when that fails. It must not close the socket.
  using Talk = std::function<void(int socket, const EnterPhase& enter)>;

  Connections(ConnectionLimits limits, Talk talk) : limits_(limits), talk_(std::move(talk)) {}
  // Cuts every connection, and waits for the threads.
  ~Connections();

  // Takes over `socket`. May wait a moment for room.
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

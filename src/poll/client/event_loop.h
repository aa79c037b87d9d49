#pragma once

#include <functional>
#include <vector>

#include "kafka/environment.h"

namespace lagwatch::poll {

class ClusterClient;

// The one place where a cluster's thread waits. Whatever it waits for, every client goes on
// working, so that a ping, a new login or a slow look-up needs no thread of its own.
class EventLoop {
 public:
  explicit EventLoop(kafka::Environment& environment) : environment_(environment) {}

  [[nodiscard]] Instant Now() const { return environment_.Now().steady; }

  // Lets all clients work until `done` is true or `deadline` has come. No handler of an answer may
  // call it. With a `linger`, it sleeps that long whenever no answer is ready, so that many answers
  // are read at each wake-up.
  void RunUntil(Instant deadline, const std::function<bool()>& done, Duration linger = {});

 private:
  friend class ClusterClient;  // Each adds itself for as long as it lives.

  kafka::Environment& environment_;
  std::vector<ClusterClient*> clients_;
  bool running_ = false;  // Inside RunUntil.
};

}  // namespace lagwatch::poll

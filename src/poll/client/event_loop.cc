#include "poll/client/event_loop.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <cassert>
#include <cstdint>

#include "poll/client/cluster_client.h"

namespace lagwatch::poll {

void EventLoop::RunUntil(Instant deadline, const std::function<bool()>& done, Duration linger) {
  assert(!running_);
  running_ = true;
  const absl::Cleanup finish = [this] { running_ = false; };
  Duration listened{};
  for (;;) {
    bool answered = false;
    for (ClusterClient* client : clients_) {
      const std::uint64_t answers_before = client->Answers();
      client->Advance(listened);
      answered |= client->Answers() > answers_before;
    }
    const Instant now = Now();
    if (done() || now >= deadline) return;

    Instant wake = deadline;
    for (const ClusterClient* client : clients_) wake = std::min(wake, client->NextDue(now));
    wake = std::max(wake, now);
    if (linger > Duration(0)) {
      // After an answer, the next may be there already.
      wake = answered ? now : std::min(wake, now + linger);
      environment_.Sleep(wake);
    }
    environment_.Wait(wake);
    // Any time past `wake` was spent by a process that was not running.
    listened = std::min(Now(), wake) - now;
  }
}

}  // namespace lagwatch::poll

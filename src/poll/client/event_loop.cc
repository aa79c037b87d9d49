#include "poll/client/event_loop.h"

#include <algorithm>

#include "poll/client/cluster_client.h"

namespace lagwatch::poll {

void EventLoop::RunUntil(Instant deadline, const std::function<bool()>& done) {
  Duration listened{};
  for (;;) {
    for (ClusterClient* client : clients_) client->Advance(listened);
    const Instant now = Now();
    if (done() || now >= deadline) return;

    Instant wake = deadline;
    for (const ClusterClient* client : clients_) wake = std::min(wake, client->NextDue(now));
    wake = std::max(wake, now);
    environment_.Wait(wake);
    // Any time past `wake` was spent by a process that was not running.
    listened = std::min(Now(), wake) - now;
  }
}

}  // namespace lagwatch::poll

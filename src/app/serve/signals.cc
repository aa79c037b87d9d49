#include "app/serve/signals.h"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "app/commands.h"

namespace lagwatch::app {
namespace {

struct Mailbox {
  std::mutex mutex;
  std::condition_variable arrived;
  Signal pending = Signal::kNone;
};

// Never destroyed, because the listening thread never ends.
Mailbox& TheMailbox() {
  static auto* const kMailbox = new Mailbox;
  return *kMailbox;
}

void Post(Signal signal) {
  Mailbox& mailbox = TheMailbox();
  const std::scoped_lock lock(mailbox.mutex);
  mailbox.pending = signal;
  mailbox.arrived.notify_one();
}

[[noreturn]] void Listen(sigset_t signals) {
  int number = 0;
  while (sigwait(&signals, &number) == 0 && number == SIGHUP) Post(Signal::kReload);
  Post(Signal::kStop);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::_Exit(kExitDone);
}

}  // namespace

void CatchSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(Listen, signals).detach();
}

Signal WaitForSignal(Duration timeout) {
  Mailbox& mailbox = TheMailbox();
  std::unique_lock lock(mailbox.mutex);
  mailbox.arrived.wait_for(lock, timeout, [&] { return mailbox.pending != Signal::kNone; });
  return std::exchange(mailbox.pending, Signal::kNone);
}

}  // namespace lagwatch::app

#include "log/output.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

namespace lagwatch::log {
namespace {

constexpr Duration kForEver{-1};

// Also true once writing would fail at once, as when the reader has gone.
bool WaitUntilWritable(Duration timeout) {
  pollfd file{.fd = STDERR_FILENO, .events = POLLOUT};
  return poll(&file, 1, static_cast<int>(timeout.count())) > 0;
}

void WriteAll(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(STDERR_FILENO, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(count);
    } else if (errno == EAGAIN) {
      WaitUntilWritable(kForEver);
    } else if (errno != EINTR) {
      return;  // There is nowhere left to say so.
    }
  }
}

}  // namespace

void Output::Start() {
  const std::scoped_lock lock(mutex_);
  StartThread();
}

void Output::StartThread() {
  if (started_) return;
  // A thread inherits the signal mask, and this one must not take signals meant for another.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    std::thread(&Output::Run, this).detach();
    started_ = true;
  } catch (const std::system_error&) {
    started_ = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

bool Output::Offer(std::string line) {
  const std::scoped_lock lock(mutex_);
  StartThread();
  if (full_) return false;
  Queue(std::move(line));
  return true;
}

bool Output::IsFull() {
  const std::scoped_lock lock(mutex_);
  return full_;
}

void Output::Force(std::string line) {
  const std::scoped_lock lock(mutex_);
  StartThread();
  Queue(std::move(line));
}

void Output::Queue(std::string line) {
  assert(line.ends_with('\n'));
  queued_bytes_ += line.size();
  if (queued_bytes_ >= kMaxQueuedBytes) full_ = true;
  lines_.push_back(std::move(line));
  changed_.notify_all();
}

void Output::Drain() {
  std::unique_lock lock(mutex_);
  if (!started_) {
    // The lock stays held, so that a thread that starts meanwhile writes no line twice.
    while (!lines_.empty() && WaitUntilWritable(kDrainTimeout)) {
      WriteAll(lines_.front());
      ForgetOldest();
    }
    return;
  }
  // Lines that come later are not waited for, or a busy thread could keep this here for ever.
  const std::uint64_t goal = written_ + lines_.size();
  while (written_ < goal) {
    const std::uint64_t before = written_;
    const bool moved = changed_.wait_for(lock, kDrainTimeout, [&] { return written_ != before; });
    // On a busy machine the thread may only be waiting for its turn.
    if (!moved && !WaitUntilWritable(Duration(0))) return;
  }
}

void Output::Run() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return !lines_.empty(); });
    const std::string_view line = lines_.front();
    lock.unlock();
    WriteAll(line);
    lock.lock();
    ForgetOldest();
  }
}

void Output::ForgetOldest() {
  queued_bytes_ -= lines_.front().size();
  lines_.pop_front();
  ++written_;
  // The queue counts as full until half of it is free. A slow reader then gets long runs of lines,
  // instead of every other one.
  if (queued_bytes_ <= kMaxQueuedBytes / 2) full_ = false;
  changed_.notify_all();
}

}  // namespace lagwatch::log

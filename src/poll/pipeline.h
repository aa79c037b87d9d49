#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "kafka/admin.h"
#include "model/units.h"
#include "poll/faults.h"

namespace lagwatch::poll {

// Keeps every broker busy with requests, each at its own pace, and gives up on one that falls
// silent. Such a broker is down: it gets no work, and nobody waits for it, until it answers a ping.
//
// A request that gets no answer is simply never completed. So callers start from "not refreshed"
// and let each answer improve on that.
class Pipeline {
 public:
  struct Limits {
    Duration silence;    // How long a broker with work may go without answering.
    std::size_t window;  // Requests in flight to each broker.
  };

  Pipeline(std::unique_ptr<kafka::Admin> admin, Faults& faults, Limits limits)
      : admin_(std::move(admin)), faults_(faults), limits_(limits) {}

  // `done` is called, if at all, before the next Drain returns. It may send more.
  template <typename Request>
  void Send(BrokerId broker, Request request, kafka::Callback<Request> done) {
    Enqueue(broker, std::make_unique<JobFor<Request>>(std::move(request), std::move(done)));
  }

  // Works until all is done or given up. From `due` on, a broker that still has work long after the
  // others finished theirs is left behind; at `cutoff` all are.
  void Drain(Instant due, Instant cutoff);

  // Takes in late answers, and pings the brokers that are down. Never waits.
  void Ping();
  void Forget(BrokerId broker) { lanes_.erase(broker); }

  // Unknown for a broker that has never been asked.
  [[nodiscard]] std::optional<bool> IsUp(BrokerId broker) const;
  [[nodiscard]] bool IsDown(BrokerId broker) const { return IsUp(broker) == false; }
  [[nodiscard]] std::optional<BrokerId> AnyUp() const;
  [[nodiscard]] std::uint64_t Answers() const { return answers_; }
  [[nodiscard]] const kafka::Admin& Admin() const { return *admin_; }

 private:
  struct Job {
    // `error` is null for an answer. `complete` hands either to the sender.
    using Arrival = std::move_only_function<void(const kafka::Error* error,
                                                 const std::function<void()>& complete)>;

    virtual ~Job() = default;
    virtual void Send(kafka::Admin& admin, BrokerId broker, Arrival arrival) = 0;
    [[nodiscard]] virtual std::string_view Name() const = 0;

    bool retried = false;
  };

  template <typename Request>
  struct JobFor final : Job {
    JobFor(Request what, kafka::Callback<Request> then)
        : request(std::move(what)), done(std::move(then)) {}

    void Send(kafka::Admin& admin, BrokerId broker, Arrival arrival) override {
      admin.Send(broker, request, [this, arrival = std::move(arrival)](auto result) mutable {
        arrival(result ? nullptr : &result.error(), [&] { done(std::move(result)); });
      });
    }
    [[nodiscard]] std::string_view Name() const override { return Request::kName; }

    Request request;
    kafka::Callback<Request> done;
  };

  struct Lane {
    std::deque<std::unique_ptr<Job>> waiting;
    std::size_t in_flight = 0;
    std::string_view last_request;
    Instant last_heard;       // Or when it was last given work while idle.
    std::uint64_t shift = 0;  // Answers to requests of an earlier shift are late.
    std::optional<bool> up;
    bool pinging = false;
  };

  void Enqueue(BrokerId broker, std::unique_ptr<Job> job);
  void Fill(BrokerId broker, Lane& lane);
  void Arrive(BrokerId broker, std::uint64_t shift, std::unique_ptr<Job> job,
              const kafka::Error* error, const std::function<void()>& complete);
  void Abandon(Lane& lane);
  void GiveUp(BrokerId broker, Lane& lane, const kafka::Error& error);

  std::unique_ptr<kafka::Admin> admin_;
  Faults& faults_;
  Limits limits_;
  std::map<BrokerId, Lane> lanes_;
  std::uint64_t last_shift_ = 0;
  std::uint64_t answers_ = 0;
  std::optional<Instant> last_finished_;  // When a broker last ran out of work in this Drain.
};

}  // namespace lagwatch::poll

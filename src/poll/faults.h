#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "kafka/error.h"

namespace lagwatch::poll {

using ErrorCounter = std::function<void(const std::string& request, const std::string& error)>;

// How many polls pass before something refused is tried again.
inline constexpr std::int64_t kRestPolls = 30;

// An operation on a kind of resource, as ACLs name them.
struct Right {
  std::string_view operation;
  std::string_view resource;
  std::string_view effect;  // What the user goes without.
};

inline constexpr Right kReadOffsetsTopic{"Read", "topic", "rebalances cannot be counted exactly"};

// Counts and logs what goes wrong in one cluster, and remembers the rights that were refused: a
// broker writes each refusal to its audit log, so they are asked for again only rarely.
class Faults {
 public:
  Faults(std::string cluster, ErrorCounter count)
      : cluster_(std::move(cluster)), count_(std::move(count)) {}

  void BeginPoll();
  [[nodiscard]] std::int64_t PollNumber() const { return poll_; }
  [[nodiscard]] const std::string& Cluster() const { return cluster_; }

  void Count(std::string_view request, const kafka::Error& error);
  void Count(std::string_view request, std::string_view error);
  // Also logs it, unless it is part of a cluster's ordinary life, such as a leader that moved.
  void Report(std::string_view request, const kafka::Error& error, std::string_view subject = {});

  // The same for a request that needs `right` on `name`.
  void Report(std::string_view request, const kafka::Error& error, const Right& right,
              const std::string& name);
  // Logs the first refusal only.
  void Denied(const Right& right, const std::string& name);
  // True while `right` should not be asked for.
  [[nodiscard]] bool Resting(const Right& right, const std::string& name) const;
  // Each right that has been refused, and on which name.
  [[nodiscard]] auto Denials() const { return std::views::keys(denied_in_poll_); }

 private:
  std::string cluster_;
  ErrorCounter count_;
  std::int64_t poll_ = 0;
  std::map<std::pair<const Right*, std::string>, std::int64_t> denied_in_poll_;
};

}  // namespace lagwatch::poll

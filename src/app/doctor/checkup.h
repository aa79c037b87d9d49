// The checks of `lagwatch doctor`. Each blocks until it has its answers or has timed out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/settings.h"
#include "kafka/admin.h"

namespace lagwatch::app {

struct Finding {
  enum class Result : std::uint8_t {
    kGood,
    kLimited,  // lagwatch works, with less to show.
    kUntested,
    kFault,
  };

  Result result = Result::kGood;
  std::string text;  // These two may hold a stranger's text.
  std::string fix;
};

using Findings = std::vector<Finding>;

struct Reachability {
  Findings bootstrap;
  Findings brokers;
  std::optional<BrokerId> informant;  // A broker that answers.
};

// Tries each bootstrap server, then each address that the brokers advertise.
Reachability CheckAddresses(const config::Cluster& settings, const kafka::Credentials& credentials);

struct Abilities {
  Findings rights;
  Findings features;
};

// Polls once as lagwatch would, then tries what the optional features need.
Abilities CheckRights(const config::Cluster& cluster, const kafka::Credentials& credentials,
                      BrokerId informant);

// Sends one request and waits for its answer, which comes within the admin's time-out.
template <typename Request>
kafka::Result<typename Request::Answer> Call(kafka::Admin& admin, BrokerId broker,
                                             const Request& request) {
  std::optional<kafka::Result<typename Request::Answer>> answer;
  admin.Send(broker, request, [&](auto result) { answer = std::move(result); });
  while (!answer) admin.Dispatch(SteadyNow() + std::chrono::seconds(1));
  return *std::move(answer);
}

}  // namespace lagwatch::app

// The checks of `lagwatch doctor`. Each blocks until it has its answers or has timed out. What is
// wrong with the cluster is a Finding, and is not thrown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.h"
#include "kafka/login/credentials.h"

namespace lagwatch::app {

// One line of the doctor's output.
struct Finding {
  enum class Result : std::uint8_t {
    kGood,
    kLimited,  // lagwatch works, with less to show.
    kUntested,
    kFault,
  };

  Result result = Result::kGood;
  std::string text;  // These two may hold untrusted text.
  std::string fix;
};

using Findings = std::vector<Finding>;

struct Reachability {
  Findings bootstrap;
  Findings brokers;
  bool any_broker_answers = false;
};

// Tries each bootstrap server, then each address that the brokers advertise, and then librdkafka's
// kind of connection.
Reachability CheckAddresses(const config::Cluster& settings, const kafka::Credentials& credentials);

struct Abilities {
  Findings rights;
  Findings features;
};

// Polls once as lagwatch would, then tries what the optional features need.
Abilities CheckRights(const config::Cluster& cluster);

}  // namespace lagwatch::app

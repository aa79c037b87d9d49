#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <future>
#include <map>
#include <memory>

#include "app/doctor/checkup.h"
#include "kafka/reach.h"

namespace lagwatch::app {
namespace {

using kafka::Obstacle;
using kafka::Step;
using Result = Finding::Result;

std::string StepsOf(const kafka::Credentials& credentials) {
  return absl::StrCat("name, connection", credentials.UsesTls() ? ", TLS" : "",
                      credentials.UsesSasl() ? ", login" : "");
}

Obstacle Silence(const kafka::Admin& admin, const std::string& address, const kafka::Error& error) {
  const std::string complaint = admin.Complaint(address);
  return {kafka::StepOf(complaint), complaint.empty() ? error.Name() : complaint};
}

// `source` is the setting that the address comes from.
Finding Explain(const std::string& subject, const Obstacle& obstacle, std::string_view source) {
  const auto fault = [&](std::string_view problem, std::string fix) {
    // A complaint ends with its own fix, where one is known.
    const std::size_t split = obstacle.cause.rfind("; ");
    if (split != std::string::npos)
      return Finding{Result::kFault,
                     absl::StrCat(subject, problem, obstacle.cause.substr(0, split)),
                     obstacle.cause.substr(split + 2)};
    return Finding{Result::kFault, absl::StrCat(subject, problem, obstacle.cause), std::move(fix)};
  };
  switch (obstacle.step) {
    case Step::kName:
      return fault(": the name does not resolve from here: ",
                   absl::StrCat("correct ", source, ", or your DNS"));
    case Step::kConnection:
      return fault(": no connection: ",
                   absl::StrCat("check that the broker runs, that no firewall is in the way, and "
                                "the host and port in ",
                                source));
    case Step::kTls:
      return fault(": TLS failed: ", "check the broker's certificate, and the --tls options");
    case Step::kLogin:
      return fault(": login failed: ", "check the --sasl options against the listener's");
    default:
      return fault(": connected, but Kafka does not answer: ",
                   "check that this is a broker's client port, and that --tls.enabled and "
                   "--sasl.enabled match its listener; raise --poll.timeout on a slow network");
  }
}

struct Trial {
  std::unique_ptr<kafka::Admin> admin;
  std::vector<Broker> brokers;
  std::optional<Obstacle> obstacle;
};

// With a client of its own, so that no other server can answer for it.
Trial TryServer(config::Cluster settings, const std::string& address) {
  const Duration timeout = settings.poll.timeout;
  Trial trial{.obstacle = kafka::TryConnecting(address, timeout)};
  if (trial.obstacle) return trial;
  settings.connection.servers = {address};
  auto admin = kafka::Credentials::Read(settings.connection).and_then([&](const auto& credentials) {
    return kafka::Admin::Open(settings.name, credentials, timeout);
  });
  if (!admin) return {.obstacle = Obstacle{kafka::StepOf(admin.error()), admin.error()}};
  trial.admin = std::move(*admin);
  // The extra second lets the library give up first, and say at which step.
  if (auto survey = trial.admin->SurveyTopics(timeout + std::chrono::seconds(1))) {
    trial.brokers = std::move(survey->brokers);
  } else if (trial.brokers = trial.admin->FailedBrokers(); trial.brokers.empty()) {
    trial.obstacle = Silence(*trial.admin, "", survey.error());
  }
  return trial;
}

// All at once, so that many silent brokers take no longer than one.
std::map<BrokerId, Obstacle> TryBrokers(kafka::Admin& admin, const std::vector<Broker>& brokers,
                                        Duration timeout) {
  std::vector<std::future<std::optional<Obstacle>>> connections;
  connections.reserve(brokers.size());
  for (const Broker& broker : brokers) {
    connections.push_back(
        std::async(std::launch::async, kafka::TryConnecting, broker.address, timeout));
  }
  std::map<BrokerId, Obstacle> obstacles;
  std::size_t waiting = 0;
  for (std::size_t i = 0; i < brokers.size(); ++i) {
    const Broker& broker = brokers[i];
    if (auto obstacle = connections[i].get()) {
      obstacles[broker.id] = *std::move(obstacle);
      continue;
    }
    ++waiting;
    admin.Send(broker.id, kafka::Ping(), [&](const auto& answer) {
      --waiting;
      if (!answer) obstacles[broker.id] = Silence(admin, broker.address, answer.error());
    });
  }
  while (waiting > 0) admin.Dispatch(SteadyNow() + timeout);
  return obstacles;
}

void CheckBrokers(Trial& trial, const std::string& steps, Duration timeout, Reachability& found) {
  std::ranges::sort(trial.brokers, {}, &Broker::id);
  const auto obstacles = TryBrokers(*trial.admin, trial.brokers, timeout);
  for (const Broker& broker : trial.brokers) {
    const std::string subject =
        absl::StrCat("broker ", std::to_underlying(broker.id), " advertises ", broker.address);
    if (std::ranges::count(trial.brokers, broker.address, &Broker::address) > 1) {
      found.brokers.push_back({Result::kFault, subject + ", and so does another broker",
                               "give each broker an address of its own in advertised.listeners"});
    } else if (const auto obstacle = obstacles.find(broker.id); obstacle != obstacles.end()) {
      found.brokers.push_back(Explain(subject, obstacle->second, "its advertised.listeners"));
    } else {
      found.brokers.push_back({.text = absl::StrCat(subject, ": ", steps)});
      found.informant = broker.id;
    }
  }
  if (trial.brokers.empty()) {
    found.brokers.push_back(
        {Result::kFault, "the cluster lists no broker", "wait until it has started"});
  }
}

}  // namespace

Reachability CheckAddresses(const config::Cluster& settings,
                            const kafka::Credentials& credentials) {
  const std::vector<std::string> servers =
      absl::StrSplit(credentials.Servers(), absl::ByAnyChar(", "), absl::SkipEmpty());
  std::vector<std::future<Trial>> trials;
  trials.reserve(servers.size());
  for (const std::string& server : servers)
    trials.push_back(std::async(std::launch::async, TryServer, settings, server));

  Reachability found;
  std::optional<Trial> working;
  for (std::size_t i = 0; i < servers.size(); ++i) {
    Trial trial = trials[i].get();
    if (trial.obstacle) {
      found.bootstrap.push_back(Explain(servers[i], *trial.obstacle, "--kafka.server"));
      continue;
    }
    found.bootstrap.push_back({.text = servers[i] + ": " + StepsOf(credentials)});
    if (!working) working = std::move(trial);
  }
  if (working) CheckBrokers(*working, StepsOf(credentials), settings.poll.timeout, found);
  return found;
}

}  // namespace lagwatch::app

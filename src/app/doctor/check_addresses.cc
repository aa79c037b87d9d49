#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <memory>

#include "app/doctor/checks.h"
#include "kafka/net/network.h"
#include "poll/client/session_keeper.h"
#include "poll/topics/metadata.h"

namespace lagwatch::app {
namespace {

using kafka::ConnectionError;
using kafka::Step;
using Result = Finding::Result;
using Trials = std::map<BrokerId, std::expected<poll::BrokerAddresses, ConnectionError>>;

Finding Passed(const std::string& subject, const kafka::Credentials& credentials) {
  return {.text = absl::StrCat(subject, ": name, connection", credentials.UsesTls() ? ", TLS" : "",
                               credentials.UsesSasl() ? ", login" : "")};
}

// `source` is the setting that the address comes from.
Finding Explain(const std::string& subject, const ConnectionError& error, std::string_view source) {
  const auto fault = [&](std::string_view problem, const std::string& usual_fix) {
    return Finding{Result::kFault, absl::StrCat(subject, ": ", problem, ": ", error.cause),
                   error.fix.empty() ? usual_fix : error.fix};
  };
  switch (error.step) {
    case Step::kName:
      return fault("the name does not resolve from here",
                   absl::StrCat("correct ", source, ", or your DNS"));
    case Step::kConnection:
      return fault("no connection",
                   absl::StrCat("check that the broker runs, that no firewall is in the way, and "
                                "the host and port in ",
                                source));
    case Step::kTls:
      return fault("TLS failed", "check the broker's certificate, and the --tls options");
    case Step::kLogin:
      return fault("login failed", "check the --sasl options against the listener's");
    default:
      return fault("connected, but Kafka does not answer",
                   "check that this is a broker's client port, and that --tls.enabled and "
                   "--sasl.enabled match its listener; raise --poll.timeout on a slow network");
  }
}

ConnectionError BadMetadata(kafka::Error error) {
  if (error == kafka::Error::kLeaderNotAvailable)
    return {Step::kAnswer, "the cluster lists no broker", "wait until it has started"};
  return {Step::kAnswer, "Metadata failed with " + Name(error)};
}

// Asks each of the client's addresses for the brokers. All at once, so that many silent ones take
// no longer than one.
Trials TryAll(poll::ClusterClient& client, Instant deadline) {
  Trials trials;
  const poll::Handler<kafka::Metadata> take = [&](const auto&, auto& response, auto& exchange) {
    trials[exchange.broker] = response.and_then(poll::ToClusterMetadata)
                                  .transform([](const auto& metadata) { return metadata.brokers; })
                                  .transform_error(BadMetadata);
  };
  for (const auto& [id, link] : client.Links()) client.Send(id, kafka::Metadata{}, take);
  client.AwaitQuietly(deadline);
  for (const auto& [id, link] : client.Links()) {
    trials.try_emplace(id, std::unexpect,
                       link.LastError().value_or(ConnectionError{Step::kAnswer, "it is too slow"}));
  }
  return trials;
}

Findings CheckBrokers(poll::ClusterSession& session, Instant deadline) {
  const poll::BrokerAddresses addresses = session.brokers.Addresses();
  Findings findings;
  for (const auto& [id, trial] : TryAll(session.brokers, deadline)) {
    const config::Address& address = addresses.at(id);
    const std::string subject =
        absl::StrCat("broker ", poll::IdText(id), " advertises ", address.Text());
    if (std::ranges::count(std::views::values(addresses), address) > 1) {
      findings.push_back({Result::kFault, subject + ", and so does another broker",
                          "give each broker an address of its own in advertised.listeners"});
    } else if (!trial) {
      findings.push_back(Explain(subject, trial.error(), "its advertised.listeners"));
    } else {
      findings.push_back(Passed(subject, session.credentials));
    }
  }
  return findings;
}

// Records are read through librdkafka, which connects and logs in by itself.
Finding CheckRecordReader(const poll::ClusterSession& session, Instant deadline) {
  const std::string subject = "librdkafka, which reads records";
  if (session.credentials.Sasl().delegation_token) {
    return {Result::kLimited,
            subject + ", cannot use a delegation token, so lagwatch works as without Read rights",
            "log in as the token's owner"};
  }
  const auto finder = session.login->FindRecords(session.ServersForReaders(), session.timeout);
  if (!finder) return {Result::kFault, subject + ": " + finder.error(), "check --kafka.property"};
  if (const auto error = (*finder)->TryConnecting(deadline))
    return Explain(subject, *error, "advertised.listeners");
  return Passed(subject, session.credentials);
}

}  // namespace

Reachability CheckAddresses(const config::Cluster& settings,
                            const kafka::Credentials& credentials) {
  const auto network = kafka::MakeNetwork();
  auto login = network->StartSession(settings.name, credentials);
  if (!login) return {.bootstrap = {{Result::kFault, login.error()}}};
  poll::EventLoop loop(*network);
  poll::ErrorTracker errors(settings.name, [](const std::string&, const std::string&) {});
  poll::ClusterSession session(loop, errors, std::move(*login), credentials, settings.poll.timeout);
  // Each step of a connection has the whole time-out.
  const auto deadline = [&] { return loop.Now() + (5 * settings.poll.timeout); };

  Reachability found;
  for (const auto& [place, trial] : TryAll(session.bootstrap, deadline())) {
    const std::string server = session.bootstrap.Links().at(place).GetAddress().Text();
    found.bootstrap.push_back(trial ? Passed(server, credentials)
                                    : Explain(server, trial.error(), "--kafka.server"));
    if (trial && session.brokers.Links().empty()) session.brokers.SetBrokers(*trial);
  }
  found.brokers = CheckBrokers(session, deadline());
  found.any_broker_answers = static_cast<bool>(session.brokers.AnyUp());
  if (found.any_broker_answers) found.brokers.push_back(CheckRecordReader(session, deadline()));
  return found;
}

}  // namespace lagwatch::app

#include "poll/client/session_keeper.h"

#include <utility>

#include "log/log.h"

namespace lagwatch::poll {
namespace {

using Role = LinkSettings::Role;

bool Matches(const ClusterSession* session, const kafka::Credentials& credentials,
             const config::Poll& poll) {
  return session != nullptr && session->credentials == credentials &&
         session->timeout == poll.timeout;
}

}  // namespace

ClusterSession::ClusterSession(EventLoop& loop, ErrorTracker& errors,
                               std::shared_ptr<kafka::Session> started, kafka::Credentials used,
                               Duration silence_limit)
    : login(std::move(started)),
      credentials(std::move(used)),
      timeout(silence_limit),
      bootstrap(loop, {login, &errors, Role::kBootstrap, silence_limit}),
      brokers(loop, {login, &errors, Role::kPolling, silence_limit}),
      share_coordinators(loop, {login, &errors, Role::kLookUps, 2 * silence_limit}) {
  BrokerAddresses servers;
  for (std::int32_t place = 0; const config::Address& server : credentials.Servers()) {
    servers[BrokerId{place}] = server;
    ++place;
  }
  bootstrap.SetBrokers(servers);
}

std::string ClusterSession::ServersForReaders() const {
  // The library starts a thread for each.
  constexpr std::size_t kMostServers = 3;
  std::vector<config::Address> servers;
  for (const auto& [id, link] : brokers.Links()) {
    if (link.Health() == BrokerHealth::kUp && servers.size() < kMostServers)
      servers.push_back(link.GetAddress());
  }
  return kafka::JoinAddresses(servers.empty() ? credentials.Servers() : servers);
}

bool SessionKeeper::Refresh(const config::Cluster& settings) {
  const auto complain = [&](const std::string& cause) {
    log::Error(current_ ? "cannot use the new connection settings, so the old ones stay"
                        : "cannot connect",
               {{"cluster", settings.name}, {"cause", cause}});
    return false;
  };
  const auto credentials = kafka::Credentials::Read(settings.connection);
  if (!credentials) return complain(credentials.error());
  if (Matches(current_.get(), *credentials, settings.poll)) {
    candidate_.reset();
    return false;
  }
  if (!Matches(candidate_.get(), *credentials, settings.poll)) {
    candidate_.reset();
    auto login = environment_.StartSession(settings.name, *credentials);
    if (!login) return complain(login.error());
    candidate_ = std::make_unique<ClusterSession>(loop_, errors_, std::move(*login), *credentials,
                                                  settings.poll.timeout);
  }

  const bool same_cluster = current_ && current_->credentials.Servers() == credentials->Servers();
  const Maybe<BrokerId> working = same_cluster ? current_->brokers.AnyUp() : std::nullopt;
  if (working && !CandidateIsAccepted(*working)) return false;
  if (current_) log::Info("connected with the new settings", {{"cluster", settings.name}});
  current_ = std::move(candidate_);
  return true;
}

// Tries the new login on `broker`. It does not wait for the answer, so a later call tells the
// result.
bool SessionKeeper::CandidateIsAccepted(BrokerId broker) {
  ClusterClient& trial = candidate_->brokers;
  trial.SetBrokers(current_->brokers.Addresses());
  if (trial.AnyUp()) return true;
  const BrokerLink& link = trial.Links().at(broker);
  if (link.LastError()) {
    log::Warn("the cluster does not accept the new connection settings, so the old ones stay",
              {{"cluster", errors_.Cluster()}, {"cause", link.LastError()->Text()}});
  } else if (!link.IsBusy()) {
    trial.Send(broker, kafka::Metadata{}, Handler<kafka::Metadata>([](auto&&...) {}));
  }
  return false;
}

}  // namespace lagwatch::poll

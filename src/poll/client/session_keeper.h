#pragma once

#include <memory>
#include <string>

#include "config/settings.h"
#include "kafka/environment.h"
#include "poll/client/cluster_client.h"

namespace lagwatch::poll {

// One login to a cluster, and the polls' connections that use it.
struct ClusterSession {
  ClusterSession(EventLoop& loop, ErrorTracker& errors, std::shared_ptr<kafka::Session> started,
                 kafka::Credentials used, Duration silence_limit);

  // Where a reader of records should begin: brokers that answer, or else the bootstrap servers.
  [[nodiscard]] std::string ServersForReaders() const;
  // A reader's request may take this long, as it can wait behind others.
  [[nodiscard]] Duration TimeoutForReaders() const { return timeout * 5 / 2; }

  const std::shared_ptr<kafka::Session> login;
  const kafka::Credentials credentials;
  const Duration timeout;
  ClusterClient bootstrap;  // The ids are places in credentials.Servers().
  ClusterClient brokers;
  ClusterClient share_coordinators;  // The same brokers, for share groups' offsets alone.
};

// Keeps a session that matches the settings and the files they name. A new login takes over only
// once the cluster has accepted it, so a half-finished rotation causes no gap. For the cluster's
// thread.
class SessionKeeper {
 public:
  SessionKeeper(kafka::Environment& environment, EventLoop& loop, ErrorTracker& errors)
      : environment_(environment), loop_(loop), errors_(errors) {}

  // Reads the settings and their files again. True if Current changed. If they are unusable, it
  // logs why and keeps the old session. Never waits for a broker.
  bool Refresh(const config::Cluster& settings);
  // Null until the settings have first been usable.
  [[nodiscard]] ClusterSession* Current() const { return current_.get(); }

 private:
  bool CandidateIsAccepted(BrokerId broker);

  kafka::Environment& environment_;
  EventLoop& loop_;
  ErrorTracker& errors_;
  std::unique_ptr<ClusterSession> current_;
  std::unique_ptr<ClusterSession> candidate_;  // A new login that has yet to be accepted.
};

}  // namespace lagwatch::poll

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kafka/environment.h"
#include "simulated_cluster.h"

namespace lagwatch::poll::simulation {

struct SimulatedSocket;

// The Environment of a SimulatedCluster. Time passes only in Wait, and takes none. The broker with
// the id 2 is at b2:1. As in Kafka, it serves each connection's requests one after the other.
class SimulatedNetwork final : public kafka::Environment {
 public:
  explicit SimulatedNetwork(SimulatedCluster& cluster) : cluster_(cluster) {}

  [[nodiscard]] Moment Now() const override {
    return {cluster_.now, WallTime(cluster_.now.time_since_epoch())};
  }
  void Wait(Instant deadline) override;
  void Sleep(Instant deadline) override {
    while (Now().steady < deadline) Wait(deadline);
  }
  void Wake() override {}
  kafka::Session::Opened<kafka::Session> StartSession(const std::string& cluster,
                                                      const kafka::Credentials&) override;

  void At(Instant time, std::function<void()> action) { agenda_.emplace(time, std::move(action)); }
  void SetState(BrokerId broker, SimulatedBroker::State state);
  void CutConnections(BrokerId broker);
  // The cluster goes on, and lagwatch does not.
  void PauseProcess(Duration pause) {
    paused_until_ = std::max(paused_until_, cluster_.now + pause);
  }

  // Runs just before a broker answers a request.
  std::function<void(BrokerId, const kafka::Api&)> before_answer;
  bool threads_run_out = false;  // So no reader of records can be opened.

  std::map<std::string_view, int> requests;  // By name.
  int bootstraps = 0;                        // Connections to bootstrap servers.
  std::vector<Instant> rebuffs;
  int logins = 0;
  int expired_logins = 0;  // Requests that came after their session's end.
  Duration paused{};       // In all.

 private:
  friend class SimulatedConnection;
  friend class SimulatedSession;
  using Socket = std::shared_ptr<SimulatedSocket>;

  Socket Open(BrokerId broker);
  void Work(const Socket& socket);
  void Greet(const Socket& socket);
  void Answer(const Socket& socket);
  void Deliver(const Socket& socket, kafka::Connection::Event event);
  [[nodiscard]] Duration TimeFor(const SimulatedSocket& socket) const;

  SimulatedCluster& cluster_;
  std::multimap<Instant, std::function<void()>> agenda_;
  std::vector<std::weak_ptr<SimulatedSocket>> sockets_;
  Instant paused_until_;
  bool news_ = false;
};

}  // namespace lagwatch::poll::simulation

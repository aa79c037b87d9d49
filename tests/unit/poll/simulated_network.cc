#include "simulated_network.h"

#include <gtest/gtest.h>

#include <deque>

#include "kafka/protocol/share_groups.h"
#include "kafka/protocol/streams_groups.h"

namespace lagwatch::poll::simulation {

using kafka::Connection;
using kafka::ConnectionError;
using kafka::Step;

struct SimulatedSocket {
  struct Request {
    const kafka::Api* api;
    std::int16_t version;
    std::string body;
  };

  BrokerId broker{};
  bool greeted = false;
  bool working = false;
  bool closed = false;
  Instant login_expires = Instant::max();
  Instant muted_until;
  std::deque<Request> requests;
  std::deque<Connection::Event> events;
  std::uint64_t progress = 0;
};

class SimulatedConnection final : public Connection {
 public:
  SimulatedConnection(SimulatedNetwork& network, BrokerId broker)
      : network_(network), socket_(network.Open(broker)) {}
  SimulatedConnection(const SimulatedConnection&) = delete;
  SimulatedConnection& operator=(const SimulatedConnection&) = delete;
  ~SimulatedConnection() override { socket_->closed = true; }

  void Send(const kafka::Api& api, std::int16_t version, std::string_view body) override {
    EXPECT_TRUE(socket_->greeted);
    ++network_.requests[api.name];
    socket_->requests.push_back({&api, version, std::string(body)});
    network_.Work(socket_);
  }

  std::optional<Event> NextEvent() override {
    if (socket_->events.empty()) return std::nullopt;
    Event event = std::move(socket_->events.front());
    socket_->events.pop_front();
    return event;
  }

  [[nodiscard]] std::uint64_t Progress() const override { return socket_->progress; }
  [[nodiscard]] Step CurrentStep() const override { return Step::kAnswer; }

 private:
  SimulatedNetwork& network_;
  std::shared_ptr<SimulatedSocket> socket_;
};

namespace {

// It reads when it is asked for news, from each partition whose leader is running.
class SimulatedFollower final : public kafka::LogFollower {
 public:
  explicit SimulatedFollower(const SimulatedCluster& cluster) : cluster_(cluster) {}

  void Start(PartitionId partition, Offset from) override { next_[partition] = from; }
  void Await(const kafka::LogPositions& /*ends*/, Instant /*deadline*/) override {}

  News Take() override {
    News news;
    for (auto& [partition, next] : next_) {
      const BrokerId leader = cluster_.log.at(partition).leader;
      if (cluster_.brokers.at(leader).state != State::kRunning) continue;
      if (cluster_.log_state == Log::kOutOfReach) continue;
      const Offset reached = std::max(
          next, Offset{std::to_underlying(cluster_.LogEnd()) - cluster_.follower_delay.count()});
      if (next < reached) Read(partition, next, reached, news);
      next = reached;
      served_[partition] = next;
    }
    news.positions = served_;
    return news;
  }

 private:
  void Read(PartitionId partition, Offset from, Offset to, News& news) const {
    for (const auto& [id, group] : cluster_.groups) {
      if (!group.fixed_commit && cluster_.PartitionOf(id) == partition) news.groups.insert(id);
    }
    for (const LogRecord& record : cluster_.records) {
      const Offset offset{(record.time - kBeginning).count()};
      if (record.partition != partition || offset < from || offset >= to) continue;
      news.groups.insert(record.group);
      if (cluster_.log_state == Log::kUndecodable) {
        news.undecodable.insert(record.group);
      } else {
        news.events.push_back(record.event);
      }
    }
  }

  const SimulatedCluster& cluster_;
  kafka::LogPositions next_;
  kafka::LogPositions served_;
};

// Simulated topics have no markers and no gaps.
class SimulatedFinder final : public kafka::NextRecordFinder {
 public:
  explicit SimulatedFinder(SimulatedCluster& cluster)
      : cluster_(cluster), logged_in_(cluster.now + cluster.finder_login) {
    ++cluster.finders_opened;
  }

  std::vector<std::string> Answer(std::span<Question* const> questions, Instant deadline) override {
    cluster_.now = std::max(cluster_.now, std::min(logged_in_, deadline));
    for (Question* question : questions) {
      if (logged_in_ > deadline || question->topic == cluster_.unfetchable_topic) {
        cluster_.now = deadline;
        continue;
      }
      question->answered = true;
      question->offset = question->from;
    }
    return {};
  }
  std::optional<ConnectionError> TryConnecting(Instant) override { return std::nullopt; }

 private:
  SimulatedCluster& cluster_;
  Instant logged_in_;
};

}  // namespace

class SimulatedSession final : public kafka::Session {
 public:
  explicit SimulatedSession(SimulatedNetwork& network) : network_(network) {}

  std::unique_ptr<Connection> Connect(const config::Address& address, bool is_bootstrap) override {
    if (is_bootstrap) ++network_.bootstraps;
    // A damaged answer can name any host.
    const bool is_ours = address.host.size() > 1 && address.host.front() == 'b';
    const auto id = is_ours ? std::strtol(address.host.c_str() + 1, nullptr, 10) : 0;
    return std::make_unique<SimulatedConnection>(network_, static_cast<BrokerId>(id));
  }

  Opened<kafka::LogFollower> FollowLog(const std::string&, Duration, Duration) override {
    if (network_.threads_run_out) return std::unexpected("cannot start a thread");
    return std::make_unique<SimulatedFollower>(network_.cluster_);
  }

  Opened<kafka::NextRecordFinder> FindRecords(const std::string&, Duration) override {
    if (network_.threads_run_out) return std::unexpected("cannot start a thread");
    return std::make_unique<SimulatedFinder>(network_.cluster_);
  }

 private:
  SimulatedNetwork& network_;
};

void SimulatedNetwork::Wait(Instant deadline) {
  const Instant began = cluster_.now;
  news_ = false;
  Instant resume = deadline;
  while (!agenda_.empty() && agenda_.begin()->first <= std::max(resume, paused_until_)) {
    const auto next = agenda_.extract(agenda_.begin());
    cluster_.now = std::max(cluster_.now, next.key());
    next.mapped()();
    if (news_) resume = std::min(resume, cluster_.now);
  }
  resume = std::max(resume, began);
  cluster_.now = std::max(resume, paused_until_);
  paused += cluster_.now - resume;
}

kafka::Session::Opened<kafka::Session> SimulatedNetwork::StartSession(const std::string&,
                                                                      const kafka::Credentials&) {
  return std::make_unique<SimulatedSession>(*this);
}

void SimulatedNetwork::SetState(BrokerId broker, State state) {
  cluster_.brokers.at(broker).state = state;
  if (state == State::kKilled) CutConnections(broker);
  for (const auto& open : sockets_) {
    if (const Socket socket = open.lock()) Work(socket);
  }
}

void SimulatedNetwork::CutConnections(BrokerId broker) {
  for (const auto& open : sockets_) {
    const Socket socket = open.lock();
    if (socket && socket->broker == broker)
      Deliver(socket, ConnectionError{Step::kAnswer, "disconnected"});
  }
}

SimulatedNetwork::Socket SimulatedNetwork::Open(BrokerId broker) {
  std::erase_if(sockets_, [](const auto& socket) { return socket.expired(); });
  const auto socket = std::make_shared<SimulatedSocket>(broker);
  const auto known = cluster_.brokers.find(broker);
  if (known == cluster_.brokers.end() || known->second.state == State::kKilled) {
    Deliver(socket, ConnectionError{Step::kConnection, "Connection refused"});
  } else {
    sockets_.push_back(socket);
    Work(socket);
  }
  return socket;
}

Duration SimulatedNetwork::TimeFor(const SimulatedSocket& socket) const {
  if (!socket.greeted) return cluster_.round_trip;
  const SimulatedBroker& broker = cluster_.brokers.at(socket.broker);
  const auto& [api, version, body] = socket.requests.front();
  if (api->key == kafka::ListOffsets::kApi.key && broker.time_look_up_delay > 0ms) {
    const auto request = kafka::Decode<kafka::ListOffsets>(*api, version, body);
    if (request->topics.at(0).partitions.at(0).timestamp >= 0) return broker.time_look_up_delay;
  }
  if (api->key == kafka::DescribeShareGroupOffsets::kApi.key) {
    const auto request = kafka::Decode<kafka::DescribeShareGroupOffsets>(*api, version, body);
    const auto group = cluster_.groups.find(request->groups.at(0).id);
    if (group != cluster_.groups.end() && group->second.share_offsets_delay > 0ms)
      return group->second.share_offsets_delay;
  }
  if (api->key == kafka::OffsetFetch::kApi.key && broker.time_per_group > 0ms) {
    return broker.time_per_group *
           std::ssize(kafka::Decode<kafka::OffsetFetch>(*api, version, body)->groups);
  }
  const auto delay = broker.delays.find(api->key);
  return delay == broker.delays.end() ? 1ms : delay->second;
}

// Starts on the socket's next piece of work, unless one is under way.
void SimulatedNetwork::Work(const Socket& socket) {
  if (socket->closed || socket->working || (socket->greeted && socket->requests.empty())) return;
  socket->working = true;
  At(std::max(cluster_.now, socket->muted_until) + TimeFor(*socket), [this, socket] {
    socket->working = false;
    if (socket->closed || cluster_.brokers.at(socket->broker).state != State::kRunning) return;
    socket->greeted ? Answer(socket) : Greet(socket);
    Work(socket);
  });
}

void SimulatedNetwork::Greet(const Socket& socket) {
  using namespace kafka;
  if (const auto& rebuff = cluster_.brokers.at(socket->broker).rebuff) {
    rebuffs.push_back(cluster_.now);
    Deliver(socket, *rebuff);
    return;
  }
  Connection::Ready ready{.session_lifetime = cluster_.session_lifetime};
  for (const Api* api :
       {&Metadata::kApi, &ListOffsets::kApi, &DescribeConfigs::kApi, &ListGroups::kApi,
        &OffsetFetch::kApi, &DescribeGroups::kApi, &ConsumerGroupDescribe::kApi,
        &StreamsGroupDescribe::kApi, &ShareGroupDescribe::kApi, &DescribeShareGroupOffsets::kApi}) {
    const auto cap = cluster_.newest_versions.find(api->key);
    const std::int16_t newest = cap == cluster_.newest_versions.end() ? api->newest : cap->second;
    if (newest >= 0) ready.versions.apis.push_back({api->key, 0, newest});
  }
  if (cluster_.session_lifetime) socket->login_expires = cluster_.now + *cluster_.session_lifetime;
  socket->greeted = true;
  ++logins;
  Deliver(socket, std::move(ready));
}

void SimulatedNetwork::Answer(const Socket& socket) {
  if (cluster_.now > socket->login_expires) {
    ++expired_logins;
    Deliver(socket, ConnectionError{Step::kAnswer, "disconnected"});
    return;
  }
  const SimulatedSocket::Request request = std::move(socket->requests.front());
  socket->requests.pop_front();
  if (before_answer) before_answer(socket->broker, *request.api);
  const auto& old_view = cluster_.brokers.at(socket->broker).old_view;
  const auto body =
      std::make_shared<std::string>(Respond(old_view ? *old_view : cluster_, socket->broker,
                                            *request.api, request.version, request.body));
  if (cluster_.rewrite_answer) cluster_.rewrite_answer(*body);
  socket->muted_until = cluster_.now + cluster_.brokers.at(socket->broker).throttle;
  if (body->size() > cluster_.max_answer_bytes) {
    Deliver(socket, Connection::TooLarge{});
    return;
  }
  Deliver(socket, Connection::Answer{body, *body});
}

void SimulatedNetwork::Deliver(const Socket& socket, Connection::Event event) {
  if (socket->closed) return;
  socket->closed = std::holds_alternative<ConnectionError>(event) ||
                   std::holds_alternative<Connection::TooLarge>(event);
  At(cluster_.now + cluster_.round_trip, [this, socket, event = std::move(event)] {
    socket->events.push_back(event);
    ++socket->progress;
    news_ = true;
  });
}

}  // namespace lagwatch::poll::simulation

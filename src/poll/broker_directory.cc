#include "poll/broker_directory.h"

#include <algorithm>

#include "log/log.h"

namespace lagwatch::poll {

void BrokerDirectory::Update(const std::vector<Broker>& listed) {
  if (listed.empty()) return;  // A broker that is starting up may know of none.
  for (auto& [id, entry] : brokers_) entry.broker.listed = false;
  for (const Broker& broker : listed) brokers_[broker.id].broker = broker;
}

std::vector<BrokerId> BrokerDirectory::Listed() const {
  std::vector<BrokerId> ids;
  for (const auto& [id, entry] : brokers_) {
    if (entry.broker.listed) ids.push_back(id);
  }
  return ids;
}

std::optional<BrokerId> BrokerDirectory::Informant(const Pipeline& pipeline) {
  const std::vector<BrokerId> ids = Listed();
  const auto merit = [&](BrokerId id) {
    return std::tuple(!pipeline.IsDown(id), pipeline.IsUp(id).has_value(), id == informant_);
  };
  const auto best = std::ranges::max_element(ids, {}, merit);
  informant_ = best == ids.end() || pipeline.IsDown(*best) ? std::nullopt : std::optional(*best);
  return informant_;
}

std::vector<Broker> BrokerDirectory::Conclude(const Round& round,
                                              const std::set<BrokerId>& absent) {
  for (const BrokerId id : absent) brokers_.try_emplace(id, Broker{.id = id, .listed = false});
  std::erase_if(brokers_, [&](const auto& entry) {
    if (entry.second.broker.listed) return false;
    round.pipeline.Forget(entry.first);
    return !absent.contains(entry.first);
  });

  std::vector<Broker> brokers;
  for (auto& [id, entry] : brokers_) {
    Broker& broker = entry.broker;
    broker.up = broker.listed ? round.pipeline.IsUp(id) : false;
    brokers.push_back(broker);
    const log::Field cluster{"cluster", round.faults.Cluster()};
    const log::Field number{"id", std::to_string(std::to_underlying(id))};
    if (broker.up == false) {
      entry.reported_down = true;
      const std::string cause = broker.listed ? round.pipeline.Admin().Complaint(broker.address)
                                              : "the cluster no longer lists it";
      log::Warn(
          "a broker does not answer; if it is running, check its advertised.listeners and your DNS",
          {cluster, number, {"address", broker.address}, {"cause", cause}});
    } else if (broker.up && std::exchange(entry.reported_down, false)) {
      log::Info("a broker answers again", {cluster, number, {"address", broker.address}});
    }
  }
  return brokers;
}

}  // namespace lagwatch::poll

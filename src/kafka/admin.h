#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "kafka/error.h"
#include "kafka/login/credentials.h"
#include "kafka/requests.h"
#include "model/units.h"

namespace lagwatch::kafka {

template <typename Request>
using Callback = std::move_only_function<void(Result<typename Request::Answer>)>;

// Lets the library choose. It may choose a broker that is down.
inline constexpr BrokerId kAnyBroker{-1};

// Sends requests to named brokers without waiting. One thread sends and dispatches; the surveys
// and Complaint may be called from others.
class Admin {
 public:
  // A request fails once `timeout` has passed.
  static std::expected<std::unique_ptr<Admin>, std::string> Open(const std::string& cluster,
                                                                 const Credentials& credentials,
                                                                 Duration timeout);
  ~Admin();

  // `done` is called once, from Dispatch, unless the Admin is destroyed first.
  void Send(BrokerId broker, const DescribeCluster& request, Callback<DescribeCluster> done);
  void Send(BrokerId broker, const DescribeTopics& request, Callback<DescribeTopics> done);
  void Send(BrokerId broker, const DescribeRetention& request, Callback<DescribeRetention> done);
  void Send(BrokerId broker, const ListGroups& request, Callback<ListGroups> done);
  void Send(BrokerId broker, const DescribeGroup& request, Callback<DescribeGroup> done);
  void Send(BrokerId broker, const FetchCommits& request, Callback<FetchCommits> done);
  // Goes to the leader that the last DescribeTopics named.
  void Send(BrokerId broker, const ListOffsets& request, Callback<ListOffsets> done);

  // Hands over one answer, waiting for it until `deadline`. False if none came.
  bool Dispatch(Instant deadline);

  // These block, and the library offers nothing else that lists all topics or all kinds of group.
  [[nodiscard]] Result<TopicSurvey> SurveyTopics(Duration timeout) const;
  [[nodiscard]] Result<GroupSurvey> SurveyGroups(Duration timeout) const;

  // Why the connection to `address`, or to any broker if that is empty, last failed.
  [[nodiscard]] std::string Complaint(std::string_view address = {}) const;
  // The library drops the bootstrap server once that has named the brokers. If none of them can be
  // reached, every request fails, and only this tells who they are.
  [[nodiscard]] std::vector<Broker> FailedBrokers() const;

 private:
  struct State;
  explicit Admin(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace lagwatch::kafka

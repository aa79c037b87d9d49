#include "kafka/admin.h"

#include <ranges>
#include <unordered_map>

#include "kafka/answers.h"
#include "kafka/client.h"
#include "kafka/tuning.h"

namespace lagwatch::kafka {
namespace {

using Options = Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;

PartitionList NewList(std::size_t capacity) {
  return PartitionList(rd_kafka_topic_partition_list_new(static_cast<int>(capacity)));
}

rd_kafka_topic_partition_t& Add(const PartitionList& list, const TopicPartition& where) {
  return *rd_kafka_topic_partition_list_add(list.get(), where.topic->c_str(), where.partition);
}

std::int64_t OffsetSpec(ListOffsets::Target target, WallTime time) {
  if (target == ListOffsets::Target::kTime)
    return std::max<std::int64_t>(0, time.time_since_epoch().count());
  return target == ListOffsets::Target::kStart ? RD_KAFKA_OFFSET_SPEC_EARLIEST
                                               : RD_KAFKA_OFFSET_SPEC_LATEST;
}

}  // namespace

struct Admin::State {
  // Options for one request, whose event `read` will turn into the value for `done`.
  template <typename Answer>
  Options Expect(BrokerId broker, Result<Answer> (*read)(rd_kafka_event_t*),
                 std::move_only_function<void(Result<Answer>)> done) {
    pending[++last_ticket] = [read, done = std::move(done)](rd_kafka_event_t* event) mutable {
      const auto error = rd_kafka_event_error(event);
      done(error == RD_KAFKA_RESP_ERR_NO_ERROR ? read(event) : Failure(error));
    };
    Options options(rd_kafka_AdminOptions_new(Handle(), RD_KAFKA_ADMIN_OP_ANY));
    rd_kafka_AdminOptions_set_opaque(options.get(), reinterpret_cast<void*>(last_ticket));
    rd_kafka_AdminOptions_set_request_timeout(options.get(), Millis(timeout), nullptr, 0);
    // Naming the broker also keeps clear of the library's coordinator look-up, which costs a
    // request for each group and can use freed memory.
    if (broker != kAnyBroker) {
      rd_kafka_AdminOptions_set_broker(options.get(), std::to_underlying(broker), nullptr, 0);
    }
    return options;
  }

  [[nodiscard]] rd_kafka_t* Handle() const { return client->Handle(); }

  std::unique_ptr<Client> client;
  Queue queue;
  Duration timeout;
  std::uintptr_t last_ticket = 0;
  std::unordered_map<std::uintptr_t, std::move_only_function<void(rd_kafka_event_t*)>> pending;
};

std::expected<std::unique_ptr<Admin>, std::string> Admin::Open(const std::string& cluster,
                                                               const Credentials& credentials,
                                                               Duration timeout) {
  // Without a group id the library crashes when OffsetFetch meets NOT_COORDINATOR. No broker is
  // ever told of it.
  auto client = Client::Open(cluster, credentials, Tuning(timeout, {{"group.id", "lagwatch"}}));
  if (!client) return std::unexpected(client.error());
  Queue queue(rd_kafka_queue_new((*client)->Handle()));
  return std::unique_ptr<Admin>(
      new Admin(std::make_unique<State>(std::move(*client), std::move(queue), timeout)));
}

Admin::Admin(std::unique_ptr<State> state) : state_(std::move(state)) {}

Admin::~Admin() = default;

void Admin::Send(BrokerId broker, const DescribeCluster& /*request*/,
                 Callback<DescribeCluster> done) {
  const Options options = state_->Expect(broker, ReadCluster, std::move(done));
  rd_kafka_DescribeCluster(state_->Handle(), options.get(), state_->queue.get());
}

void Admin::Send(BrokerId broker, const DescribeTopics& request, Callback<DescribeTopics> done) {
  auto names =
      request.topics | std::views::transform(&std::string::c_str) | std::ranges::to<std::vector>();
  const Owned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> topics(
      rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
  const Options options = state_->Expect(broker, ReadTopics, std::move(done));
  rd_kafka_DescribeTopics(state_->Handle(), topics.get(), options.get(), state_->queue.get());
}

void Admin::Send(BrokerId broker, const DescribeRetention& request,
                 Callback<DescribeRetention> done) {
  std::vector<rd_kafka_ConfigResource_t*> topics;
  topics.reserve(request.topics.size());
  for (const std::string& topic : request.topics) {
    topics.push_back(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  }
  const Options options = state_->Expect(broker, ReadRetentions, std::move(done));
  rd_kafka_DescribeConfigs(state_->Handle(), topics.data(), topics.size(), options.get(),
                           state_->queue.get());
  rd_kafka_ConfigResource_destroy_array(topics.data(), topics.size());
}

void Admin::Send(BrokerId broker, const ListGroups& /*request*/, Callback<ListGroups> done) {
  const Options options = state_->Expect(broker, ReadGroupListing, std::move(done));
  rd_kafka_ListConsumerGroups(state_->Handle(), options.get(), state_->queue.get());
}

void Admin::Send(BrokerId broker, const DescribeGroup& request, Callback<DescribeGroup> done) {
  const char* name = request.group.c_str();
  const Options options = state_->Expect(broker, ReadGroupDescription, std::move(done));
  rd_kafka_DescribeConsumerGroups(state_->Handle(), &name, 1, options.get(), state_->queue.get());
}

void Admin::Send(BrokerId broker, const FetchCommits& request, Callback<FetchCommits> done) {
  PartitionList partitions;
  if (!request.partitions.empty()) partitions = NewList(request.partitions.size());
  for (const TopicPartition& where : request.partitions) Add(partitions, where);
  const Owned<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy> group(
      rd_kafka_ListConsumerGroupOffsets_new(request.group.c_str(), partitions.get()));
  auto* groups = group.get();
  const Options options = state_->Expect(broker, ReadCommits, std::move(done));
  rd_kafka_ListConsumerGroupOffsets(state_->Handle(), &groups, 1, options.get(),
                                    state_->queue.get());
}

void Admin::Send(BrokerId /*broker*/, const ListOffsets& request, Callback<ListOffsets> done) {
  const PartitionList partitions = NewList(request.queries.size());
  for (const auto& query : request.queries) {
    Add(partitions, query.where).offset = OffsetSpec(request.target, query.time);
  }
  const Options options = state_->Expect(kAnyBroker, ReadOffsets, std::move(done));
  if (request.target == ListOffsets::Target::kStable) {
    rd_kafka_AdminOptions_set_isolation_level(options.get(),
                                              RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED);
  }
  rd_kafka_ListOffsets(state_->Handle(), partitions.get(), options.get(), state_->queue.get());
}

bool Admin::Dispatch(Instant deadline) {
  const Owned<rd_kafka_event_t, rd_kafka_event_destroy> event(
      rd_kafka_queue_poll(state_->queue.get(), Millis(deadline - SteadyNow())));
  if (!event) {
    state_->client->Serve();
    return false;
  }
  auto waiting =
      state_->pending.extract(reinterpret_cast<std::uintptr_t>(rd_kafka_event_opaque(event.get())));
  if (waiting) waiting.mapped()(event.get());
  return true;
}

Result<TopicSurvey> Admin::SurveyTopics(Duration timeout) const {
  const rd_kafka_metadata_t* raw = nullptr;
  if (const auto error = rd_kafka_metadata(state_->Handle(), 1, nullptr, &raw, Millis(timeout))) {
    return Failure(error);
  }
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(raw);
  return ReadTopicSurvey(*metadata);
}

Result<GroupSurvey> Admin::SurveyGroups(Duration timeout) const {
  const rd_kafka_group_list* raw = nullptr;
  const auto error = rd_kafka_list_groups(state_->Handle(), nullptr, &raw, Millis(timeout));
  if (raw == nullptr) return Failure(error);
  const Owned<const rd_kafka_group_list, rd_kafka_group_list_destroy> list(raw);
  return GroupSurvey{.groups = ReadGroupSurvey(*list),
                     .complete = error == RD_KAFKA_RESP_ERR_NO_ERROR};
}

std::vector<Broker> Admin::FailedBrokers() const {
  std::vector<Broker> brokers;
  for (const auto& [id, address] : state_->client->FailedBrokers())
    brokers.push_back({.id = BrokerId{id}, .address = address});
  return brokers;
}

std::string Admin::Complaint(std::string_view address) const {
  return state_->client->Complaint(address);
}

}  // namespace lagwatch::kafka

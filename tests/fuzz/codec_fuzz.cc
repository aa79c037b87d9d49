// libFuzzer's entry to all that reads a broker's answer. Run it with `make fuzz`.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "../unit/kafka/codec/apis.h"
#include "kafka/protocol/members.h"
#include "poll/groups/group_answers.h"
#include "poll/topics/metadata.h"
#include "require.h"

namespace lagwatch::kafka {
namespace {

void RequireAscending(const auto& items, auto key) {
  Require(std::ranges::adjacent_find(items, std::greater_equal(), key) == items.end());
}

// Each Check holds a conversion to what the calculator and the outputs rely on.

void Check(const std::vector<Assignment>& assignments) {
  for (const auto& [topic, partitions] : assignments) {
    RequireText(topic);
    Require(!partitions.empty() && std::ranges::min(partitions) >= 0);
  }
}

void Check(const poll::GroupDescription& description) {
  RequireText(description.protocol);
  for (const std::string& topic : description.membership.missing_topics) RequireText(topic);
  const auto& members = description.membership.members;
  Require(std::ranges::is_sorted(members, {}, &Member::Identity));
  for (const Member& member : members) {
    for (const auto* text : {&member.id, &member.instance_id, &member.client_id, &member.host})
      RequireText(*text);
    Check(member.assignments);
    Require(std::ranges::is_sorted(member.assignments, {}, &Assignment::topic));
    for (const Assignment& owned : member.assignments)
      Require(std::ranges::is_sorted(owned.partitions));
  }
}

void Check(const Commits& topics) {
  RequireAscending(topics, &TopicCommits::topic);
  for (const auto& [topic, commits, share_topic_id] : topics) {
    RequireText(topic);
    RequireAscending(commits, &Commit::partition);
    for (const Commit& commit : commits)
      Require(commit.partition >= 0 && commit.offset >= Offset{0});
  }
}

void Check(const poll::ClusterMetadata& metadata) {
  Require(!metadata.brokers.empty());
  for (const auto& [id, address] : metadata.brokers) RequireText(address.host);
  for (const auto& [name, layout] : metadata.topics) RequireText(name);
}

void CheckIfPresent(const auto& converted) {
  if (converted) Check(*converted);
}

template <typename Response>
void Convert(Response& response) {
  if constexpr (std::same_as<Response, Metadata::Response>) {
    CheckIfPresent(poll::ToClusterMetadata(response));
  } else if constexpr (std::same_as<Response, ListGroups::Response>) {
    for (const auto& group : response.groups)
      RequireText(poll::ToProtocol(group.type, group.protocol_type));
  } else if constexpr (std::same_as<Response, OffsetFetch::Response>) {
    for (const auto& group : response.groups) CheckIfPresent(poll::ToCommits(group));
  } else if constexpr (std::same_as<Response, DescribeShareGroupOffsets::Response>) {
    for (const auto& group : response.groups) CheckIfPresent(poll::ToCommits(group, nullptr));
  } else if constexpr (std::same_as<Response, StreamsGroupDescribe::Response>) {
    std::size_t room = 1 << 20;
    for (auto& group : response.groups) CheckIfPresent(poll::ToDescription(group, room));
  } else if constexpr (requires { poll::ToDescription(response.groups.front()); }) {
    for (auto& group : response.groups) CheckIfPresent(poll::ToDescription(group));
  }
}

template <typename Request>
void ReadResponse(std::int16_t version, std::string_view bytes) {
  const Api& api = Request::kApi;
  if (version < api.oldest || version > api.newest) return;
  const auto body = ResponseBody({&api, version, 0}, bytes);
  if (!body) return;
  auto response = Decode<typename Request::Response>(api, version, *body);
  if (!response) return;
  // What was understood is written, and read again, without a change.
  const std::string written = Encode(api, version, *response);
  const auto again = Decode<typename Request::Response>(api, version, written);
  Require(again && Encode(api, version, *again) == written);
  Convert(*response);
}

// The input is an API key and a version, in a byte each, and then the response to correlation id 0.
// Key 0, of Produce, stands for a classic member's assignment.
void Read(std::string_view input) {
  if (input.size() < 2) return;
  const auto key = static_cast<std::uint8_t>(input[0]);
  const auto version = static_cast<std::uint8_t>(input[1]);
  input.remove_prefix(2);
  if (key == 0) CheckIfPresent(DecodeAssignments(input));
  ForEachRequest([&]<typename Request>(const Request& /*request*/) {
    if (Request::kApi.key == key) ReadResponse<Request>(version, input);
  });
}

}  // namespace
}  // namespace lagwatch::kafka

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lagwatch::kafka::Read({reinterpret_cast<const char*>(data), size});
  return 0;
}

#include "kafka/records/offsets_record.h"

#include <vector>

#include "kafka/protocol/members.h"
#include "kafka/protocol/wire.h"
#include "model/text.h"

namespace lagwatch::kafka {
namespace {

constexpr std::int16_t kFirstFlexibleGroupVersion = 4;

// A classic group's record, up to its members.
struct GroupHeader {
  String protocol_type;
  std::int32_t generation = -1;
  std::int64_t state_changed = -1;

  void Layout(Reader& wire) {
    wire.Field(protocol_type);
    wire.Field(generation);
    wire.Unused(String{});  // Assignor.
    wire.Unused(String{});  // Leader.
    if (wire.Version() >= 2) wire.Field(state_changed);
  }
};

struct StoredMember {
  String id;
  String instance_id;
  String client_id;
  String host;
  Bytes assignment;

  void Layout(Reader& wire) {
    wire.Field(id);
    if (wire.Version() >= 3) wire.Field(instance_id);
    wire.Field(client_id);
    wire.Field(host);
    if (wire.Version() >= 1) wire.Unused(std::int32_t{});  // Rebalance time-out.
    wire.Unused(std::int32_t{});                           // Session time-out.
    wire.Unused(Bytes{});                                  // Subscription.
    wire.Field(assignment);
  }
};

// Null unless they fill the rest of the record exactly. Redpanda, for one, lays them out otherwise.
std::shared_ptr<const Membership> DecodeMembers(Reader& reader, bool are_consumers) {
  std::vector<StoredMember> members;
  reader.Field(members);
  if (reader.Version() >= kFirstFlexibleGroupVersion) reader.SkipTaggedFields();
  if (!reader.Good() || !reader.Rest().empty()) return nullptr;

  Membership membership{.state = members.empty() ? GroupState::kEmpty : GroupState::kStable,
                        .assigns_partitions = are_consumers};
  for (const StoredMember& stored : members) {
    Member& member = membership.members.emplace_back(ToMember(stored));
    // Consumers write these bytes, not the broker, so a broken assignment spoils nothing else.
    if (are_consumers)
      member.assignments = DecodeAssignments(stored.assignment.data).value_or(member.assignments);
  }
  Sort(membership);
  return std::make_shared<const Membership>(std::move(membership));
}

std::optional<EpochEvent::Kind> KindOf(std::int16_t record_type) {
  switch (record_type) {
    case 2:
      return EpochEvent::Kind::kClassic;
    case 3:
      return EpochEvent::Kind::kConsumer;
    case 11:
      return EpochEvent::Kind::kShare;
    case 17:
      return EpochEvent::Kind::kStreams;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<RecordKey> DecodeKey(std::string_view key) {
  Reader reader(key, /*version=*/0, /*flexible=*/false);
  RecordKey decoded;
  reader.Field(decoded.type);
  reader.Field(decoded.group);
  return reader.Good() ? std::optional(decoded) : std::nullopt;
}

bool HoldsEpoch(const RecordKey& key) { return KindOf(key.type).has_value(); }

std::optional<EpochEvent> DecodeEpoch(const RecordKey& key, std::optional<std::string_view> value) {
  const auto kind = KindOf(key.type);
  if (!kind) return std::nullopt;
  EpochEvent event{.group = ValidText(key.group), .kind = *kind};
  if (!value) return event;

  // Kafka extends these records only with tagged fields, so a later version begins the same way.
  Reader start(*value, /*version=*/0, /*flexible=*/false);
  std::int16_t version = -1;
  start.Field(version);
  Reader reader(start.Rest(), version, version >= kFirstFlexibleGroupVersion);
  GroupHeader header;
  if (*kind == EpochEvent::Kind::kClassic) {
    header.Layout(reader);
  } else {
    reader.Field(header.generation);
  }
  event.epoch = header.generation;
  if (!reader.Good() || version < 0 || !event.epoch) return std::nullopt;
  if (header.state_changed >= 0) event.state_changed = WallTime(Duration(header.state_changed));
  if (*kind == EpochEvent::Kind::kClassic)
    event.membership = DecodeMembers(reader, header.protocol_type == "consumer");
  return event;
}

}  // namespace lagwatch::kafka

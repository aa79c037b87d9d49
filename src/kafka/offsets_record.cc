#include "kafka/offsets_record.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "model/text.h"

namespace lagwatch::kafka {
namespace {

constexpr std::int16_t kFirstFlexibleGroupVersion = 4;

// Reads Kafka's wire types. Past the end it yields zeros and remembers that it failed.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool Ok() const { return ok_; }
  // Flexible versions have varint lengths, and tagged fields at the end of each structure.
  void SetFlexible(bool flexible) { flexible_ = flexible; }

  template <typename Integer>
  Integer Read() {
    Integer value = 0;
    const std::string_view bytes = Take(sizeof value);
    if (ok_) std::memcpy(&value, bytes.data(), bytes.size());
    return std::endian::native == std::endian::big ? value : std::byteswap(value);
  }

  // Null reads as empty.
  std::string_view String() { return Take(Length<std::int16_t>()); }
  std::string_view Bytes() { return Take(Length<std::int32_t>()); }
  std::size_t Count() { return Length<std::int32_t>(); }

  void SkipTags() {
    if (!flexible_) return;
    for (std::size_t tags = Varint(); tags > 0 && ok_; --tags) {
      Varint();
      Take(Varint());
    }
  }

 private:
  std::string_view Take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::size_t Varint() {
    std::size_t value = 0;
    for (int shift = 0; shift < 35; shift += 7) {
      const auto byte = Read<std::uint8_t>();
      value |= static_cast<std::size_t>(byte & 0x7FU) << shift;
      if (byte < 0x80) return value;
    }
    ok_ = false;
    return 0;
  }

  template <typename Prefix>
  std::size_t Length() {
    if (flexible_) return std::max<std::size_t>(Varint(), 1) - 1;
    return std::max<Prefix>(Read<Prefix>(), 0);
  }

  std::string_view rest_;
  bool flexible_ = false;
  bool ok_ = true;
};

// Consumers write these bytes, not the broker, so a broken assignment spoils nothing else.
std::vector<Assignment> DecodeAssignments(std::string_view bytes) {
  WireReader reader(bytes);
  reader.Read<std::int16_t>();  // Every version begins alike.
  std::vector<Assignment> assignments;
  for (std::size_t topics = reader.Count(); topics > 0 && reader.Ok(); --topics) {
    Assignment assignment{.topic = ValidText(reader.String())};
    for (std::size_t partitions = reader.Count(); partitions > 0 && reader.Ok(); --partitions) {
      assignment.partitions.push_back(reader.Read<std::int32_t>());
    }
    if (!assignment.partitions.empty()) assignments.push_back(std::move(assignment));
  }
  if (!reader.Ok()) assignments.clear();
  return assignments;
}

Member DecodeMember(WireReader& reader, std::int16_t version, bool is_consumer) {
  Member member{.id = ValidText(reader.String())};
  if (version >= 3) member.instance_id = ValidText(reader.String());
  member.client_id = ValidText(reader.String());
  member.host = ValidText(reader.String());
  if (version >= 1) reader.Read<std::int32_t>();  // Rebalance time-out.
  reader.Read<std::int32_t>();                    // Session time-out.
  reader.Bytes();                                 // Subscription.
  const std::string_view assignment = reader.Bytes();
  if (is_consumer) member.assignments = DecodeAssignments(assignment);
  reader.SkipTags();
  return member;
}

void DecodeClassicGroup(WireReader& reader, std::int16_t version, EpochEvent& event) {
  reader.SetFlexible(version >= kFirstFlexibleGroupVersion);
  Membership membership{.assigns_partitions = reader.String() == "consumer"};
  event.epoch = reader.Read<std::int32_t>();
  reader.String();  // Protocol.
  reader.String();  // Leader.
  if (const auto changed = version >= 2 ? reader.Read<std::int64_t>() : -1; changed >= 0)
    event.state_changed = WallTime(Duration(changed));
  for (std::size_t members = reader.Count(); members > 0 && reader.Ok(); --members) {
    membership.members.push_back(DecodeMember(reader, version, membership.assigns_partitions));
  }
  membership.state = membership.members.empty() ? GroupState::kEmpty : GroupState::kStable;
  Sort(membership);
  event.membership = std::make_shared<const Membership>(std::move(membership));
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
  WireReader reader(key);
  const RecordKey decoded{.type = reader.Read<std::int16_t>(), .group = reader.String()};
  return reader.Ok() ? std::optional(decoded) : std::nullopt;
}

std::optional<EpochEvent> DecodeEpoch(const RecordKey& key, std::optional<std::string_view> value) {
  const auto kind = KindOf(key.type);
  if (!kind) return std::nullopt;
  EpochEvent event{.group = ValidText(key.group), .kind = *kind};
  if (!value) return event;

  // Kafka extends these records only with tagged fields, so a later version begins the same way.
  WireReader reader(*value);
  const auto version = reader.Read<std::int16_t>();
  if (*kind == EpochEvent::Kind::kClassic) {
    DecodeClassicGroup(reader, version, event);
  } else {
    event.epoch = reader.Read<std::int32_t>();
  }
  if (!reader.Ok() || version < 0 || !event.epoch) return std::nullopt;
  return event;
}

}  // namespace lagwatch::kafka

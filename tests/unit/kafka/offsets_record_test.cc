#include "kafka/records/offsets_record.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

namespace lagwatch::kafka {
namespace {

using Kind = EpochEvent::Kind;

// Writes Kafka's wire types, as its message schemas lay them out.
struct Wire {
  Wire& Int(std::int64_t value, int size) {
    while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
    return *this;
  }
  Wire& Varint(std::size_t value) {
    for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
    bytes += static_cast<char>(value);
    return *this;
  }
  Wire& Length(std::int64_t length, int size) {
    return flexible ? Varint(length + 1) : Int(length, size);
  }
  Wire& Text(const std::string& text, int size = 2) {
    Length(std::ssize(text), size).bytes += text;
    return *this;
  }
  Wire& Null() { return Length(-1, 2); }
  Wire& UnknownTag() {
    if (flexible) Varint(1).Varint(300).Varint(3).bytes += "tag";
    return *this;
  }

  bool flexible = false;
  std::string bytes;
};

std::string OrdersAssignment() {
  return Wire().Int(3, 2).Int(1, 4).Text("orders").Int(2, 4).Int(5, 4).Int(1, 4).Int(-1, 4).bytes;
}

// Generation 7, with the members "z" and then "a". From version 3 on, "z" is static.
std::string ClassicGroup(int version, const std::string& assignment = OrdersAssignment(),
                         const std::string& protocol_type = "consumer") {
  Wire wire{.flexible = version >= 4};
  wire.Int(version, 2).Text(protocol_type).Int(7, 4).Text("range").Null();
  if (version >= 2) wire.Int(1234, 8);
  wire.Length(2, 4);
  for (const std::string id : {"z", "a"}) {
    wire.Text(id);
    if (version >= 3) id == "z" ? wire.Text("pod") : wire.Null();
    wire.Text("client-" + id).Text("/10.0.0.1");
    if (version >= 1) wire.Int(300'000, 4);
    wire.Int(45'000, 4).Text(std::string(200, 's'), 4).Text(assignment, 4).UnknownTag();
  }
  return wire.UnknownTag().bytes;
}

std::optional<EpochEvent> Decode(std::int16_t type, std::optional<std::string_view> value) {
  return DecodeEpoch({.type = type, .group = "billing"}, value);
}

TEST(OffsetsRecord, KeyGivesTheTypeAndTheGroup) {
  const std::string commit = Wire().Int(1, 2).Text("billing").Text("orders").Int(3, 4).bytes;
  EXPECT_EQ(DecodeKey(commit)->type, 1);
  EXPECT_EQ(DecodeKey(commit)->group, "billing");
  for (std::size_t size = 0; size < 11; ++size) EXPECT_FALSE(DecodeKey(commit.substr(0, size)));
}

TEST(OffsetsRecord, ReadsEveryVersionOfAClassicGroupAndALaterOne) {
  for (int version = 0; version <= 5; ++version) {
    SCOPED_TRACE(version);
    const auto event = Decode(2, ClassicGroup(version));
    ASSERT_TRUE(event);
    EXPECT_EQ(event->group, "billing");
    EXPECT_EQ(event->kind, Kind::kClassic);
    EXPECT_EQ(*event->epoch, 7);
    EXPECT_EQ(event->state_changed.value_or(WallTime()),
              WallTime(Duration(version >= 2 ? 1234 : 0)));
    const std::vector<Assignment> owned = {{"orders", {1, 5}}};
    const Membership expected{
        .state = GroupState::kStable,
        .members = {{"a", "", "client-a", "/10.0.0.1", owned},
                    {"z", version >= 3 ? "pod" : "", "client-z", "/10.0.0.1", owned}}};
    EXPECT_EQ(*event->membership, expected);
  }
}

TEST(OffsetsRecord, GroupWithoutMembersIsEmpty) {
  const auto event = Decode(
      2, Wire().Int(3, 2).Text("consumer").Int(8, 4).Null().Null().Int(-1, 8).Int(0, 4).bytes);
  EXPECT_EQ(event->membership->state, GroupState::kEmpty);
  EXPECT_FALSE(event->state_changed);
}

TEST(OffsetsRecord, ReadsTheEpochsOfTheNewerProtocolsAndTombstones) {
  const std::string value = Wire(true).Int(0, 2).Int(41, 4).UnknownTag().bytes;
  for (const auto& [type, kind] : {std::pair<std::int16_t, Kind>(3, Kind::kConsumer),
                                   {11, Kind::kShare},
                                   {17, Kind::kStreams}}) {
    EXPECT_EQ(Decode(type, value)->kind, kind);
    EXPECT_EQ(*Decode(type, value)->epoch, 41);
    EXPECT_FALSE(Decode(type, std::nullopt)->epoch);
    EXPECT_FALSE(Decode(type, "")) << "an empty value is no tombstone";
  }
}

TEST(OffsetsRecord, SkipsCommitsAndEveryOtherType) {
  for (std::int16_t type = -2; type < 100; ++type) {
    const bool known = type == 2 || type == 3 || type == 11 || type == 17;
    EXPECT_EQ(Decode(type, ClassicGroup(3)).has_value(), known) << type;
    EXPECT_EQ(Decode(type, std::nullopt).has_value(), known) << type;
  }
}

TEST(OffsetsRecord, RecordThatIsCutShortGivesItsGenerationAtMost) {
  for (const int version : {0, 3, 4}) {
    const std::string whole = ClassicGroup(version);
    for (std::size_t size = 0; size < whole.size(); ++size) {
      const auto event = Decode(2, whole.substr(0, size));
      ASSERT_TRUE(!event || (event->epoch == 7 && !event->membership)) << version << " at " << size;
    }
  }
}

TEST(OffsetsRecord, SkipsImpossibleNumbersWithoutAllocatingForThem) {
  EXPECT_FALSE(Decode(3, Wire().Int(0, 2).Int(-5, 4).bytes));
  EXPECT_FALSE(Decode(3, Wire().Int(-1, 2).Int(5, 4).bytes));
  EXPECT_FALSE(Decode(2, Wire().Int(4, 2).bytes + std::string(40, '\xff')));
  const std::string endless =
      Wire().Int(0, 2).Text("consumer").Int(1, 4).Null().Null().Int(INT32_MAX, 4).bytes;
  EXPECT_FALSE(Decode(2, endless)->membership);
}

TEST(OffsetsRecord, MembersInAnotherLayoutStillGiveTheGeneration) {
  // Redpanda puts a version before each member.
  Wire record;
  record.Int(3, 2).Text("consumer").Int(9, 4).Text("range").Text("a").Int(1234, 8).Int(1, 4);
  record.Int(3, 2).Text("client-1").Null().Text("client").Text("/10.0.0.1").Int(1, 4).Int(1, 4);
  record.Int(0, 4).Int(0, 4);
  const auto event = Decode(2, record.bytes);
  ASSERT_TRUE(event);
  EXPECT_EQ(*event->epoch, 9);
  EXPECT_FALSE(event->membership);
}

TEST(OffsetsRecord, AssignmentThatIsNotAConsumersSpoilsNothingElse) {
  const std::string endless = Wire().Int(0, 2).Int(1, 4).Text("orders").Int(INT32_MAX, 4).bytes;
  for (const std::string& value : {ClassicGroup(3, endless), ClassicGroup(3, ""),
                                   ClassicGroup(3, OrdersAssignment(), "connect")}) {
    const auto event = Decode(2, value);
    ASSERT_EQ(event->membership->members.size(), 2);
    EXPECT_TRUE(event->membership->members[0].assignments.empty());
  }
}

TEST(OffsetsRecord, NamesBecomeValidText) {
  EXPECT_EQ(DecodeEpoch({.type = 3, .group = "a\xff"}, std::nullopt)->group, R"(a\xff)");
}

}  // namespace
}  // namespace lagwatch::kafka

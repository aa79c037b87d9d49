// The codec's limits. test_codec.py holds its layouts to Kafka's.
#include "kafka/protocol/wire.h"

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "kafka/protocol/groups.h"
#include "kafka/protocol/handshake.h"
#include "kafka/protocol/members.h"
#include "kafka/protocol/topics.h"

namespace lagwatch::kafka {
namespace {

using namespace std::string_view_literals;
using enum Reader::State;

// One byte on the wire, and a mebibyte in memory.
struct Heavy {
  std::array<char, std::size_t{1} << 20> ballast;

  void Layout(this auto& /*self*/, auto& wire) { wire.Unused(false); }
};
constexpr std::size_t kMostHeavy = kMaxDecodedBytes / sizeof(Heavy);

std::string ArrayOfBytes(std::size_t count, bool flexible = false) {
  std::string bytes;
  Writer(bytes, 0, flexible).Field(std::vector<std::int8_t>(count, 'x'));
  return bytes;
}

TEST(WireTest, CountBeyondTheBytesLeftAllocatesNothing) {
  for (const auto& [bytes, flexible] : {std::pair{"\0\0\0\4abc"sv, false},
                                        {"\x7F\xFF\xFF\xFF"sv, false},
                                        {"\5abc"sv, true},
                                        {"\xFF\xFF\xFF\xFF\x0F"sv, true}}) {
    Reader reader(bytes, 0, flexible);
    std::vector<std::int8_t> array;
    reader.Field(array);
    EXPECT_EQ(reader.GetState(), kMalformed);
    EXPECT_EQ(array.capacity(), 0);
  }
}

TEST(WireTest, ArrayOverTheMemoryLimitAllocatesNothing) {
  const std::string bytes = ArrayOfBytes(kMostHeavy + 1);
  Reader reader(bytes, 0, false);
  std::vector<Heavy> array;
  reader.Field(array);
  EXPECT_EQ(reader.GetState(), kTooLarge);
  EXPECT_EQ(array.capacity(), 0);
  EXPECT_EQ(Decode<std::vector<Heavy>>(Api{}, 0, bytes).error_or(Error::kNone),
            Error::kAnswerTooLarge);
}

TEST(WireTest, MemoryLimitIsForAllArraysOfAMessageTogether) {
  const std::string bytes = ArrayOfBytes(1) + ArrayOfBytes(kMostHeavy);
  Reader reader(bytes, 0, false);
  std::vector<Heavy> first;
  std::vector<Heavy> second;
  reader.Field(first);
  EXPECT_EQ(reader.GetState(), kGood);
  reader.Field(second);
  EXPECT_EQ(reader.GetState(), kTooLarge);
}

TEST(WireTest, StringsEndAtKafkasLimitButBytesDoNot) {
  const auto read = [](auto value, std::size_t size) {
    return Decode<decltype(value)>(Api{.first_flexible = 0}, 0, ArrayOfBytes(size, true))
        .error_or(Error::kNone);
  };
  EXPECT_EQ(read(String{}, kMaxStringBytes), Error::kNone);
  EXPECT_EQ(read(String{}, kMaxStringBytes + 1), Error::kMalformedAnswer);
  EXPECT_EQ(read(Bytes{}, kMaxStringBytes + 1), Error::kNone);
}

TEST(WireTest, StringIsWrittenUpToKafkasLimit) {
  const std::string longest(kMaxStringBytes, 'x');
  for (const Api& api : {Api{}, Api{.first_flexible = 0}}) {
    const std::string bytes = Encode(api, 0, String(longest));
    EXPECT_EQ(Decode<String>(api, 0, bytes), longest);
    EXPECT_EQ(Encode(api, 0, String(longest + "y")), bytes);
  }
}

TEST(WireTest, EndlessVarintsAndTagsAreMalformed) {
  for (const auto tags : {"\x80\x80\x80\x80\x80\0"sv, "\xFF\xFF\xFF\xFF\x0F\0\0"sv, "\1\7\3ab"sv}) {
    Reader reader(tags, 0, true);
    reader.SkipTaggedFields();
    EXPECT_EQ(reader.GetState(), kMalformed);
  }
}

TEST(WireTest, FieldsAfterAFaultReadAsZero) {
  Reader reader("\0\7ab"sv, 0, false);
  String text = "old";
  std::int8_t number = 1;
  reader.Field(text);
  reader.Field(number);
  EXPECT_EQ(text, "");
  EXPECT_EQ(number, 0);
}

TEST(ResponseBodyTest, OnlyTheAnswerToTheRequestHasOne) {
  const RequestHeader request{&ListGroups::kApi, 0, 7};
  EXPECT_EQ(ResponseBody(request, "\0\0\0\7body"sv), "body");
  EXPECT_EQ(ResponseBody(request, "\0\0\0\6body"sv), std::nullopt);
  EXPECT_EQ(ResponseBody({&ListGroups::kApi, 0, 0}, "\0\0\0"sv), std::nullopt);
}

TEST(NegotiateTest, PicksTheNewestVersionThatBothSidesSpeak) {
  const Api api{.key = 3, .oldest = 4, .newest = 9};
  const auto agreed = [&](ApiVersions::Range offered) {
    return ApiVersions::Response{.apis = {{2, 0, 99}, offered}}.Negotiate(api);
  };
  EXPECT_EQ(agreed({3, 0, 4}), 4);
  EXPECT_EQ(agreed({3, 0, 7}), 7);
  EXPECT_EQ(agreed({3, 9, 20}), 9);
  EXPECT_EQ(agreed({3, 0, 3}), std::nullopt);
  EXPECT_EQ(agreed({3, 10, 20}), std::nullopt);
  EXPECT_EQ(agreed({3, 8, 5}), std::nullopt);
  EXPECT_EQ(agreed({4, 0, 20}), std::nullopt);
}

TEST(NegotiateTest, NeverPicksAMetadataThatCouldCreateATopic) {
  const ApiVersions::Response old{.apis = {{Metadata::kApi.key, 0, 3}}};
  EXPECT_EQ(old.Negotiate(Metadata::kApi), std::nullopt);
}

TEST(AssignmentTest, NothingIsAnEmptyShareButGarbageIsUnknown) {
  EXPECT_EQ(DecodeAssignments(""), std::vector<Assignment>{});
  EXPECT_EQ(DecodeAssignments("garbage"), std::nullopt);
}

}  // namespace
}  // namespace lagwatch::kafka

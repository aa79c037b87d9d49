// The compact types that samples, histories and reports are made of.
#include <gtest/gtest.h>

#include <limits>
#include <random>
#include <thread>

#include "model/report.h"

namespace lagwatch {
namespace {

// Every width of number is as likely as any other.
template <typename T>
Maybe<T> AnyQuantity(std::mt19937_64& random, int bits) {
  if (bits == 0 || random() % 8 == 0) return std::nullopt;
  return static_cast<T>(random() >> (64 - bits));
}

std::vector<PartitionLag> AnyRows(std::mt19937_64& random) {
  const auto any_width = [&](int most) { return static_cast<int>(random() % (most + 1)); };
  const std::array widths{any_width(63), any_width(63), any_width(40), any_width(31)};
  const int widest_gap = 1 << any_width(24);
  std::vector<PartitionLag> rows(random() % 40);
  PartitionId partition = -1;
  for (PartitionLag& row : rows) {
    partition += 1 + static_cast<PartitionId>(random() % widest_gap);
    row = {.committed = AnyQuantity<Offset>(random, widths[0]),
           .lag = AnyQuantity<OffsetCount>(random, widths[1]),
           .seconds = AnyQuantity<float>(random, widths[2]),
           .partition = partition,
           .owner = AnyQuantity<std::int32_t>(random, widths[3]),
           .served = random() % 16 != 0};
    if (random() % 16 == 0) row.flags.Set(static_cast<Flag>(random() % kFlagCount));
  }
  return rows;
}

bool IsSameRow(const PartitionLag& a, const PartitionLag& b) {
  return PartitionLag::Fields(a) == PartitionLag::Fields(b);
}

TEST(PackedRows, GiveBackExactlyWhatWasPacked) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int table = 0; table < 2000; ++table) {
    const std::vector<PartitionLag> rows = AnyRows(random);
    const PackedRows<PartitionLag> packed(rows);
    ASSERT_TRUE(std::ranges::equal(packed, rows, IsSameRow)) << table;
    ASSERT_EQ(packed.size(), rows.size());
    ASSERT_TRUE(PackedRows(packed) == packed);
    for (const PartitionLag& row : rows) {
      ASSERT_TRUE(IsSameRow(packed.Find(row.partition).value(), row));
      const PartitionId next = row.partition + 1;
      ASSERT_EQ(packed.Find(next).has_value(),
                std::ranges::contains(rows, next, &PartitionLag::partition));
    }
  }
}

TEST(PackedRows, HoldTheExtremesOfEachField) {
  constexpr auto kLargest = std::numeric_limits<std::int64_t>::max();
  const std::vector<Commit> rows{{0, Offset{kLargest}, kLargest},
                                 {std::numeric_limits<PartitionId>::max(), Offset{0}}};
  EXPECT_EQ(PackedRows<Commit>(rows).Unpack(), rows);
}

TEST(PackedRows, AreEqualOnlyIfEveryFieldIs) {
  const PackedRows<Commit> commits{{0, Offset{1}}};
  EXPECT_TRUE(commits == (PackedRows<Commit>{{0, Offset{1}}}));
  // The same single byte, in another column.
  EXPECT_FALSE(commits == (PackedRows<Commit>{{1, Offset{0}}}));
  EXPECT_FALSE(commits == (PackedRows<Commit>{{0, Offset{2}}}));
  // NOLINTNEXTLINE(readability-container-size-empty): the comparison is what is tested.
  EXPECT_FALSE(PackedRows<Commit>{} == (PackedRows<Commit>{Commit{}}));
}

TEST(PackedRows, SpendNothingOnFieldsThatKeepTheirDefault) {
  const PackedRows<Commit> commits{{1, Offset{70'000}}, {2, Offset{5}}};
  EXPECT_EQ(commits.Bytes().size(), 2 * (1 + 3));
}

TEST(InternedString, StoresEachTextOnceAndFreesItWithTheLastCopy) {
  const std::size_t before = InternedString::CountStored();
  const std::string name("with a \0 inside", 15);
  {
    InternedString first = name;
    const InternedString second = name;
    EXPECT_EQ(first.View().data(), second.View().data());
    first = "with a ";
    EXPECT_NE(first, second);
    EXPECT_LT(first, second);
    EXPECT_EQ(second, name);
    EXPECT_EQ(InternedString::CountStored(), before + 2);
  }
  EXPECT_EQ(InternedString::CountStored(), before);
  EXPECT_EQ(InternedString(""), InternedString());
}

TEST(InternedString, ThreadsMayMakeAndDropTheSameTexts) {
  const std::size_t before = InternedString::CountStored();
  const auto churn = [] {
    for (int turn = 0; turn < 20'000; ++turn) {
      const std::string name = std::to_string(turn % 3);
      const std::vector<InternedString> copies(2, name);
      ASSERT_EQ(copies.back().View(), name);
      ASSERT_EQ(copies.front(), InternedString(name));
    }
  };
  {
    const std::array threads{std::jthread(churn), std::jthread(churn), std::jthread(churn)};
  }
  EXPECT_EQ(InternedString::CountStored(), before);
}

TEST(OnDemand, ReadsAsTheDefaultUntilChangedAndCopiesAreApart) {
  OnDemand<MissedOffsets> missed;
  EXPECT_FALSE(missed);
  EXPECT_EQ(missed->deleted, 0);
  missed.Change().deleted = 5;
  const OnDemand<MissedOffsets> copy = missed;
  missed.Change().deleted = 6;
  EXPECT_EQ(copy->deleted, 5);
  missed.Reset();
  EXPECT_FALSE(missed);
  EXPECT_EQ(missed->deleted, 0);
}

TEST(Maybe, KnowsTimesBeforeTheClocksEpoch) {
  const Maybe<Instant> early = Instant(Duration(-1));
  EXPECT_TRUE(early);
  EXPECT_LT(Maybe<Instant>(), early);
  EXPECT_FALSE(Maybe<Duration>(Duration(-1)));
}

}  // namespace
}  // namespace lagwatch

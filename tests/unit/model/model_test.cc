#include <gtest/gtest.h>

#include <algorithm>

#include "model/group.h"
#include "model/text.h"
#include "model/units.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

TEST(Maybe, ReadsKafkasNegativeMarkersAsUnknown) {
  EXPECT_FALSE(Maybe<Offset>(Offset{-1}));
  EXPECT_FALSE(Maybe<Offset>(Offset{-1001}));
  EXPECT_EQ(Maybe<Offset>(Offset{-1001}), Maybe<Offset>());
  EXPECT_TRUE(Maybe<Offset>(Offset{0}));
}

TEST(Maybe, TheLargestOfSomeIsTheLargestKnown) {
  EXPECT_EQ(std::max(Maybe<double>(), Maybe(0.0)), 0.0);
  EXPECT_FALSE(std::max(Maybe<double>(), Maybe<double>()));
}

// Java's hash codes are 96354, -862545276, 1772899 and Integer.MIN_VALUE.
TEST(OffsetsPartitionOf, AgreesWithJavasHash) {
  EXPECT_EQ(OffsetsPartitionOf("abc", 50), 4);
  EXPECT_EQ(OffsetsPartitionOf("Hello World", 50), 26);
  EXPECT_EQ(OffsetsPartitionOf("😀", 50), 49);
  EXPECT_EQ(OffsetsPartitionOf("polygenelubricants", 50), 0);
  EXPECT_EQ(OffsetsPartitionOf("", 50), 0);
}

TEST(ValidText, KeepsValidTextAndKeepsInvalidNamesApart) {
  EXPECT_EQ(ValidText("платежи \"a\"\n"), "платежи \"a\"\n");
  EXPECT_EQ(ValidText("x\xff"), "x\\xff");
  EXPECT_NE(ValidText("x\xfe"), ValidText("x\xff"));
}

TEST(ReadableDuration, DropsFractionsOfLongerTimes) {
  EXPECT_EQ(ReadableDuration(130'400ms), "2m10s");
  EXPECT_EQ(ReadableDuration(400ms), "400ms");
}

}  // namespace
}  // namespace lagwatch

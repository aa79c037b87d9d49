#include "config/captures.h"

#include <gtest/gtest.h>

namespace lagwatch::config {
namespace {

std::string Filled(std::string_view value, std::string_view match, std::string_view group) {
  return FillCaptures(value, Pattern::Compile(match).value(), group).value_or("(no label)");
}

TEST(Captures, AreNamedByNumberOrByName) {
  EXPECT_EQ(Filled("$1", R"(^(\w+)-)", "pay-api"), "pay");
  EXPECT_EQ(Filled("${1}0/$2x/${app}", R"(^(\w+)-(?P<app>\w+))", "pay-api"), "pay0/apix/api");
  EXPECT_EQ(Filled("$0", "a.", "pay-api"), "ay");
}

TEST(Captures, DollarThatNamesNoCaptureStays) {
  EXPECT_EQ(Filled("$$1 $ $x $2 ${y} $99999999999", "(p)", "p"), "$1 $ $x $2 ${y} $99999999999");
  const Pattern match = Pattern::Compile("(p)").value();
  EXPECT_EQ(UnknownCapture("$1 $$2 ${team}", match), "${team}");
  EXPECT_EQ(UnknownCapture("$1 $$2", match), std::nullopt);
}

TEST(Captures, ValueWithNothingCapturedGivesNoLabel) {
  EXPECT_EQ(Filled("team-$1", R"(^(?:(\w+)-)?)", "plain"), "(no label)");
  EXPECT_EQ(Filled("$1$2", "(a)|(b)", "b"), "b");
  EXPECT_EQ(Filled("", "a", "a"), "");
}

TEST(Captures, StrangersTextIsMadeFitForALabel) {
  EXPECT_EQ(Filled("$1", "(?s)(.*)", "$1\n\x1B[2J"), "$1__[2J");
  EXPECT_EQ(Filled("$1", R"(^(\C))", "ä"), R"(\xc3)");
  const std::string fitting(kMaxCaptureBytes - 1, 'x');
  EXPECT_EQ(Filled("$1", "(.*)", fitting + "ä"), fitting);
}

}  // namespace
}  // namespace lagwatch::config

#include "kafka/login/jks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jks_writer.h"

namespace lagwatch::kafka {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string SampleStore() {
  return JksStore({JksTrustEntry("ca", "root"),
                   JksKeyEntry("me", std::string(45, 'k'), u"kéy", {"leaf", "issuer"})},
                  u"stör€😀");
}

std::string JksFault(const std::string& store, std::string_view password = "") {
  return ParseJks(store, password).error_or("(accepted)");
}

TEST(JksTest, StoreAndKeyOpenWithTheirOwnPasswords) {
  const std::string store = SampleStore();
  const auto entries = ParseJks(store, "stör€😀").value();
  ASSERT_EQ(entries.size(), 2);
  EXPECT_THAT(entries[0].chain, ElementsAre("root"));
  EXPECT_THAT(entries[1].chain, ElementsAre("leaf", "issuer"));
  EXPECT_EQ(RecoverJksKey(entries[1].protected_key, "kéy"), std::string(45, 'k'));
  EXPECT_THAT(RecoverJksKey(entries[1].protected_key, "key").error(),
              HasSubstr("ssl.key.password"));
  EXPECT_THAT(JksFault(store, "kéy"), HasSubstr("password is wrong"));
}

TEST(JksTest, StoreThatIsCutAnywhereIsRefusedEvenWithoutAPassword) {
  const std::string store = SampleStore();
  EXPECT_TRUE(ParseJks(store, ""));
  for (std::size_t size = 0; size < store.size(); ++size)
    EXPECT_THAT(JksFault(store.substr(0, size)), HasSubstr("cut short")) << size;
}

TEST(JksTest, PasswordRevealsAChangeToAnyByte) {
  const std::string store = SampleStore();
  for (std::size_t place = 0; place < store.size(); ++place) {
    std::string changed = store;
    changed[place] ^= 1;
    EXPECT_FALSE(ParseJks(changed, "stör€😀")) << place;
  }
}

TEST(JksTest, LimitsAreNamed) {
  EXPECT_THAT(JksFault(SampleStore().replace(8, 4, "\xFF\xFF\xFF\xFF")),
              HasSubstr("10000 entries"));
  const std::vector<std::string> chain(kMaxJksChain + 1, "c");
  EXPECT_THAT(JksFault(JksStore({JksKeyEntry("me", "k", u"p", chain)}, u"p")), HasSubstr("32"));
  EXPECT_THAT(JksFault(SampleStore(), std::string(kMaxJksPasswordBytes + 1, 'p')),
              HasSubstr("1024 bytes"));
  EXPECT_THAT(RecoverJksKey(JksProtectedKey(std::string(kMaxJksKeyBytes, 'k'), u"p"), "p").error(),
              HasSubstr("16384 bytes"));
}

}  // namespace
}  // namespace lagwatch::kafka

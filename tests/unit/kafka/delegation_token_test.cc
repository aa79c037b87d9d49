// What a false broker might send. tests/integration/test_sasl.py logs in to a real one.
#include "kafka/login/delegation_token.h"

#include <gtest/gtest.h>

namespace lagwatch::kafka {
namespace {

// Has sent its first message.
struct GreetingClient {
  std::unique_ptr<SaslClient> client =
      MakeDelegationTokenClient({.mechanism = "SCRAM-SHA-256", .username = "id", .password = "x"});
  std::string greeting = client->Next("").value().value();
  std::string nonce = greeting.substr(greeting.find("r="), 50);
};

TEST(DelegationToken, ProvesNothingToAWeakOrForeignChallenge) {
  for (const char* rest : {",s=c2FsdA==,i=1", ",s=c2FsdA==,i=999999999", ",s=?,i=4096", ""}) {
    const GreetingClient login;
    EXPECT_FALSE(login.client->Next(login.nonce + rest)) << rest;
  }
  EXPECT_FALSE(GreetingClient().client->Next(GreetingClient().nonce + ",s=c2FsdA==,i=4096"));
}

TEST(DelegationToken, RefusesABrokerThatDoesNotKnowIt) {
  for (const std::string& proof : {std::string(), "v=" + std::string(43, 'A') + "="}) {
    const GreetingClient login;
    ASSERT_TRUE(login.client->Next(login.nonce + "more,s=c2FsdA==,i=4096"));
    EXPECT_FALSE(login.client->Next(proof));
  }
}

}  // namespace
}  // namespace lagwatch::kafka

#include "kafka/login/credentials.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <format>
#include <fstream>
#include <random>

#include "kafka/login/java_syntax.h"
#include "kafka/login/login_keeper.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using Mechanism = config::Sasl::Mechanism;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using ::testing::StartsWith;

// A self-signed certificate and its key, in each form that users keep them.
struct KeyPair {
  KeyPair() {
    const Owned<EVP_PKEY, EVP_PKEY_free> pair(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
    const Owned<X509, X509_free> leaf(X509_new());
    X509_gmtime_adj(X509_getm_notBefore(leaf.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(leaf.get()), 60);
    X509_set_pubkey(leaf.get(), pair.get());
    X509_sign(leaf.get(), pair.get(), nullptr);
    const auto written = [](const auto& write) {
      const Owned<BIO, BIO_free> out(BIO_new(BIO_s_mem()));
      write(out.get());
      char* data = nullptr;
      const auto size = BIO_get_mem_data(out.get(), &data);
      return std::string(data, size);
    };
    const auto key_with = [&](const EVP_CIPHER* cipher) {
      return written([&](BIO* out) {
        PEM_write_bio_PKCS8PrivateKey(out, pair.get(), cipher, "s3cret", 6, nullptr, nullptr);
      });
    };
    const Owned<PKCS12, PKCS12_free> archive(
        PKCS12_create("s3cret", nullptr, pair.get(), leaf.get(), nullptr, 0, 0, 0, 0, 0));
    certificate = written([&](BIO* out) { PEM_write_bio_X509(out, leaf.get()); });
    key = key_with(nullptr);
    encrypted_key = key_with(EVP_aes_128_cbc());
    pkcs12 = written([&](BIO* out) { i2d_PKCS12_bio(out, archive.get()); });
  }

  std::string certificate;
  std::string key;
  std::string encrypted_key;
  std::string pkcs12;
};

class CredentialsTest : public ::testing::Test {
 protected:
  CredentialsTest() { std::filesystem::create_directories(folder); }
  ~CredentialsTest() override { std::filesystem::remove_all(folder); }

  std::string File(const std::string& name, std::string_view content) {
    std::ofstream(folder / name, std::ios::binary) << content;
    return folder / name;
  }

  void UseProperties(std::string_view text) { connection.properties_file = File("client", text); }

  void UsePlain() {
    connection.sasl = {.enabled = true, .mechanism = Mechanism::kPlain, .username = "alice"};
  }

  Credentials Read() {
    auto credentials = Credentials::Read(connection);
    if (!credentials) throw std::runtime_error(credentials.error());
    return *credentials;
  }

  std::string Property(const char* name) { return Read().Property(name); }

  std::string Refusal() {
    const std::string error = Credentials::Read(connection).error_or("(accepted)");
    EXPECT_THAT(error, Not(HasSubstr("s3cret")));
    return error;
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / std::format("lagwatch-credentials-{}", getpid());
  config::Connection connection{.servers = {"kafka:9092"}};
};

TEST_F(CredentialsTest, PasswordFileReadsAlikeHoweverItWasSaved) {
  UsePlain();
  for (const auto* saved :
       {" s3cret ", " s3cret \n", " s3cret \r\n\r\n", "\xEF\xBB\xBF s3cret \n"}) {
    connection.sasl.password_file = File("password", saved);
    EXPECT_EQ(Read().Sasl().password, " s3cret ");
  }
}

TEST_F(CredentialsTest, UnusablePasswordFileIsRefusedWithItsCause) {
  UsePlain();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"\n", "one line"},
      {"alice\ns3cret\n", "one line"},
      {std::string("\xFF\xFEs\0", 4), "UTF-8"},
      {std::string(5 << 20, 'x'), "larger than 4 MiB"}};
  for (const auto& [content, cause] : cases) {
    connection.sasl.password_file = File("password", content);
    EXPECT_THAT(Refusal(), AllOf(StartsWith("--sasl.password-file"), HasSubstr(cause)));
  }
  connection.sasl.password_file = folder / "pipe";
  EXPECT_THAT(Refusal(), HasSubstr("No such file"));
  ASSERT_EQ(mkfifo(connection.sasl.password_file.c_str(), 0600), 0);
  EXPECT_THAT(Refusal(), HasSubstr("not a regular file"));
}

TEST_F(CredentialsTest, DifferOnlyWhenANewHandleIsNeeded) {
  UsePlain();
  connection.sasl.password_file = File("password", "one");
  const Credentials first = Read();
  File("password", "one\n");
  EXPECT_TRUE(Read() == first);
  File("password", "two");
  EXPECT_FALSE(Read() == first);

  connection.sasl = {.enabled = true,
                     .mechanism = Mechanism::kOauthBearer,
                     .oauth_token_file = File("token", "one")};
  const Credentials with_token = Read();
  File("token", "two");
  EXPECT_TRUE(Read() == with_token);
}

TEST_F(CredentialsTest, DifferWhenARevocationListIsUpdated) {
  connection.tls.enabled = true;
  connection.properties["ssl.crl.location"] = {File("crl", "one")};
  const Credentials first = Read();
  EXPECT_TRUE(Read() == first);
  std::filesystem::last_write_time(folder / "crl", std::filesystem::file_time_type{});
  EXPECT_FALSE(Read() == first);
}

TEST_F(CredentialsTest, PasswordOrTokenThatABrokerQuotesIsHidden) {
  UsePlain();
  connection.sasl.password = {"s3cret"};
  EXPECT_EQ(LoginKeeper::Start("", Read())->HideSecrets("s3cret is wrong"), "[hidden] is wrong");

  connection.sasl = {.enabled = true,
                     .mechanism = Mechanism::kOauthBearer,
                     .oauth_token_file = File("token", "s3cret-token\n")};
  const auto keeper = LoginKeeper::Start("", Read());
  keeper->AwaitFirstAttempt();
  EXPECT_EQ(keeper->HideSecrets("no s3cret-token here"), "no [hidden] here");
}

TEST_F(CredentialsTest, FlagBeatsPropertyBeatsFile) {
  UseProperties(
      "bootstrap.servers=SSL://a:1, [::1]:2\nsecurity.protocol=SASL_PLAINTEXT\n"
      "sasl.mechanisms=PLAIN\nsasl.username=file\nsasl.password=s3cret\n");
  EXPECT_EQ(JoinAddresses(Read().Servers()), "kafka:9092");
  connection.servers.clear();
  EXPECT_EQ(JoinAddresses(Read().Servers()), "a:1,[::1]:2");
  EXPECT_EQ(Property("sasl.username"), "file");
  connection.properties["sasl.username"] = {"property"};
  EXPECT_EQ(Property("sasl.username"), "property");
  connection.sasl.username = "flag";
  EXPECT_EQ(Property("sasl.username"), "flag");
  connection.tls.enabled = true;
  EXPECT_EQ(Property("security.protocol"), "sasl_ssl");
}

TEST_F(CredentialsTest, ServersMustBeNamedAndWellFormed) {
  connection.servers.clear();
  EXPECT_THAT(Refusal(), HasSubstr("--kafka.server"));
  for (const auto* servers : {"kafka", "kafka:0", "kafka:70000", "alice:s3cret@kafka:9092"}) {
    UseProperties(std::format("bootstrap.servers={}", servers));
    EXPECT_THAT(Refusal(), AllOf(StartsWith("bootstrap.servers in"), HasSubstr("HOST:PORT")));
  }
}

TEST_F(CredentialsTest, SecuritySettingThatWouldDoNothingIsRefusedByName) {
  const config::Connection clean = connection;
  const auto refused = [&](const config::Tls& tls, const config::Sasl& sasl) {
    connection = {.servers = clean.servers, .tls = tls, .sasl = sasl};
    return Refusal();
  };
  EXPECT_THAT(refused({.server_name = "a"}, {}), StartsWith("--tls.server-name: TLS is off"));
  EXPECT_THAT(refused({.ca_file = "a"}, {}), StartsWith("--tls.ca-file: TLS is off"));
  EXPECT_THAT(refused({.insecure_skip_verify = true}, {}), StartsWith("--tls.insecure-skip"));
  EXPECT_THAT(refused({}, {.username = "a"}), StartsWith("--sasl.username: SASL is off"));

  const config::Sasl plain{
      .enabled = true, .mechanism = Mechanism::kPlain, .username = "a", .password = {"s3cret"}};
  auto sasl = plain;
  sasl.handshake = false;
  EXPECT_THAT(refused({}, sasl), StartsWith("--sasl.handshake=false"));
  sasl = plain;
  sasl.kerberos_realm = "A";
  EXPECT_THAT(refused({}, sasl), StartsWith("--sasl.realm"));
  sasl = plain;
  sasl.mechanism.reset();
  EXPECT_THAT(refused({}, sasl), HasSubstr("needs --sasl.mechanism"));
  sasl = plain;
  sasl.password = {};
  EXPECT_THAT(refused({}, sasl), HasSubstr("--sasl.password-file"));

  connection = clean;
  UseProperties("securty.protocol=SSL\nssl.truststore.location=ca.pem");
  EXPECT_THAT(Refusal(), HasSubstr("no security.protocol"));
}

TEST_F(CredentialsTest, PropertyThatWouldWriteOrMisreadIsRefusedByName) {
  const Properties harmful{{"group.id", "billing"},
                           {"group.instance.id", "a"},
                           {"isolation.level", "read_committed"},
                           {"allow.auto.create.topics", "true"},
                           {"enable.auto.commit", "true"},
                           {"topic.auto.commit.enable", "true"},
                           {"topic.auto.offset.reset", "earliest"},
                           {"topic.blacklist", "a"},
                           {"enable.metrics.push", "true"},
                           {"test.mock.num.brokers", "1"},
                           {"sasl.kerberos.kinit.cmd", "true"},
                           {"no.such.thing", "s3cret"},
                           {"socket.timeout.ms", "s3cret"}};
  for (const auto& [key, value] : harmful) {
    connection.properties = {{key, {value}}};
    EXPECT_THAT(Refusal(), StartsWith(std::format("--kafka.property {}: ", key)));
  }
  connection.properties = {{"enable.auto.commit", {"false"}}, {"client.rack", {"b"}}};
  EXPECT_EQ(Property("client.rack"), "b");
}

TEST_F(CredentialsTest, JavaFileKeepsItsLoginAndDropsItsTuning) {
  UseProperties(
      "\xEF\xBB\xBFsecurity.protocol = SASL_PLAINTEXT \r\n"
      "sasl.mechanism=SCRAM-SHA-512\r\n"
      "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\r\n"
      "    username='alice' \\\r\n"
      "    password=\"s3\\\\\"c;r=t\";\r\n"
      "group.id=billing\r\nenable.auto.commit=true\r\nacks=all\r\nkey.serializer=a.B\r\n"
      "sasl.login.refresh.window.factor=0.8\r\nssl.truststore.location=/unused.jks\r\n");
  EXPECT_EQ(Property("sasl.mechanisms"), "SCRAM-SHA-512");
  EXPECT_EQ(Property("sasl.username"), "alice");
  EXPECT_EQ(Property("sasl.password"), "s3\"c;r=t");
  EXPECT_EQ(Property("group.id"), "");
}

TEST_F(CredentialsTest, JavaSecuritySettingThatCannotBeHonouredIsRefusedByName) {
  const Properties cases{
      {"ssl.engine.factory.class", "a.B"},
      {"ssl.truststore.locaton", "ca.pem"},
      {"ssl.enabled.protocols", "TLSv1.3"},
      {"ssl.cipher.suites", "TLS_AES_256_GCM_SHA384"},
      {"security.providers", "a.B"},
      {"config.providers", "file"},
      {"sasl.mechanism", "DIGEST-MD5"},
      {"sasl.login.callback.handler.class", "com.example.Handler"},
      {"sasl.jaas.config", R"(a.PlainLoginModule required password="s3cret)"},
      {"sasl.jaas.config ", R"(a.LdapLoginModule required password="s3cret";)"},
      {"sasl.jaas.config  ", R"(a.IAMLoginModule required awsRoleArn="s3cret";)"},
      {"sasl.password", "s3cret\xE4"}};
  for (const auto& [key, value] : cases) {
    UseProperties(std::format("security.protocol=SASL_SSL\n{}={}\n", key, value));
    EXPECT_THAT(Refusal(), StartsWith(key.substr(0, key.find(' ')) + " in "));
  }
}

TEST_F(CredentialsTest, AmazonsTwoJavaFormsMeanIamInTheBrokersRegion) {
  connection.servers = {"b-1.demo.abc123.c2.kafka.eu-west-1.amazonaws.com:9098"};
  for (const auto* form :
       {"sasl.mechanism=AWS_MSK_IAM\n"
        "sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName=p;",
        "sasl.mechanism=OAUTHBEARER\n"
        "sasl.jaas.config=a.OAuthBearerLoginModule required awsProfileName=p;\n"
        "sasl.login.callback.handler.class=software.amazon.msk.auth.iam.Handler"}) {
    UseProperties(std::format("security.protocol=SASL_SSL\n{}", form));
    EXPECT_TRUE(std::get<AwsIam>(Read().Sasl().tokens->source) == AwsIam("eu-west-1", "p"));
  }
  connection.servers = {"kafka:9098"};
  unsetenv("AWS_REGION");
  EXPECT_THAT(Refusal(), HasSubstr("--sasl.aws-region"));
}

TEST_F(CredentialsTest, EveryFormOfAKeyPairGivesTheSameIdentity) {
  const KeyPair pair;
  const auto folded = [](const std::string& pem) {
    return absl::StrReplaceAll(pem, {{"\n", " \\\n"}});
  };
  const auto windows = [](const std::string& pem) {
    return "\xEF\xBB\xBF" + absl::StrReplaceAll(pem, {{"\n", "\r\n"}});
  };
  for (const std::string& form :
       {std::format("ssl.certificate.location={}\nssl.key.location={}",
                    File("crt", windows(pair.certificate)), File("key", windows(pair.key))),
        std::format("ssl.keystore.location={}\nssl.key.password=s3cret",
                    File("pem", pair.encrypted_key + pair.certificate)),
        std::format("ssl.keystore.location={}\nssl.keystore.password=s3cret",
                    File("p12", pair.pkcs12)),
        std::format("ssl.keystore.certificate.chain={}\nssl.keystore.key={}",
                    folded(pair.certificate), folded(pair.key))}) {
    UseProperties("security.protocol=SSL\n" + form);
    EXPECT_EQ(Property("ssl.certificate.pem"), pair.certificate);
    EXPECT_EQ(Property("ssl.key.pem"), pair.key);
  }
}

TEST_F(CredentialsTest, HalfRotatedKeyPairIsRefused) {
  const KeyPair before;
  const KeyPair after;
  connection.tls = {.enabled = true,
                    .cert_file = File("crt", after.certificate),
                    .key_file = File("key", before.key)};
  EXPECT_THAT(Refusal(), AllOf(StartsWith("--tls.key-file"), HasSubstr("does not match")));
  for (std::size_t size = 0; size + 1 < after.key.size(); ++size) {
    File("key", after.key.substr(0, size));
    EXPECT_THAT(Refusal(), StartsWith("--tls.key-file")) << size;
  }
  File("key", after.encrypted_key);
  EXPECT_THAT(Refusal(), HasSubstr("--tls.key-password-file"));
  connection.tls.key_password_file = File("password", "s3cret\n");
  EXPECT_EQ(Property("ssl.key.pem"), after.key);

  connection.tls.ca_file = File("ca", before.certificate + after.certificate.substr(0, 100));
  EXPECT_THAT(Refusal(), AllOf(StartsWith("--tls.ca-file"), HasSubstr("cut short")));
}

TEST_F(CredentialsTest, AuthoritiesJoinedWithoutALineBreakAreAllTrusted) {
  const std::string both = KeyPair().certificate + KeyPair().certificate;
  connection.tls = {.enabled = true,
                    .ca_file = File("ca", absl::StrReplaceAll(both, {{"-\n-", "--"}}))};
  EXPECT_EQ(Property("ssl.ca.pem"), both);
}

TEST_F(CredentialsTest, OnlyTheHelmChartsKeyPairMayBeAbsent) {
  connection.tls = {.enabled = true,
                    .ca_file = File("ca.crt", KeyPair().certificate),
                    .cert_file = folder / "tls.crt",
                    .key_file = folder / "tls.key"};
  EXPECT_THAT(Read().Warnings(), ElementsAre(HasSubstr("--tls.cert-file")));
  connection.tls.cert_file = folder / "typo.crt";
  EXPECT_THAT(Refusal(), AllOf(StartsWith("--tls.cert-file"), HasSubstr("No such file")));
}

TEST(JavaSyntaxTest, PropertiesReadAsInJava) {
  EXPECT_THAT(*ParseJavaProperties("# comment \\\n"
                                   "a:1\r"
                                   "  ! comment\n"
                                   "b  two words \n"
                                   "c\\ \\=d = = x\\\\\n"
                                   "e=\\u00e4\\uD83D\\uDE00\\t\\q\\\n"
                                   "   #more\n"
                                   "f\n"
                                   "a=last\\"),
              ElementsAre(Pair("a", "last"), Pair("b", "two words "), Pair("c =d", "= x\\"),
                          Pair("e", "ä😀\tq#more"), Pair("f", "")));
  EXPECT_THAT(ParseJavaProperties("\na=C:\\users").error(), StartsWith("line 2 has a bad \\u"));
}

TEST(JavaSyntaxTest, AnyPasswordSurvivesBothLayersOfEscaping) {
  constexpr std::string_view kAwkward = "\\\"' =:;#!untr";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 500; ++round) {
    std::string password(random() % 12, ' ');
    for (char& each : password) each = kAwkward[random() % kAwkward.size()];
    const std::string quoted = absl::StrReplaceAll(password, {{"\\", "\\\\"}, {"\"", "\\\""}});
    const std::string line = absl::StrReplaceAll(
        std::format("jaas=a.B required password=\"{}\";", quoted), {{"\\", "\\\\"}});
    EXPECT_EQ(ParseJaasEntry(ParseJavaProperties(line)->at("jaas"))->options.at("password"),
              password);
  }
}

// From AWS's Signature Version 4 test suite: get-vanilla-query-order-key-case and
// get-vanilla-with-session-token.
TEST(AwsIamTest, SignaturesMatchThePublishedVectors) {
  using namespace std::chrono_literals;
  AwsKeys keys{.id = "AKIDEXAMPLE", .secret = "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY"};
  AwsRequest request{.host = "example.amazonaws.com",
                     .target = "/?Param2=value2&Param1=value1",
                     .region = "us-east-1",
                     .service = "service",
                     .time = std::chrono::sys_days(2015y / 8 / 30) + 12h + 36min,
                     .valid_for = 1h};
  EXPECT_THAT(
      *Presign(request, keys),
      HasSubstr("Signature=86012e2c9ad4d77369f5d81c11f75158aae4f895a085212cc6d3f923d300bed5"));
  request.target = "/";
  keys.session_token = "6e86291e8372ff2a2260956d9b8aae1d763fbf315fa00fa31553b73ebf194267";
  EXPECT_THAT(
      *Presign(request, keys),
      HasSubstr("Signature=7ff2b50b376cb4d151970630573d6291dc128cc5c2a12ffb237f73cc53f67b6c"));
}

}  // namespace
}  // namespace lagwatch::kafka

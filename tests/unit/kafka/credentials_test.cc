#include "kafka/login/credentials.h"

#include <absl/strings/escaping.h>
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

#include "jks_writer.h"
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

std::string DerOf(const std::string& pem) {
  const std::size_t start = pem.find('\n');
  std::string der;
  EXPECT_TRUE(absl::Base64Unescape(pem.substr(start, pem.find("-----END") - start), &der));
  return der;
}

class CredentialsTest : public ::testing::Test {
 protected:
  CredentialsTest() {
    std::filesystem::create_directories(folder);
    ClearVariables();
  }
  ~CredentialsTest() override {
    std::filesystem::remove_all(folder);
    ClearVariables();
  }

  void ClearVariables() const {
    for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_ENDPOINT_URL",
                             "AWS_ENDPOINT_URL_STS", "AWS_USE_FIPS_ENDPOINT", "KAFKA_OPTS"}) {
      unsetenv(name);
    }
    setenv("AWS_CONFIG_FILE", (folder / "aws-config").c_str(), 1);
    setenv("AWS_SHARED_CREDENTIALS_FILE", (folder / "aws-credentials").c_str(), 1);
  }

  AwsIam Iam() { return std::get<AwsIam>(Read().Sasl().tokens->source); }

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
  for (const auto* saved : {" s3cret ", " s3cret \n", " s3cret \r\n\r\n", "\n s3cret \n  \n",
                            "\xEF\xBB\xBF s3cret \n"}) {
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
  EXPECT_THAT(refused({}, {.jaas_file = "a"}), StartsWith("--sasl.jaas-file: SASL is off"));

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
      {"ssl.enabled.protocols", "TLSv1.1"},
      {"ssl.cipher.suites", "TLS_NO_SUCH_CIPHER"},
      {"security.providers", "a.B"},
      {"sasl.oauthbearer.jwt.retriever.class", "com.example.Retriever"},
      {"sasl.mechanism", "DIGEST-MD5"},
      {"sasl.login.callback.handler.class", "com.example.Handler"},
      {"sasl.jaas.config", R"(a.PlainLoginModule required password="s3cret)"},
      {"sasl.jaas.config ", R"(a.LdapLoginModule required password="s3cret";)"},
      {"sasl.jaas.config  ", R"(a.IAMLoginModule required awsRoleArn="s3cret";)"}};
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
    EXPECT_EQ(Iam().region, "eu-west-1");
    EXPECT_EQ(Iam().identity.profile, "p");
  }
  connection.servers = {"kafka:9098"};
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
  connection.tls.cert_file = folder / "user.crt";
  EXPECT_THAT(Read().Warnings(), ElementsAre(HasSubstr("--tls.cert-file")));
  connection.tls.cert_file = folder / "elsewhere/tls.crt";
  EXPECT_THAT(Refusal(), AllOf(StartsWith("--tls.cert-file"), HasSubstr("No such file")));
  connection.tls.cert_file = folder / "typo.crt";
  File("tls.key", KeyPair().key);
  EXPECT_THAT(Refusal(), AllOf(StartsWith("--tls.cert-file"), HasSubstr("No such file")));
}

TEST_F(CredentialsTest, WhatKafkasToolsWouldIgnoreGetsAWarning) {
  UseProperties(
      "security.protocol=SASL_SSL\nssl.truststore.locaton=s3cret\nssl.provider=SunJSSE\n"
      R"(sasl.jaas.config=a.PlainLoginModule required username=a password="b" pasword="s3cret";)");
  EXPECT_THAT(Read().Warnings(), ElementsAre(StartsWith("ssl.truststore.locaton in "),
                                             HasSubstr("the option pasword has no effect")));
}

TEST_F(CredentialsTest, TheRestOfAnUnquotedPasswordIsNotNamedAsAnOption) {
  UseProperties(
      "security.protocol=SASL_SSL\n"
      "sasl.jaas.config=a.PlainLoginModule required username=a password=my s3cret=1;");
  EXPECT_THAT(Read().Warnings(), ElementsAre(AllOf(HasSubstr("put the secret in quotes"),
                                                   testing::Not(HasSubstr("s3cret")))));
}

TEST_F(CredentialsTest, LoginThatTheProtocolDoesNotUseIsNotRead) {
  UseProperties("security.protocol=SSL\nsasl.jaas.config=a.Custom required;\nsasl.login.class=a.B");
  EXPECT_FALSE(Read().UsesSasl());
}

TEST_F(CredentialsTest, JaasFlagBeatsThePropertiesFileWhichBeatsKafkaOpts) {
  const auto jaas = [&](const std::string& user) {
    return File(user,
                "KafkaClient { a.Krb5LoginModule required; a.PlainLoginModule required "
                "username=" +
                    user + R"( password="${secret}"; };)");
  };
  const std::string options = "-Djava.security.auth.login.config=file://" + jaas("opts");
  const std::string plain = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n";
  setenv("KAFKA_OPTS", options.c_str(), 1);
  UseProperties(plain);
  EXPECT_THAT(Refusal(), HasSubstr("names no system property"));
  setenv("KAFKA_OPTS", (options + " -Dsecret=s3cret").c_str(), 1);
  EXPECT_EQ(Read().Sasl().username, "opts");
  EXPECT_EQ(Read().Sasl().password, "s3cret");
  UseProperties(plain + "sasl.jaas.config=a.PlainLoginModule required username=own password=b;");
  EXPECT_EQ(Read().Sasl().username, "own");
  connection.sasl.jaas_file = jaas("flag");
  EXPECT_EQ(Read().Sasl().username, "flag");
}

TEST_F(CredentialsTest, KafkaOptsHasNoSayInALoginByFlags) {
  setenv("KAFKA_OPTS", "-Djava.security.auth.login.config=/absent", 1);
  connection.sasl = {.enabled = true, .mechanism = Mechanism::kGssapi};
  EXPECT_EQ(Read().Sasl().mechanism, "GSSAPI");
}

TEST_F(CredentialsTest, PlaceholderIsFilledOnceOrNamed) {
  const auto use = [&](const std::string& password) {
    UseProperties(
        "config.providers=env, vault\nconfig.providers.vault.class=com.example.Vault\n"
        "config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n"
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=a\nsasl.password=" +
        password);
  };
  setenv("PROVIDED", "s3cret${env:HOME}\n", 1);
  use("${other:x}${env:PROVIDED}$");
  EXPECT_EQ(Read().Sasl().password, "${other:x}s3cret${env:HOME}$");
  use("${env:NOT_PROVIDED}");
  EXPECT_THAT(Refusal(), HasSubstr("${env:NOT_PROVIDED} has no value"));
  use("${vault:a:b}");
  EXPECT_THAT(Refusal(), HasSubstr("the provider vault is Java code"));
  std::string many;
  for (int i = 0; i < 65; ++i) many += "${env:PROVIDED}";
  use(many);
  EXPECT_THAT(Refusal(), HasSubstr("more than 64 placeholders"));
}

TEST_F(CredentialsTest, ExtensionsValueMayHoldAComma) {
  const std::string login = std::format(
      "security.protocol=SASL_PLAINTEXT\nsasl.oauthbearer.token.endpoint.url=file:{}\n"
      R"(sasl.jaas.config=a.OAuthBearerLoginModule required extension_pools="a,b=c";)",
      File("token", "s3cret"));
  UseProperties(login);
  EXPECT_THAT(Read().Sasl().tokens->extensions, ElementsAre(Pair("pools", "a,b=c")));
  connection.properties["sasl.oauthbearer.extensions"] = {R"(x=1\,2, y=3)"};
  EXPECT_THAT(Read().Sasl().tokens->extensions, ElementsAre(Pair("x", "1,2"), Pair("y", "3")));
}

TEST_F(CredentialsTest, RegionIsTheFlagsThenTheBrokersThenTheMachines) {
  connection.sasl = {.enabled = true, .mechanism = Mechanism::kAwsIam};
  File("aws-config", "[default]\nregion = ap-south-1\n");
  EXPECT_EQ(Iam().region, "ap-south-1");
  setenv("AWS_REGION", "us-east-2", 1);
  connection.sasl.aws_region = "us-east-2";
  connection.sasl.fallback_variables = {"AWS_REGION"};
  EXPECT_EQ(Iam().region, "us-east-2");
  connection.servers = {"b-1.demo.abc123.c2.kafka.eu-west-1.amazonaws.com:9098"};
  EXPECT_EQ(Iam().region, "eu-west-1");
  EXPECT_EQ(Iam().identity.sts.region, "us-east-2");
  connection.sasl.fallback_variables.clear();
  EXPECT_EQ(Iam().region, "us-east-2");
}

TEST_F(CredentialsTest, StsAddressFollowsItsRegion) {
  const auto url = [&](std::string_view options) {
    UseProperties(std::format(
        "security.protocol=SASL_SSL\nsasl.jaas.config=a.IAMLoginModule required {};", options));
    return Iam().identity.sts.Url();
  };
  connection.sasl.aws_region = "eu-west-1";
  EXPECT_EQ(url(""), "https://sts.eu-west-1.amazonaws.com/");
  EXPECT_EQ(url("awsStsRegion=aws-global"), "https://sts.amazonaws.com/");
  EXPECT_EQ(url("awsStsRegion=cn-north-1"), "https://sts.cn-north-1.amazonaws.com.cn/");
  EXPECT_EQ(url("awsStsRegion=us-east-1 awsShouldUseFips=true"),
            "https://sts-fips.us-east-1.amazonaws.com/");
  EXPECT_THROW(url(R"(awsStsRegion="a.example/")"), std::runtime_error);
}

TEST_F(CredentialsTest, JavasCipherNamesBecomeOpenSsls) {
  UseProperties(
      "security.protocol=SSL\nssl.cipher.suites=TLS_AES_256_GCM_SHA384, "
      "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384");
  EXPECT_EQ(Property("ssl.cipher.suites"),
            "ECDHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES256-GCM-SHA384");
}

TEST_F(CredentialsTest, JksKeyStoreGivesItsOneKeyOrNone) {
  const auto use = [&](const std::vector<std::string>& entries) {
    UseProperties(
        std::format("security.protocol=SSL\nssl.keystore.location={}\nssl.keystore.password=s3cret",
                    File("jks", JksStore(entries, u"s3cret"))));
  };
  const KeyPair pair;
  const std::string certificate = DerOf(pair.certificate);
  const auto key = [&](std::string_view alias) {
    return JksKeyEntry(alias, DerOf(pair.key), u"s3cret", {certificate});
  };
  use({JksTrustEntry("ca", DerOf(KeyPair().certificate)), key("me")});
  EXPECT_EQ(Property("ssl.certificate.pem"), pair.certificate);
  EXPECT_EQ(Property("ssl.key.pem"), pair.key);
  use({JksTrustEntry("ca", certificate)});
  EXPECT_THAT(Read().Warnings(), ElementsAre(HasSubstr("holds no key")));
  use({key("me"), key("you")});
  EXPECT_THAT(Refusal(), AllOf(HasSubstr("me and you"), HasSubstr("-srcalias")));
  use({JksKeyEntry("me", DerOf(pair.key), u"s3cret", {"junk"})});
  EXPECT_THAT(Refusal(), HasSubstr("damaged certificate"));
  use({JksKeyEntry("me", "junk", u"s3cret", {certificate})});
  EXPECT_THAT(Refusal(), HasSubstr("a key that OpenSSL cannot read"));
}

TEST(JavaSyntaxTest, JaasFileGivesOneSectionOrTheLineAtFault) {
  const auto parse = [](std::string_view text) { return ParseJaasSection(text, "KafkaClient"); };
  const auto entries = parse(
      "// One.\r\nOther { a.B optional; };\r\nKafkaClient{ /* x=\"y\"; */ a.C REQUIRED\r\n"
      "  url = \"http://h/*\" // z=1\r\n  on=true; };");
  ASSERT_TRUE(entries);
  EXPECT_THAT(entries->at(0).options, ElementsAre(Pair("on", "true"), Pair("url", "http://h/*")));
  EXPECT_THAT(parse("KafkaClient {\n a.B required\n password=\"s3cret;\n};").error(),
              AllOf(StartsWith("line 3 "), Not(HasSubstr("s3cret"))));
  EXPECT_THAT(parse("KafkaServer { a.B required; };").error(), HasSubstr("no login"));
  EXPECT_THAT(parse("KafkaClient { a.B required; }; KafkaClient { a.C required; };").error(),
              HasSubstr("twice"));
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

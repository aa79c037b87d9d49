#include "kafka/login/oauth.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <re2/re2.h>

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "config/text_file.h"

namespace lagwatch::kafka {
namespace {

using std::chrono::seconds;

constexpr seconds kFileLifetime{2};
constexpr seconds kUnstatedLifetime{60};
// A token can be revoked long before it expires.
constexpr seconds kMaxLifetime{900};

using ServerAnswer = std::expected<WebResponse, std::string>;

bool IsToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isgraph);
}

ServerAnswer Send(const TokenServer& server, WebRequest request, const std::stop_token& stop) {
  request.url = server.url;
  request.tls = server.tls;
  request.headers.emplace_back("Accept: application/json");
  return SendWebRequest(request, stop).transform_error([](const WebFailure& failure) {
    return std::format(
        "no answer from the token server: {}; {}", failure.cause,
        failure.untrusted
            ? "give its CA in SSL_CERT_FILE or --kafka.property=https.ca.location=FILE"
            : "check --sasl.oauthbearer-token-url");
  });
}

// A member as text: some servers send expires_in as a string.
std::string Member(const nlohmann::json& object, const char* name) {
  const auto found = object.find(name);
  if (found == object.end()) return "";
  if (found->is_number()) return found->dump();
  return found->is_string() ? found->get<std::string>() : "";
}

std::expected<Token, std::string> TokenIn(const WebResponse& response) {
  const auto answer = nlohmann::json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (response.status != 200) {
    // The rest of the answer may quote the request, secret and all.
    static const RE2 standard_code(
        "invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type|"
        "access_denied");
    const std::string code = Member(answer, "error");
    return std::unexpected(std::format(
        "the token server answered HTTP {}{}; check its URL, the client id, secret and scopes",
        response.status, RE2::FullMatch(code, standard_code) ? " " + code : ""));
  }
  Token token{.value = Member(answer, "access_token"), .lifetime = kUnstatedLifetime};
  if (token.value.empty()) token.value = Member(answer, "id_token");  // As Google's has it.
  if (!IsToken(token.value)) {
    return std::unexpected("the token server's answer holds no access_token; check its URL");
  }
  if (double stated = 0; absl::SimpleAtod(Member(answer, "expires_in"), &stated) && stated >= 1) {
    token.lifetime = seconds(static_cast<int>(std::min<double>(stated, kMaxLifetime.count())));
  }
  return token;
}

std::string GrantForm(const TokenServer& server, std::string_view grant_type) {
  return "grant_type=" + FormEncoded(grant_type) + FormField("scope", server.scope) +
         FormField("audience", server.audience);
}

// Whether another way of asking may do better. A user's wrong password is not sent again, since
// that could lock the account.
bool RefusesTheClient(const ServerAnswer& answer) {
  if (!answer || (answer->status != 400 && answer->status != 401)) return false;
  const auto body = nlohmann::json::parse(answer->body, nullptr, /*allow_exceptions=*/false);
  return Member(body, "error") != "invalid_grant";
}

// The RFC allows a header and the form, and many servers take only one. Some want the header's
// parts as they are, which is how Kafka's Java client sends them.
ServerAnswer AskAsClient(const TokenServer& server, const ClientCredentials& client,
                         const std::string& form, const std::stop_token& stop) {
  const WebRequest in_header{
      .form = form, .user = FormEncoded(client.id), .password = FormEncoded(client.secret)};
  const WebRequest in_form{.form = form + FormField("client_id", client.id) +
                                   FormField("client_secret", client.secret)};
  const WebRequest unencoded{.form = form, .user = client.id, .password = client.secret};
  const bool encoding_matters = in_header.user != client.id || in_header.password != client.secret;

  ServerAnswer answer = Send(server, client.secret.empty() ? in_form : in_header, stop);
  if (RefusesTheClient(answer))
    answer = Send(server, client.secret.empty() ? in_header : in_form, stop);
  if (RefusesTheClient(answer) && encoding_matters) answer = Send(server, unencoded, stop);
  return answer;
}

std::expected<Token, std::string> ReadProof(const Proof& proof, const std::stop_token& stop) {
  return std::visit([&](const auto& source) { return FetchToken(source, stop); }, proof);
}

ServerAnswer Ask(const TokenServer& server, const ClientCredentials& client,
                 const std::stop_token& stop) {
  return AskAsClient(server, client, GrantForm(server, server.client_grant_type), stop);
}

ServerAnswer Ask(const TokenServer& server, const PasswordGrant& grant,
                 const std::stop_token& stop) {
  const std::string form = GrantForm(server, "password") + FormField("username", grant.user) +
                           FormField("password", grant.password);
  return AskAsClient(server, grant.client, form, stop);
}

ServerAnswer Ask(const TokenServer& server, const RefreshGrant& grant,
                 const std::stop_token& stop) {
  const auto token = ReadProof(grant.token, stop);
  if (!token) return std::unexpected(token.error());
  const std::string form =
      GrantForm(server, "refresh_token") + FormField("refresh_token", token->value);
  return AskAsClient(server, grant.client, form, stop);
}

ServerAnswer Ask(const TokenServer& server, const AssertionGrant& grant,
                 const std::stop_token& stop) {
  const auto assertion = ReadProof(grant.assertion, stop);
  if (!assertion) return std::unexpected(assertion.error());
  const std::string form = GrantForm(server, "urn:ietf:params:oauth:grant-type:jwt-bearer");
  return Send(server, {.form = form + FormField("assertion", assertion->value)}, stop);
}

ServerAnswer Ask(const TokenServer& server, const ClientAssertion& client,
                 const std::stop_token& stop) {
  const auto assertion = ReadProof(client.assertion, stop);
  if (!assertion) return std::unexpected(assertion.error());
  const std::string form = GrantForm(server, server.client_grant_type) +
                           FormField("client_id", client.id) +
                           FormField("client_assertion_type", client.type) +
                           FormField("client_assertion", assertion->value);
  ServerAnswer answer = Send(server, {.form = form}, stop);
  if (!client.or_as_grant || !answer || answer->status / 100 != 4) return answer;
  ServerAnswer other = Ask(server, AssertionGrant{client.assertion}, stop);
  return other && other->status == 200 ? other : answer;
}

ServerAnswer Ask(const TokenServer& server, const AzureManagedIdentity& /*identity*/,
                 const std::stop_token& stop) {
  // Through a proxy, it would be the proxy's machine that asks.
  return Send(server, {.headers = {"Metadata: true"}, .never_by_proxy = true}, stop);
}

}  // namespace

std::expected<Token, std::string> FetchToken(const TokenServer& server,
                                             const std::stop_token& stop) {
  const auto ask = [&](const auto& grant) { return Ask(server, grant, stop); };
  return std::visit(ask, server.grant).and_then(TokenIn);
}

std::expected<Token, std::string> FetchToken(const FixedToken& token,
                                             const std::stop_token& /*stop*/) {
  if (!IsToken(token.value)) return std::unexpected("a token cannot hold spaces or line breaks");
  return Token{.value = token.value, .lifetime = kMaxLifetime};
}

std::expected<Token, std::string> FetchToken(const SignedAssertion& recipe,
                                             const std::stop_token& /*stop*/) {
  return MakeJwt(recipe).transform(
      [&](const std::string& jwt) { return Token{.value = jwt, .lifetime = recipe.valid_for}; });
}

std::expected<Token, std::string> FetchToken(const UnsignedToken& recipe,
                                             const std::stop_token& /*stop*/) {
  return Token{.value = MakeJwt(recipe), .lifetime = recipe.lifetime};
}

std::expected<Token, std::string> FetchToken(const TokenFile& file,
                                             const std::stop_token& /*stop*/) {
  const auto text = config::ReadTextFile(file.path);
  if (!text) return std::unexpected(text.error());
  const std::string_view value = absl::StripAsciiWhitespace(*text);
  if (!IsToken(value)) return std::unexpected(file.path + " must hold one token and nothing else");
  return Token{.value = std::string(value), .lifetime = kFileLifetime};
}

}  // namespace lagwatch::kafka

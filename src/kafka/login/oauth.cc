#include "kafka/login/oauth.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <curl/curl.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <nlohmann/json.hpp>
#include <optional>

#include "config/text_file.h"
#include "kafka/login/environment.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using std::chrono::seconds;

constexpr std::size_t kMaxResponseBytes = std::size_t{256} << 10;
constexpr seconds kFileLifetime{2};
constexpr seconds kUnstatedLifetime{60};
// A token can be revoked long before it expires.
constexpr seconds kMaxLifetime{900};

struct Response {
  long status = 0;
  std::string body;
};

struct Request {
  std::string form;  // With none, it is a GET.
  std::optional<ClientCredentials> basic_auth;
  const char* header = "Accept: application/json";
  bool never_by_proxy = false;
};

bool IsToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isgraph);
}

std::string FormEncoded(const std::string& text) {
  const Owned<char, curl_free> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
  return encoded.get();
}

std::size_t Append(const char* data, std::size_t /*size*/, std::size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > kMaxResponseBytes) return CURL_WRITEFUNC_ERROR;
  body.append(data, count);
  return count;
}

int AbortIfStopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

void SetTrust(CURL* curl, const TokenServer& server) {
  SystemTrust trust;
  std::error_code error;
  if (!server.ca_pem.empty()) {
    std::string pem = server.ca_pem;
    curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
  } else if (server.ca_location.empty() || server.ca_location == "probe") {
    trust = FindSystemTrust();
  } else if (std::filesystem::is_directory(server.ca_location, error)) {
    trust.directories = server.ca_location;
  } else {
    trust.file = server.ca_location;
  }
  const auto or_null = [](const std::string& path) {
    return path.empty() ? nullptr : path.c_str();
  };
  curl_easy_setopt(curl, CURLOPT_CAINFO, or_null(trust.file));
  curl_easy_setopt(curl, CURLOPT_CAPATH, or_null(trust.directories));
}

std::expected<Response, std::string> Send(const TokenServer& server, const Request& request,
                                          const std::stop_token& stop) {
  const Owned<CURL, curl_easy_cleanup> owner(curl_easy_init());
  CURL* curl = owner.get();
  if (request.basic_auth) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, FormEncoded(request.basic_auth->id).c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, FormEncoded(request.basic_auth->secret).c_str());
  }
  if (request.never_by_proxy) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  if (!request.form.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.form.c_str());
  const Owned<curl_slist, curl_slist_free_all> headers(curl_slist_append(nullptr, request.header));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  Response response;
  curl_easy_setopt(curl, CURLOPT_URL, server.url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "lagwatch");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(kTokenTimeout.count()));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Append);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, AbortIfStopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  SetTrust(curl, server);

  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR) {
    return std::unexpected(
        std::format("the token server's answer is larger than {} KiB", kMaxResponseBytes >> 10));
  }
  if (result != CURLE_OK) {
    return std::unexpected(
        std::format("no answer from the token server: {}; {}", curl_easy_strerror(result),
                    result == CURLE_PEER_FAILED_VERIFICATION
                        ? "give its CA in SSL_CERT_FILE or --kafka.property=https.ca.location=FILE"
                        : "check --sasl.oauthbearer-token-url"));
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

// A member as text: some servers send expires_in as a string.
std::string Member(const nlohmann::json& object, const char* name) {
  const auto found = object.find(name);
  if (found == object.end()) return "";
  if (found->is_number()) return found->dump();
  return found->is_string() ? found->get<std::string>() : "";
}

std::expected<Token, std::string> TokenIn(const Response& response) {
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
  std::string form = std::format("grant_type={}", grant_type);
  if (!server.scope.empty()) form += "&scope=" + FormEncoded(server.scope);
  return form;
}

std::expected<Response, std::string> Ask(const TokenServer& server, const ClientCredentials& client,
                                         const std::stop_token& stop) {
  std::string form = GrantForm(server, "client_credentials");
  auto response = Send(server, {.form = form, .basic_auth = client}, stop);
  if (!response || (response->status != 400 && response->status != 401)) return response;
  // The RFC allows both ways to authenticate, and many servers take only one.
  form += std::format("&client_id={}&client_secret={}", FormEncoded(client.id),
                      FormEncoded(client.secret));
  return Send(server, {.form = form}, stop);
}

std::expected<Response, std::string> SendAssertion(const TokenServer& server,
                                                   const std::string& assertion,
                                                   const std::stop_token& stop) {
  const std::string form = GrantForm(server, "urn:ietf:params:oauth:grant-type:jwt-bearer");
  return Send(server, {.form = form + "&assertion=" + FormEncoded(assertion)}, stop);
}

std::expected<Response, std::string> Ask(const TokenServer& server, const AssertionFile& file,
                                         const std::stop_token& stop) {
  return FetchToken(TokenFile{file.path}, stop).and_then([&](const Token& assertion) {
    return SendAssertion(server, assertion.value, stop);
  });
}

std::expected<Response, std::string> Ask(const TokenServer& server, const SignedAssertion& recipe,
                                         const std::stop_token& stop) {
  return MakeJwt(recipe).and_then(
      [&](const std::string& assertion) { return SendAssertion(server, assertion, stop); });
}

std::expected<Response, std::string> Ask(const TokenServer& server,
                                         const AzureManagedIdentity& /*identity*/,
                                         const std::stop_token& stop) {
  // Through a proxy, it would be the proxy's machine that asks.
  return Send(server, {.header = "Metadata: true", .never_by_proxy = true}, stop);
}

}  // namespace

std::expected<Token, std::string> FetchToken(const TokenServer& server,
                                             const std::stop_token& stop) {
  const auto ask = [&](const auto& grant) { return Ask(server, grant, stop); };
  return std::visit(ask, server.grant).and_then(TokenIn);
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

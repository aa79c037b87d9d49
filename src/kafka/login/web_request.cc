#include "kafka/login/web_request.h"

#include <curl/curl.h>

#include <filesystem>
#include <format>

#include "kafka/login/environment_variables.h"
#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

constexpr std::size_t kMaxResponseBytes = std::size_t{256} << 10;

std::size_t Append(const char* data, std::size_t /*size*/, std::size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > kMaxResponseBytes) return CURL_WRITEFUNC_ERROR;
  body.append(data, count);
  return count;
}

int AbortIfStopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

void SetPem(CURL* curl, CURLoption option, std::string pem) {
  if (pem.empty()) return;
  curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
  curl_easy_setopt(curl, option, &blob);
}

void SetTls(CURL* curl, const WebTls& tls) {
  SystemTrust trust;
  std::error_code error;
  if (!tls.ca_pem.empty()) {
    SetPem(curl, CURLOPT_CAINFO_BLOB, tls.ca_pem);
  } else if (tls.ca_location.empty() || tls.ca_location == "probe") {
    trust = FindSystemTrust();
  } else if (std::filesystem::is_directory(tls.ca_location, error)) {
    trust.directories = tls.ca_location;
  } else {
    trust.file = tls.ca_location;
  }
  const auto or_null = [](const std::string& path) {
    return path.empty() ? nullptr : path.c_str();
  };
  curl_easy_setopt(curl, CURLOPT_CAINFO, or_null(trust.file));
  curl_easy_setopt(curl, CURLOPT_CAPATH, or_null(trust.directories));
  SetPem(curl, CURLOPT_SSLCERT_BLOB, tls.client_chain);
  SetPem(curl, CURLOPT_SSLKEY_BLOB, tls.client_key);
  if (!tls.check_name) curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
}

void SetLogin(CURL* curl, const WebRequest& request) {
  if (request.user.empty()) return;
  curl_easy_setopt(curl, CURLOPT_USERNAME, request.user.c_str());
  curl_easy_setopt(curl, CURLOPT_PASSWORD, request.password.c_str());
  if (request.aws_scope.empty()) return;
  curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, ("aws:amz:" + request.aws_scope).c_str());
}

}  // namespace

std::expected<WebResponse, WebFailure> SendWebRequest(const WebRequest& request,
                                                      const std::stop_token& stop) {
  const Owned<CURL, curl_easy_cleanup> owner(curl_easy_init());
  CURL* curl = owner.get();
  SetLogin(curl, request);
  SetTls(curl, request.tls);
  if (request.never_by_proxy) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  if (!request.form.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.form.c_str());
  Owned<curl_slist, curl_slist_free_all> headers;
  for (const std::string& header : request.headers)
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  WebResponse response;
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "lagwatch");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(kTokenTimeout.count()));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Append);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, AbortIfStopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);

  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR) {
    return std::unexpected(
        WebFailure{std::format("what it sends is larger than {} KiB", kMaxResponseBytes >> 10)});
  }
  if (result != CURLE_OK) {
    return std::unexpected(WebFailure{.cause = curl_easy_strerror(result),
                                      .untrusted = result == CURLE_PEER_FAILED_VERIFICATION});
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

std::string FormEncoded(std::string_view text) {
  if (text.empty()) return "";  // curl takes a length of zero to mean a C string.
  const Owned<char, curl_free> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
  return encoded.get();
}

std::string FormField(std::string_view name, std::string_view value) {
  return value.empty() ? "" : std::format("&{}={}", name, FormEncoded(value));
}

}  // namespace lagwatch::kafka

// One HTTP request to a server that gives out tokens or keys.
#pragma once

#include <chrono>
#include <expected>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::kafka {

inline constexpr std::chrono::seconds kTokenTimeout{10};

struct WebTls {
  std::string ca_location;  // A file or a folder. With neither of these, the system's trust store.
  std::string ca_pem;
  std::string client_chain;  // PEM, or empty for no client certificate.
  std::string client_key;
  bool check_name = true;

  bool operator==(const WebTls&) const = default;
};

struct WebRequest {
  std::string url;
  std::string form;  // With none, it is a GET.
  std::vector<std::string> headers;
  std::string user;  // With none, no authentication.
  std::string password;
  // "REGION:SERVICE" signs the request for AWS, with the user and password as keys. Empty for
  // basic authentication.
  std::string aws_scope;
  bool never_by_proxy = false;
  WebTls tls;
};

struct WebResponse {
  long status = 0;
  std::string body;
};

struct WebFailure {
  std::string cause;       // Holds no part of the request.
  bool untrusted = false;  // The server's certificate was refused.
};

// Any HTTP status is a response, not a failure. Blocks for up to kTokenTimeout, or until `stop`.
// Follows no redirect, and takes 256 KiB at most. Safe from any thread.
std::expected<WebResponse, WebFailure> SendWebRequest(const WebRequest& request,
                                                      const std::stop_token& stop);

std::string FormEncoded(std::string_view text);
// "&name=value", or nothing for an empty value.
std::string FormField(std::string_view name, std::string_view value);

}  // namespace lagwatch::kafka

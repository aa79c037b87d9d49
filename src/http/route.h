// What the rest of the program sees of HTTP. Everything is read-only: GET and HEAD.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace lagwatch::http {

// The path and the query are percent-decoded, and may hold any bytes.
struct Request {
  std::string path;
  std::multimap<std::string, std::string> query;
  bool accepts_gzip = false;
};

struct Response {
  using Sink = std::function<bool(std::string_view)>;

  static Response Text(int status, std::string body,
                       std::string content_type = "text/plain; charset=utf-8");

  int status = 200;
  std::string content_type;
  std::map<std::string, std::string> headers;
  std::size_t size = 0;
  // Gives the sink `size` bytes, and returns false as soon as the sink does. Not called for HEAD.
  std::function<bool(const Sink&)> write;
};

struct Route {
  std::string path;
  bool subtree = false;  // Also answers every path that begins with `path`.
  bool open = false;     // Needs no password.
  // Runs on many threads at once.
  std::function<Response(const Request&)> answer;
};

// Whether the value of an Accept-Encoding header allows gzip.
bool AcceptsGzip(std::string_view accept_encoding);

}  // namespace lagwatch::http

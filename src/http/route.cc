#include "http/route.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <utility>

namespace lagwatch::http {

Response Response::Text(int status, std::string body, std::string content_type) {
  const std::size_t size = body.size();
  return {.status = status,
          .content_type = std::move(content_type),
          .size = size,
          .write = [body = std::move(body)](const Sink& sink) { return sink(body); }};
}

bool AcceptsGzip(std::string_view accept_encoding) {
  const std::string codings =
      absl::AsciiStrToLower(absl::StrReplaceAll(accept_encoding, {{" ", ""}, {"\t", ""}}));
  bool by_wildcard = false;
  for (const std::string_view item : absl::StrSplit(codings, ',')) {
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(item, ";q=");
    double weight = 1;
    const bool allowed =
        parts.second.empty() || (absl::SimpleAtod(parts.second, &weight) && weight > 0);
    if (parts.first == "gzip") return allowed;
    if (parts.first == "*") by_wildcard = allowed;
  }
  return by_wildcard;
}

}  // namespace lagwatch::http

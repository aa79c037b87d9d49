#include "http/page.h"

#include <absl/strings/str_replace.h>

#include <string_view>
#include <utility>

namespace lagwatch::http {
namespace {

struct File {
  std::string_view name;
  std::string_view content;
};

constexpr File kFiles[] = {
#include "page_files.inc"
};

// Nothing inline, nothing from elsewhere, and no text that a script could turn into markup.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const char* TypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::vector<Route> PageRoutes(const std::string& telemetry_path) {
  std::vector<Route> routes;
  for (const auto& [name, content] : kFiles) {
    // The path has no character that is special in HTML.
    Response response = Response::Text(
        200, absl::StrReplaceAll(content, {{"/TELEMETRY_PATH", telemetry_path}}), TypeOf(name));
    response.headers = {{"Content-Security-Policy", kPolicy},
                        {"Cache-Control", "no-cache"},
                        {"Referrer-Policy", "no-referrer"}};
    routes.push_back(
        {.path = name == "index.html" ? "/" : "/page/" + std::string(name),
         .answer = [response = std::move(response)](const Request&) { return response; }});
  }
  return routes;
}

}  // namespace lagwatch::http

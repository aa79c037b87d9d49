#include "app/serve/routes.h"

#include <absl/cleanup/cleanup.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "http/fair_semaphore.h"
#include "http/page.h"
#include "render/api.h"
#include "render/scrape.h"

namespace lagwatch::app {
namespace {

using http::FairSemaphore;
using http::Request;
using http::Response;

Response Metrics(const Publication& publication, const Request& request) {
  render::Scrape::FamilyNames only;
  for (const auto& [key, value] : request.query) {
    if (key == "name[]") only.insert(value);
  }
  const auto scrape = std::make_shared<const render::Scrape>(publication.Scrape(SteadyNow(), only));
  const bool gzip = request.accepts_gzip;
  Response response{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                    .headers = {{"Vary", "Accept-Encoding"}},
                    .size = gzip ? scrape->GzipSize() : scrape->PlainSize(),
                    .write = [scrape, gzip](const Response::Sink& sink) {
                      return gzip ? scrape->WriteGzip(sink) : scrape->WritePlain(sink);
                    }};
  if (gzip) response.headers.emplace("Content-Encoding", "gzip");
  return response;
}

Response Healthy(const Request& /*request*/) { return Response::Text(200, "ok"); }

Response Ready(const Publication& publication, const Request& /*request*/) {
  return publication.Ready() ? Response::Text(200, "ok")
                             : Response::Text(503, "The first poll has not ended yet.\n");
}

// An answer that sorts a list takes memory in proportion to it, and many clients must not starve
// the polls of processor time. So only a few answers are prepared at once. Any number may then be
// sent.
constexpr std::uint64_t kMostConcurrentAnswers = 2;

Response Api(const Publication& publication, const std::shared_ptr<FairSemaphore>& semaphore,
             const Request& request) {
  semaphore->Acquire();
  const absl::Cleanup release = [&] { semaphore->Release(); };
  auto answer = render::AnswerApi(request.path, request.query, publication.Views(), Now());
  return {.status = answer.status,
          .content_type = "application/json",
          .headers = {{"Cache-Control", "no-store"}},
          .size = answer.size,
          .write = std::move(answer.write)};
}

}  // namespace

std::vector<http::Route> Routes(const std::string& telemetry_path, const Publication& publication) {
  const auto semaphore = std::make_shared<FairSemaphore>(kMostConcurrentAnswers);
  std::vector<http::Route> routes{
      {.path = telemetry_path, .answer = std::bind_front(Metrics, std::cref(publication))},
      {.path = "/healthz", .open = true, .answer = Healthy},
      {.path = "/-/healthy", .open = true, .answer = Healthy},
      {.path = "/-/ready", .open = true, .answer = std::bind_front(Ready, std::cref(publication))},
      {.path = "/api/",
       .subtree = true,
       .answer = std::bind_front(Api, std::cref(publication), semaphore)},
  };
  routes.append_range(http::PageRoutes(telemetry_path));
  return routes;
}

}  // namespace lagwatch::app

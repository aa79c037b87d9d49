#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <chrono>
#include <cstdlib>
#include <exception>
#include <string>
#include <utility>

#include "app/commands.h"
#include "app/serve/fleet.h"
#include "app/serve/publication.h"
#include "app/serve/routes.h"
#include "app/serve/signals.h"
#include "app/setup.h"
#include "http/server.h"
#include "log/log.h"

namespace lagwatch::app {
namespace {

constexpr Duration kUpkeepInterval = std::chrono::seconds(1);

class Service {
 public:
  explicit Service(Setup setup)
      : web_(setup.configuration.process.web),
        server_(web_.listen, Routes(web_.telemetry_path, publication_), setup.protection) {
    Apply(std::move(setup));
    server_.Start();  // Only now, so that /-/ready knows of every cluster.
    log::Info("listening", {{"url", absl::StrCat(web_.access.tls ? "https://" : "http://",
                                                 ShownAddress().Text(), web_.telemetry_path)},
                            {"version", LAGWATCH_VERSION}});
  }

  void Reload(const config::Assignments& flags) {
    // Numbered, so that a second failure of the same kind is not folded away.
    const log::Field attempt{"reload", std::to_string(++reloads_)};
    try {
      Apply(ReadSetup(flags));
    } catch (const std::exception& error) {
      publication_.CountReload(false);
      log::Error("reload failed; the old settings stay", {attempt, {"error", error.what()}});
      return;
    }
    publication_.CountReload(true);
    log::Info("reloaded", {attempt});
  }

  void Upkeep() {
    protection_.Refresh();
    server_.Protect(protection_);
    fleet_.StartWaiting();
    log::WriteDueRepeats();
  }

 private:
  void Apply(Setup setup) {
    const config::Configuration& configuration = setup.configuration;
    const config::Process& process = configuration.process;
    log::Configure(process.log_level, process.log_format);
    if (!configuration.ignored.empty()) {
      log::Info("these kafka_exporter options have no effect in lagwatch",
                {{"options", absl::StrJoin(configuration.ignored, " ")}});
    }
    for (const std::string& warning : configuration.warnings) {
      log::Warn("check the configuration", {{"detail", warning}});
    }
    if (process.web.listen != web_.listen) NeedsRestart("web.listen-address");
    if (process.web.telemetry_path != web_.telemetry_path) NeedsRestart("web.telemetry-path");

    protection_ = std::move(setup.protection);
    server_.Protect(protection_);
    fleet_.Match(configuration.clusters);
  }

  static void NeedsRestart(const char* option) {
    log::Warn("a changed option takes effect only after a restart", {{"option", option}});
  }

  [[nodiscard]] config::Address ShownAddress() const {
    config::Address address = server_.Address();
    if (address.host.empty()) address.host = "0.0.0.0";
    return address;
  }

  const config::Web web_;  // As at start-up.
  Publication publication_;
  http::Protection protection_;
  Fleet fleet_{publication_};
  http::Server server_;  // Stops first, so that no scrape sees the clusters vanish.
  int reloads_ = 0;
};

}  // namespace

int Serve(const config::CommandLine& line) {
  CatchSignals();
  {
    Service service(ReadSetup(line.flags));
    for (Signal signal{}; signal != Signal::kStop; signal = WaitForSignal(kUpkeepInterval)) {
      if (signal == Signal::kReload) service.Reload(line.flags);
      service.Upkeep();
    }
    log::Flush();
    log::Info("stopping");
  }
  log::Flush();
  // The client library may still have threads, and they must not meet static destructors.
  std::_Exit(kExitDone);
}

}  // namespace lagwatch::app

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <cassert>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/commands.h"
#include "app/serve/publication.h"
#include "app/serve/routes.h"
#include "app/serve/signals.h"
#include "app/serve/watched_clusters.h"
#include "app/setup.h"
#include "config/live_files.h"
#include "config/load.h"
#include "http/server.h"
#include "log/log.h"

namespace lagwatch::app {
namespace {

constexpr Duration kUpkeepInterval = std::chrono::seconds(1);
constexpr Duration kRetryInterval = std::chrono::seconds(5);

using Refusals = config::LiveFiles::Refusals;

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

  // Logs and counts the files whose present content is not in force.
  void Report(const Refusals& refusals, const log::Field& attempt) {
    publication_.CountReload(refusals.empty());
    for (const auto& [path, error] : refusals) {
      log::Error("reload failed; the file's last good settings stay, if it had any",
                 {attempt, {"file", path}, {"error", error}});
    }
  }

  void Upkeep() {
    protection_.Refresh();
    server_.Protect(protection_);
    watched_.StartWaiting();
    log::WriteDueRepeats();
  }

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
    watched_.Reconcile(configuration.clusters);
  }

 private:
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
  WatchedClusters watched_{publication_};
  http::Server server_;  // Stops first, so that no scrape sees the clusters vanish.
};

// Keeps a Service in step with the files of --config.
class Reloader {
 public:
  // Throws config::Error if there is nothing to start with.
  explicit Reloader(const config::Assignments& flags)
      : files_(config::ConfigPaths(flags, config::ProcessEnvironment()),
               [this, &flags](const std::vector<config::TomlFile>& files) {
                 checked_ = CheckSetup(config::Merge(flags, config::ProcessEnvironment(), files));
               }),
        refusals_(files_.Start()),
        service_(TakeChecked()) {
    service_.Report(refusals_, {"change", "0"});
  }

  // Call it every kUpkeepInterval, and at once when a reload is `asked` for.
  void Upkeep(bool asked) {
    const FileState state = files_.Reread();
    // Attempts are numbered, so that the log does not take a second failure for a repeat of the
    // first.
    if (asked) {
      ++reloads_;
      Reload({"reload", std::to_string(reloads_)});
    } else if (state == FileState::kChanged) {
      ++changes_;
      Reload({"change", std::to_string(changes_)});
    } else if (state == FileState::kSame && !refusals_.empty() && SteadyNow() >= next_retry_) {
      Retry();
    }
    service_.Upkeep();
  }

 private:
  using FileState = config::LiveFiles::State;

  void Reload(const log::Field& attempt) {
    refusals_ = ApplyFileChanges();
    Announce(attempt);
  }

  // A certificate or a password that a refused file names may have arrived since.
  void Retry() {
    const Refusals before = refusals_;
    refusals_ = ApplyFileChanges();
    if (refusals_ == before) return;
    ++changes_;
    Announce({"change", std::to_string(changes_)});
  }

  Refusals ApplyFileChanges() {
    checked_.reset();
    next_retry_ = SteadyNow() + kRetryInterval;
    try {
      return files_.ApplyChanges();
    } catch (const std::exception& error) {
      return {{.error = error.what()}};
    }
  }

  Setup TakeChecked() {
    assert(checked_);
    Setup setup = std::move(*checked_);
    checked_.reset();
    return setup;
  }

  void Announce(const log::Field& attempt) {
    if (checked_) service_.Apply(TakeChecked());
    service_.Report(refusals_, attempt);
    if (refusals_.empty()) log::Info("reloaded", {attempt});
  }

  std::optional<Setup> checked_;  // Of the files in force, until the service has it.
  config::LiveFiles files_;
  Refusals refusals_;
  Service service_;
  Instant next_retry_;
  int reloads_ = 0;
  int changes_ = 0;
};

}  // namespace

int Serve(const config::CommandLine& line) {
  CatchSignals();
  {
    Reloader reloader(line.flags);
    for (Signal signal{}; signal != Signal::kStop; signal = WaitForSignal(kUpkeepInterval))
      reloader.Upkeep(signal == Signal::kReload);
    log::Flush();
    log::Info("stopping");
  }
  log::Flush();
  // The client library may still have threads, and they must not meet static destructors.
  std::_Exit(kExitDone);
}

}  // namespace lagwatch::app

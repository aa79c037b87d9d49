#include "app/setup.h"

#include <utility>

#include "config/error.h"
#include "config/load.h"
#include "kafka/login/credentials.h"
#include "outside/source.h"

namespace lagwatch::app {

Setup ReadSetup(const config::Assignments& flags) {
  return CheckSetup(config::Load(flags, config::ProcessEnvironment()));
}

Setup CheckSetup(config::Configuration configuration) {
  std::vector<std::string> login_warnings;
  for (const config::Cluster& cluster : configuration.clusters) {
    if (const auto supported = outside::CheckSupported(cluster.outside); !supported)
      throw config::Error(supported.error());
    const auto credentials = kafka::Credentials::Read(cluster.connection);
    if (credentials) {
      login_warnings.append_range(credentials->Warnings());
      continue;
    }
    if (cluster.name.empty()) throw config::Error(credentials.error());
    throw config::Error("cluster " + cluster.name, credentials.error());
  }
  auto protection = http::Protection::Read(configuration.process.web.access);
  if (!protection) throw config::Error(protection.error());
  return {.configuration = std::move(configuration),
          .protection = *std::move(protection),
          .login_warnings = std::move(login_warnings)};
}

}  // namespace lagwatch::app

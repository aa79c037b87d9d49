#include <iostream>
#include <string>

#include "app/commands.h"
#include "app/setup.h"
#include "log/fields.h"

namespace lagwatch::app {

int CheckConfig(const config::CommandLine& line) {
  const Setup setup = ReadSetup(line.flags);
  const config::Configuration& configuration = setup.configuration;
  for (const std::string& given : configuration.given) std::cout << log::Printable(given) << '\n';
  for (const std::string& flag : configuration.ignored) {
    std::cout << "note: " << flag << " has no effect in lagwatch\n";
  }
  for (const std::string& note : setup.login_warnings) {
    std::cout << "note: " << log::Printable(note) << '\n';
  }
  for (const std::string& warning : configuration.warnings) {
    std::cout << "warning: " << log::Printable(warning) << '\n';
  }
  const std::size_t clusters = configuration.clusters.size();
  std::cout << "The configuration is valid: " << clusters
            << (clusters == 1 ? " cluster.\n" : " clusters.\n");
  return kExitDone;
}

}  // namespace lagwatch::app

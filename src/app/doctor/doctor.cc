#include <absl/strings/str_cat.h>

#include <array>
#include <iostream>

#include "app/commands.h"
#include "app/doctor/checks.h"
#include "app/setup.h"
#include "app/terminal.h"
#include "config/error.h"
#include "log/fields.h"
#include "render/text_table.h"

namespace lagwatch::app {
namespace {

using render::Colour;
using Result = Finding::Result;

class Printer {
 public:
  void Heading(std::string_view title) const {
    std::cout << Paint(log::Printable(title), Colour::kBold) << '\n';
  }

  void Section(std::string_view title, const Findings& findings) {
    constexpr std::array<std::pair<std::string_view, Colour>, 4> kMarks{{{"ok   ", Colour::kGreen},
                                                                         {"note ", Colour::kYellow},
                                                                         {"skip ", Colour::kFaint},
                                                                         {"FAULT", Colour::kRed}}};
    if (findings.empty()) return;
    Heading(title);
    for (const auto& [result, text, fix] : findings) {
      const auto& [mark, colour] = kMarks[std::to_underlying(result)];
      std::cout << "  " << Paint(mark, colour) << "  " << log::Printable(text) << '\n';
      if (!fix.empty()) std::cout << "         fix: " << log::Printable(fix) << '\n';
      if (result == Result::kFault) ++faults_;
    }
    std::cout << '\n' << std::flush;
  }

  [[nodiscard]] int Faults() const { return faults_; }

 private:
  [[nodiscard]] std::string Paint(std::string_view text, Colour colour) const {
    return render::Paint(text, coloured_ ? colour : Colour::kPlain);
  }

  const bool coloured_ = UseColour();
  int faults_ = 0;
};

void Examine(const config::Cluster& cluster, Printer& printer) {
  const auto credentials = kafka::Credentials::Read(cluster.connection);
  if (!credentials) throw config::Error(credentials.error());
  Findings warnings;
  for (const std::string& warning : credentials->Warnings())
    warnings.push_back({Result::kLimited, warning});
  printer.Section("Settings", warnings);

  const Reachability reach = [&] {
    const Progress progress;
    return CheckAddresses(cluster, *credentials);
  }();
  printer.Section("Bootstrap servers", reach.bootstrap);
  printer.Section("Brokers", reach.brokers);
  if (!reach.any_broker_answers) {
    printer.Section("Rights", {{Result::kUntested, "no broker can be asked"}});
    return;
  }

  const Abilities abilities = [&] {
    const Progress progress;
    return CheckRights(cluster);
  }();
  printer.Section("Rights", abilities.rights);
  printer.Section("Optional features", abilities.features);
}

}  // namespace

int Doctor(const config::CommandLine& line) {
  const config::Configuration configuration = ReadSetup(line.flags).configuration;
  QuietenLog(configuration.process);
  Printer printer;
  for (const config::Cluster& cluster : configuration.clusters) {
    if (!cluster.name.empty()) printer.Heading("== Cluster " + cluster.name + " ==");
    Examine(cluster, printer);
  }
  const int faults = printer.Faults();
  std::cout << (faults == 0 ? "No faults."
                            : absl::StrCat(faults, faults == 1 ? " fault." : " faults."))
            << '\n';
  ExitNow(faults == 0 ? kExitDone : kExitFailed);
}

}  // namespace lagwatch::app

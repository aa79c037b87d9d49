#pragma once

#include <string>
#include <vector>

#include "config/assignment.h"

namespace lagwatch::config {

struct RuleTable {
  std::string origin;  // "lagwatch.toml:12: [[group]]"
  GroupRule rule;
};

// The top level of the file, or one [[cluster]].
struct OptionTable {
  std::string origin;
  Assignments assignments;
  std::vector<RuleTable> rules;
};

struct TomlFile {
  OptionTable top;
  std::vector<OptionTable> clusters;
};

// Throws Error with the line of the first fault, and never quotes that line.
TomlFile ReadTomlFile(const std::string& path);

}  // namespace lagwatch::config

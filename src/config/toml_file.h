// Parses a TOML file into assignments and group rules. Merge checks the assignments' values.
#pragma once

#include <string>
#include <string_view>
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
  std::string text;  // What it was read from.
};

// Throws Error with the line of the first fault, and never quotes that line.
TomlFile ParseTomlFile(const std::string& path, const std::string& text);

// Whether the text can hold nothing but [[group]] rules, even if it is not valid TOML. True if no
// line begins with `cluster`, or with the first word of an option's name other than `group`.
bool HoldsOnlyRules(std::string_view text);

}  // namespace lagwatch::config

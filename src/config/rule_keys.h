// The keys of a [[group]] table in a TOML file. A new one is a field in GroupRule and a row in
// rule_keys.cc.
#pragma once

#include <string_view>
#include <vector>

#include "config/options.h"
#include "config/settings.h"

namespace lagwatch::config {

struct RuleKey {
  std::string_view name;
  Kind kind = Kind::kValue;
  std::string_view help;
  // Called with each value. Throws Error for a bad one.
  void (*set)(GroupRule&, std::string_view) = nullptr;
};

// Safe from any thread.
const std::vector<RuleKey>& RuleKeys();

}  // namespace lagwatch::config

// A fuzz target reports a broken rule by ending the process.
#pragma once

#include <simdutf.h>

#include <cstdlib>
#include <string_view>

namespace lagwatch::kafka {

inline void Require(bool holds) {
  if (!holds) std::abort();
}

inline void RequireText(std::string_view text) {
  Require(simdutf::validate_utf8(text.data(), text.size()));
}

}  // namespace lagwatch::kafka

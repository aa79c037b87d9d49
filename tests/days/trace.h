#pragma once

#include <string>
#include <utility>

#include "world.h"

namespace lagwatch::days {

// Prints what lagwatch says of one group: each change, and a reminder while it is not `ok`.
class Trace {
 public:
  explicit Trace(std::string group) : group_(std::move(group)) {}

  void Note(Time now, const Report& report);

 private:
  std::string group_;
  std::string last_;
  Time reminder_{};
};

}  // namespace lagwatch::days

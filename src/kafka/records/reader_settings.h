#pragma once

#include <memory>
#include <string>

#include "kafka/login/login_keeper.h"
#include "model/units.h"

namespace lagwatch::kafka {

// How a reader of records reaches the cluster.
struct ReaderSettings {
  std::shared_ptr<LoginKeeper> login;
  std::string servers;  // Comma-separated host:port.
  Duration timeout{};   // How long a broker may stay silent before it is connected to anew.
};

}  // namespace lagwatch::kafka

// Translates kafka_exporter's connection flags into ClientSettings.
#pragma once

#include "config/settings.h"
#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// Adds the servers and the --tls and --sasl options, with the content of the password files. The
// two `enabled` switches are left to the caller. Throws BadSetting.
void AddFlags(const config::Connection& connection, ClientSettings& settings);

}  // namespace lagwatch::kafka

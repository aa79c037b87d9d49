// Translates the client.properties of Kafka's own tools into ClientSettings.
#pragma once

#include <string>

#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// Adds the servers, client id and security settings of a client.properties file, written for the
// Java client or for librdkafka. Its other keys tune producers and consumers, and are passed over.
// Throws BadSetting, also for a security setting that cannot be honoured.
void AddPropertiesFile(const std::string& path, ClientSettings& settings);

}  // namespace lagwatch::kafka

// librdkafka's properties, and which of them a user may set.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "kafka/login/client_settings.h"

struct rd_kafka_conf_s;

namespace lagwatch::kafka {

// What keeps a handle from writing to the cluster.
const Properties& ReadOnlyProperties();

// The error names the property and never shows its value.
std::expected<void, std::string> SetProperties(rd_kafka_conf_s* conf, const Properties& properties);

// Adds a user's property under its main name. Throws BadSetting if the library does not know it,
// or if it would make lagwatch write or read wrongly.
void AddLibraryProperty(std::string_view key, Setting setting, ClientSettings& settings);

}  // namespace lagwatch::kafka

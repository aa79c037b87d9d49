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

// What the library makes of `name` among `properties`: its default, or the value as it spells it.
std::string EffectiveValue(const Properties& properties, const char* name);

// Takes a setting, and gives the same of it.
std::string TakeOrDefault(ClientSettings& settings, const char* name);

bool IsLibraryProperty(const std::string& key);

// Adds a user's property under its main name. Throws BadSetting if the library does not know it, if
// it would make lagwatch write or read wrongly, or if lagwatch's own connections cannot honour it.
void AddLibraryProperty(std::string_view key, Setting setting, ClientSettings& settings);

}  // namespace lagwatch::kafka

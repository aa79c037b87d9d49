// librdkafka's properties, and which of them a user may set.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "kafka/login/client_settings.h"

struct rd_kafka_conf_s;

namespace lagwatch::kafka {

// The properties that keep a librdkafka handle from writing to the cluster.
const Properties& ReadOnlyProperties();

// The error names the property and never shows its value.
std::expected<void, std::string> SetProperties(rd_kafka_conf_s* conf, const Properties& properties);

// The value that librdkafka would use for `name`, given `properties`: its default, or the given
// value in its own spelling.
std::string EffectiveValue(const Properties& properties, const char* name);

// Takes the setting `name`, and returns its EffectiveValue.
std::string TakeOrDefault(ClientSettings& settings, const char* name);

bool IsLibraryProperty(const std::string& key);

// Adds a user's property under its main name, if it was given by an alias. Throws BadSetting if the
// library does not know it, if it would make lagwatch write or read wrongly, or if lagwatch's own
// connections cannot honour it.
void AddLibraryProperty(std::string_view key, Setting setting, ClientSettings& settings);

}  // namespace lagwatch::kafka

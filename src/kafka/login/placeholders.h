// Kafka's configuration providers, which fill in ${file:/path:key}, ${dir:/path:name} and
// ${env:NAME} in the values of a properties file.
#pragma once

#include <string>

#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// The value of `setting`, with the placeholders of the providers that `file` declares filled in.
// Any other ${...} stays. Throws BadSetting if a provider has no such value, or is not Kafka's.
std::string FillPlaceholders(const Setting& setting, const Properties& file);

}  // namespace lagwatch::kafka

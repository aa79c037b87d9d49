// The login of a Java client: a JAAS entry, and the classes that are named beside it.
#pragma once

#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// Takes those settings, and sets the ones that they stand for, unless a stronger source has. The
// entry comes from --sasl.jaas-file, or sasl.jaas.config, or else the file that KAFKA_OPTS names.
// Throws BadSetting for a login that only Java can make.
void TranslateJavaLogin(ClientSettings& settings);

}  // namespace lagwatch::kafka

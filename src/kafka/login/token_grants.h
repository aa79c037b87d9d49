// The settings that say how lagwatch proves itself to a token server. Each function throws
// BadSetting.
#pragma once

#include <optional>
#include <string>

#include "kafka/login/client_settings.h"
#include "kafka/login/oauth.h"

namespace lagwatch::kafka {

// The OAuth grant that the settings ask for.
Grant TakeGrant(ClientSettings& settings);
// The setting `name`.file, or else `name`.text. None if neither is set.
std::optional<Proof> TakeGivenToken(ClientSettings& settings, const std::string& name);
// Makes sure that the file can be read now.
TokenFile CheckedTokenFile(const Setting& path);

}  // namespace lagwatch::kafka

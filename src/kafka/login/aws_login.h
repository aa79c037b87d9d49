// The settings of Amazon MSK's IAM login.
#pragma once

#include <string>

#include "kafka/login/aws_iam.h"
#include "kafka/login/client_settings.h"

namespace lagwatch::kafka {

// Takes those settings. The region may come from the host names in `servers`. Throws BadSetting.
AwsIam TakeAwsIam(ClientSettings& settings, const std::string& servers);

}  // namespace lagwatch::kafka

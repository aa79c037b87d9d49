// Which AWS identity lagwatch has, and its present keys.
#pragma once

#include <expected>
#include <optional>
#include <stop_token>
#include <string>

#include "kafka/login/aws_sts.h"

namespace lagwatch::kafka {

struct AwsIdentity {
  std::string profile;          // Beats everything else, if the shared files give it credentials.
  std::optional<AwsRole> role;  // Assumed with `caller`, or else with the default credentials.
  std::optional<AwsKeys> caller;
  bool java_order = false;        // A web identity beats the default profile, as in AWS's Java SDK.
  bool profile_required = false;  // Without it and a role, the default credentials are not used.
  StsEndpoint sts;

  bool operator==(const AwsIdentity&) const = default;
};

// The present keys of `identity`, or why there are none. Blocks for up to twice kTokenTimeout, or
// until `stop`.
//
// The default credentials are those of the first source that is set up: the environment, the shared
// files, a web identity, the container, the instance. If that source fails, the next is not tried,
// because it would give another identity.
std::expected<AwsKeys, std::string> FindAwsKeys(const AwsIdentity& identity,
                                                const std::stop_token& stop);

// The region that ~/.aws/config gives a profile; empty for none. An empty `name` means AWS_PROFILE,
// or the default profile.
std::string RegionOfAwsProfile(const std::string& name);

}  // namespace lagwatch::kafka

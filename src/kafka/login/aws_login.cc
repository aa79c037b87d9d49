#include "kafka/login/aws_login.h"

#include <re2/re2.h>

#include "kafka/login/environment_variables.h"

namespace lagwatch::kafka {
namespace {

std::string RegionOfThisMachine(const std::string& profile) {
  std::string region = Variable("AWS_REGION");
  if (region.empty()) region = Variable("AWS_DEFAULT_REGION");
  return region.empty() ? RegionOfAwsProfile(profile) : region;
}

std::string CheckedRegion(std::string region, const std::string& fix) {
  if (RE2::FullMatch(region, "[a-z0-9-]+")) return region;
  throw BadSetting("SASL awsiam needs a region such as eu-west-1: " + fix);
}

AwsIdentity TakeAwsIdentity(ClientSettings& settings) {
  AwsIdentity identity{.profile = settings.TakeValue(kAwsProfile),
                       .java_order = settings.Take(kAwsJavaOrder).has_value()};
  identity.profile_required = settings.TakeValue("sasl.aws.default.providers") == "false";
  const auto arn = settings.Take("sasl.aws.role.arn");
  if (!arn) return identity;
  if (!RE2::FullMatch(arn->value, R"(arn:[\w-]+:iam::\S+)"))
    throw BadSetting(*arn, "write awsRoleArn as arn:aws:iam::ACCOUNT:role/NAME");
  identity.role = {.arn = arn->value,
                   .session_name = settings.TakeValue("sasl.aws.role.session.name"),
                   .external_id = settings.TakeValue("sasl.aws.role.external.id")};
  // The name that Amazon's module gives, since a policy may go by it.
  if (identity.role->session_name.empty()) identity.role->session_name = "aws-msk-iam-auth";
  const AwsKeys caller{settings.TakeValue("sasl.aws.access.key.id"),
                       settings.TakeValue("sasl.aws.secret.access.key"),
                       settings.TakeValue("sasl.aws.session.token")};
  if (!caller.id.empty() && !caller.secret.empty()) identity.caller = caller;
  if (!identity.profile.empty()) {
    settings.warnings.push_back(arn->origin +
                                ": as in Amazon's module, awsRoleArn counts only if the profile "
                                "of awsProfileName does not exist");
  }
  return identity;
}

}  // namespace

AwsIam TakeAwsIam(ClientSettings& settings, const std::string& servers) {
  AwsIdentity identity = TakeAwsIdentity(settings);
  const std::string here = RegionOfThisMachine(identity.profile);
  std::string region = settings.TakeValue(kAwsRegion);
  if (region.empty()) {
    RE2::PartialMatch(servers, R"(\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com)", &region);
  }
  region = CheckedRegion(region.empty() ? here : region, "set --sasl.aws-region");

  std::string sts_region = settings.TakeValue("sasl.aws.sts.region");
  if (sts_region.empty()) sts_region = here.empty() ? region : here;
  identity.sts = {.region = CheckedRegion(sts_region, "correct awsStsRegion or AWS_REGION"),
                  .fips = settings.TakeValue("sasl.aws.sts.fips") == "true" ||
                          Variable("AWS_USE_FIPS_ENDPOINT") == "true"};
  // Some versions of kafka_exporter's Helm chart give a mechanism only together with a user.
  if (const auto user = settings.Take("sasl.username")) {
    settings.warnings.push_back(user->origin + " is not used: AWS credentials decide who logs in");
  }
  return {.region = region, .identity = identity};
}

}  // namespace lagwatch::kafka

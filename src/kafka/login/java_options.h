// The Java system properties that Kafka's own tools would start with.
#pragma once

#include <string>
#include <string_view>

namespace lagwatch::kafka {

// The value of -Dname=value in KAFKA_OPTS, or of a property that Java always has, such as
// user.home. Empty for none.
std::string JavaSystemProperty(std::string_view name);

// The path in a file: URL, or else the argument as it is. Java takes either wherever a login names
// a file.
std::string PathOfFileUrl(const std::string& path_or_url);

}  // namespace lagwatch::kafka

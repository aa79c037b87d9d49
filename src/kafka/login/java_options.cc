#include "kafka/login/java_options.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <format>

#include "kafka/login/environment_variables.h"

namespace lagwatch::kafka {

std::string JavaSystemProperty(std::string_view name) {
  std::string value;
  if (name == "user.home") value = Variable("HOME");
  if (name == "user.name") value = Variable("USER");
  if (name == "/" || name == "file.separator") value = "/";
  // Kafka's start script splits the variable at spaces, and heeds no quotes.
  const std::string options = Variable("KAFKA_OPTS");
  const std::string prefix = std::format("-D{}=", name);
  for (std::string_view word : absl::StrSplit(options, absl::ByAnyChar(" \t\r\n"))) {
    if (absl::ConsumePrefix(&word, prefix)) value = word;
  }
  return value;
}

std::string PathOfFileUrl(const std::string& path_or_url) {
  static const RE2 scheme("^(?i:file):(//)?");
  std::string path = path_or_url;
  RE2::Replace(&path, scheme, "");
  return path;
}

}  // namespace lagwatch::kafka

// The two syntaxes in a Java client's configuration. No error quotes the text.
#pragma once

#include <expected>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::kafka {

// Reads text as java.util.Properties does, except that valid UTF-8 is taken as that and not as
// Latin-1. The last of a repeated key wins.
std::expected<std::map<std::string, std::string>, std::string> ParseJavaProperties(
    std::string_view text);

struct JaasEntry {
  std::string login_module;  // The class, without its package.
  std::map<std::string, std::string> options;
  // A secret without quotes ends at its first space, so its rest may have been read as options.
  bool has_unquoted_secret = false;
};

// Reads a value of sasl.jaas.config: `a.b.LoginModule required key="value" ...;`.
std::expected<JaasEntry, std::string> ParseJaasEntry(std::string_view text);

// Reads a JAAS file of sections such as `KafkaClient { ... };`, and gives the entries of one: at
// least one entry.
std::expected<std::vector<JaasEntry>, std::string> ParseJaasSection(std::string_view text,
                                                                    std::string_view section);

}  // namespace lagwatch::kafka

// The two syntaxes in a Java client's configuration. No error quotes the text.
#pragma once

#include <expected>
#include <map>
#include <string>
#include <string_view>

namespace lagwatch::kafka {

// Reads UTF-8 text as java.util.Properties does. The last of a repeated key wins.
std::expected<std::map<std::string, std::string>, std::string> ParseJavaProperties(
    std::string_view text);

struct JaasEntry {
  std::string login_module;  // The class, without its package.
  std::map<std::string, std::string> options;
};

// Reads a value of sasl.jaas.config: `a.b.LoginModule required key="value" ...;`.
std::expected<JaasEntry, std::string> ParseJaasEntry(std::string_view text);

}  // namespace lagwatch::kafka

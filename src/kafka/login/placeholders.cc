#include "kafka/login/placeholders.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <vector>

#include "config/text_file.h"
#include "kafka/login/environment_variables.h"
#include "kafka/login/java_syntax.h"

namespace lagwatch::kafka {
namespace {

constexpr int kMaxPlaceholders = 64;

struct Placeholder {
  std::string provider;
  std::string path;
  std::string key;
};

std::string ValueIn(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : found->second;
}

// Empty if the provider has no such value.
std::string Provide(const std::string& java_class, const Placeholder& wanted,
                    const std::string& origin) {
  static const RE2 known(
      R"((?:org\.apache\.kafka\.common\.config\.provider|io\.strimzi\.kafka)\.(\w+)ConfigProvider\s*)");
  std::string kind;
  RE2::FullMatch(java_class, known, &kind);
  if (kind == "EnvVar") return Variable(wanted.key.c_str());
  if (kind == "Directory") {
    // Kafka would keep a final line ending, and then fail to log in.
    std::string text = TextOf({std::filesystem::path(wanted.path) / wanted.key, origin});
    text.erase(text.find_last_not_of("\r\n") + 1);
    return text;
  }
  if (kind == "File") {
    const auto other = ParseJavaProperties(TextOf({wanted.path, origin}));
    if (!other) throw BadSetting(std::format("{}: {}: {}", origin, wanted.path, other.error()));
    return ValueIn(*other, wanted.key);
  }
  throw BadSetting(
      std::format("{}: the provider {} is Java code that lagwatch cannot run; put the same value "
                  "in a file, and use Kafka's DirectoryConfigProvider",
                  origin, wanted.provider));
}

}  // namespace

std::string FillPlaceholders(const Setting& setting, const Properties& file) {
  static const RE2 next(R"(((?s:.*?))(\$\{([^}:$]*):(?:([^}:]*):)?([^}]*)\}))");
  const std::vector<std::string> declared =
      absl::StrSplit(ValueIn(file, "config.providers"), absl::ByAnyChar(", \t"), absl::SkipEmpty());
  if (declared.empty()) return setting.value;
  std::string filled;
  std::string_view rest = setting.value;
  std::string_view before;
  std::string_view whole;
  Placeholder wanted;
  int count = 0;
  while (RE2::Consume(&rest, next, &before, &whole, &wanted.provider, &wanted.path, &wanted.key)) {
    ++count;
    if (count > kMaxPlaceholders)
      throw BadSetting(setting, std::format("it has more than {} placeholders", kMaxPlaceholders));
    filled += before;
    if (!std::ranges::contains(declared, wanted.provider)) {
      filled += whole;
      continue;
    }
    const std::string java_class = ValueIn(file, "config.providers." + wanted.provider + ".class");
    const std::string value = Provide(java_class, wanted, setting.origin);
    if (value.empty()) throw BadSetting(setting, std::format("{} has no value", whole));
    filled += value;
    if (filled.size() > config::kMaxTextFileBytes)
      throw BadSetting(setting, "with its placeholders filled in, it is larger than 4 MiB");
  }
  return filled.append(rest);
}

}  // namespace lagwatch::kafka

#include "kafka/login/client_settings.h"

#include <absl/strings/str_split.h>

#include <filesystem>
#include <format>
#include <utility>

#include "config/text_file.h"

namespace lagwatch::kafka {
namespace {

std::string ContentOf(const Setting& path, decltype(config::ReadTextFile)& read) {
  // A pipe would block, or be empty when the next poll reads it.
  if (std::error_code error; std::filesystem::is_other(path.value, error)) {
    throw BadSetting(path, path.value + " is not a regular file");
  }
  auto content = read(path.value);
  if (!content) throw BadSetting(path, content.error());
  if (content->empty()) throw BadSetting(path, path.value + " is empty");
  return *std::move(content);
}

}  // namespace

void ClientSettings::Set(std::string_view key, Setting setting) {
  if (!setting.value.empty()) settings_[std::string(key)] = std::move(setting);
}

const Setting* ClientSettings::Find(std::string_view key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? nullptr : &found->second;
}

bool ClientSettings::HasPrefix(std::string_view prefix) const {
  const auto first = settings_.lower_bound(prefix);
  return first != settings_.end() && first->first.starts_with(prefix);
}

std::optional<Setting> ClientSettings::Take(std::string_view key) {
  const auto found = settings_.find(key);
  if (found == settings_.end()) return std::nullopt;
  return std::move(settings_.extract(found).mapped());
}

std::string ClientSettings::TakeValue(std::string_view key) {
  return Take(key).value_or(Setting{}).value;
}

std::string ClientSettings::TakeEither(std::string_view shared, std::string_view own) {
  const std::string first = TakeValue(shared);
  const std::string second = TakeValue(own);
  return first.empty() ? second : first;
}

std::map<std::string, Setting> ClientSettings::TakeAll(std::string_view prefix) {
  std::map<std::string, Setting> taken;
  while (HasPrefix(prefix)) {
    auto node = settings_.extract(settings_.lower_bound(prefix));
    taken[node.key().substr(prefix.size())] = std::move(node.mapped());
  }
  return taken;
}

void ClientSettings::PassOn(std::string_view prefix) {
  for (const auto& [rest, setting] : TakeAll(prefix))
    library[std::string(prefix) + rest] = setting.value;
}

void ClientSettings::RefuseRest(std::string_view prefix, const std::string& reason) {
  for (const auto& [rest, setting] : TakeAll(prefix)) {
    if (!setting.may_go_unused) throw BadSetting(setting, reason);
  }
}

std::string Required(std::string value, std::string_view mechanism, std::string_view what) {
  if (value.empty()) throw BadSetting(std::format("SASL {} needs {}", mechanism, what));
  return value;
}

std::string BytesOf(const Setting& path) { return ContentOf(path, config::ReadFileBytes); }

std::string TextOf(const Setting& path) { return ContentOf(path, config::ReadTextFile); }

std::string SecretOf(const Setting& path) {
  std::vector<std::string> lines =
      absl::StrSplit(TextOf(path), absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  if (lines.size() != 1)
    throw BadSetting(path, path.value + " must hold the secret alone, on one line");
  return std::move(lines.front());
}

}  // namespace lagwatch::kafka

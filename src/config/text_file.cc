#include "config/text_file.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace lagwatch::config {
namespace {

std::unexpected<std::string> Unreadable(const std::string& path, std::string_view cause) {
  return std::unexpected(absl::StrCat("cannot read ", path, ": ", cause));
}

}  // namespace

std::expected<std::string, std::string> ReadFileBytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 8192> block{};
  while (file && text.size() <= kMaxTextFileBytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (text.size() > kMaxTextFileBytes) {
    return Unreadable(path, absl::StrCat("it is larger than ", kMaxTextFileBytes >> 20, " MiB"));
  }
  if (!file.eof()) return Unreadable(path, std::generic_category().message(errno));
  return text;
}

std::expected<std::string, std::string> ReadTextFile(const std::string& path) {
  auto bytes = ReadFileBytes(path);
  if (!bytes) return bytes;
  if (bytes->contains('\0'))
    return Unreadable(path, "it is binary or UTF-16; save it as UTF-8 text");
  return std::string(absl::StripPrefix(*bytes, "\xEF\xBB\xBF"));
}

}  // namespace lagwatch::config

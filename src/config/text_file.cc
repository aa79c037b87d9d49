#include "config/text_file.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace lagwatch::config {

std::expected<std::string, std::string> ReadTextFile(const std::string& path) {
  const auto refuse = [&](std::string_view cause) {
    return std::unexpected(absl::StrCat("cannot read ", path, ": ", cause));
  };
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 8192> block{};
  while (file && text.size() <= kMaxTextFileBytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (text.size() > kMaxTextFileBytes) {
    return refuse(absl::StrCat("it is larger than ", kMaxTextFileBytes >> 20, " MiB"));
  }
  if (!file.eof()) return refuse(std::generic_category().message(errno));
  if (text.contains('\0')) return refuse("it is binary or UTF-16; save it as UTF-8 text");
  return std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"));
}

}  // namespace lagwatch::config

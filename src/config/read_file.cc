#include "config/read_file.h"

#include <cerrno>
#include <filesystem>
#include <format>
#include <fstream>
#include <string_view>
#include <system_error>

namespace lagwatch::config {

std::expected<std::string, std::string> ReadBytes(const std::string& path) {
  const auto refuse = [&](std::string_view problem) {
    return std::unexpected(std::format("{} {}", path, problem));
  };
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(path, error);
  if (!error && !regular) return refuse("is not a regular file");
  const auto size = std::filesystem::file_size(path, error);
  if (error) return refuse("cannot be read: " + error.message());
  if (size > kMaxFileBytes)
    return refuse(std::format("is larger than {} MiB", kMaxFileBytes >> 20));

  std::ifstream file(path, std::ios::binary);
  if (!file) return refuse("cannot be read: " + std::generic_category().message(errno));
  std::string bytes(size, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(file.gcount());
  return bytes;
}

std::expected<std::string, std::string> ReadText(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  auto text = ReadBytes(path);
  if (!text) return text;
  if (text->contains('\0')) return std::unexpected(path + " is UTF-16 or binary; save it as UTF-8");
  if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace lagwatch::config

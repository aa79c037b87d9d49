#include "config/config_files.h"

#include <absl/strings/str_cat.h>

#include <filesystem>
#include <system_error>

#include "config/text_file.h"

namespace lagwatch::config {
namespace {

// Kubernetes keeps a ConfigMap's files in hidden folders, and links to them by their plain names.
bool IsConfigFile(const std::filesystem::path& path) {
  if (path.extension() != ".toml" || path.filename().string().starts_with('.')) return false;
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  return !std::filesystem::is_directory(status) && !std::filesystem::is_other(status);
}

std::expected<FileTexts, std::string> ReadFolder(std::size_t argument, const std::string& folder) {
  FileTexts files;
  std::size_t bytes = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!IsConfigFile(entry->path())) continue;
    auto text = ReadTextFile(entry->path());
    if (text) bytes += text->size();
    files.emplace(FilePlace{argument, entry->path(), true}, std::move(text));
    if (files.size() > kMaxFolderFiles || bytes > kMaxFolderBytes) {
      return std::unexpected(absl::StrCat(folder, " holds more than ", kMaxFolderFiles,
                                          " TOML files or ", kMaxFolderBytes >> 20,
                                          " MiB of them"));
    }
  }
  if (error) return std::unexpected(absl::StrCat("cannot read ", folder, ": ", error.message()));
  return files;
}

}  // namespace

FileTexts ReadConfigFiles(const std::vector<std::string>& paths, const FileTexts& earlier) {
  FileTexts files;
  for (std::size_t argument = 0; argument < paths.size(); ++argument) {
    const FilePlace place{argument, paths[argument]};
    std::error_code error;
    const auto status = std::filesystem::status(place.path, error);
    if (std::filesystem::is_other(status) && earlier.contains(place)) {
      files.emplace(place, earlier.at(place));
    } else if (!std::filesystem::is_directory(status)) {
      files.emplace(place, ReadTextFile(place.path));
    } else if (auto found = ReadFolder(argument, place.path)) {
      files.merge(*found);
    } else {
      files.emplace(place, std::unexpected(found.error()));
    }
  }
  return files;
}

}  // namespace lagwatch::config

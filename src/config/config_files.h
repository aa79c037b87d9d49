// The files that --config names, one by one or by their folder.
#pragma once

#include <cstddef>
#include <expected>
#include <map>
#include <string>
#include <vector>

namespace lagwatch::config {

inline constexpr std::size_t kMaxFolderFiles = 1000;
inline constexpr std::size_t kMaxFolderBytes = std::size_t{16} << 20;

// Sorts in the order in which files apply.
struct FilePlace {
  std::size_t argument = 0;  // Which --config led to it.
  std::string path;
  bool in_folder = false;

  auto operator<=>(const FilePlace&) const = default;
};

// Each file's text, or why it cannot be read. A folder that cannot be read is one such entry.
using FileTexts = std::map<FilePlace, std::expected<std::string, std::string>>;

// A folder gives its *.toml files, without hidden ones and without those in further folders.
// A pipe can be read only once, so its text is taken from `earlier` if it is there.
FileTexts ReadConfigFiles(const std::vector<std::string>& paths, const FileTexts& earlier = {});

}  // namespace lagwatch::config

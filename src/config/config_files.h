// Reads the files and folders that --config names. It parses nothing.
#pragma once

#include <cstddef>
#include <expected>
#include <map>
#include <string>
#include <vector>

namespace lagwatch::config {

inline constexpr std::size_t kMaxFolderFiles = 1000;
inline constexpr std::size_t kMaxFolderBytes = std::size_t{16} << 20;

// Where a file was found. These sort in the order in which the files apply.
struct FilePlace {
  std::size_t argument = 0;  // Which --config led to it.
  std::string path;
  bool in_folder = false;

  auto operator<=>(const FilePlace&) const = default;
};

// Each file's text, or why it cannot be read. A folder that cannot be read is one such entry.
using FileTexts = std::map<FilePlace, std::expected<std::string, std::string>>;

// A folder gives its *.toml files, without hidden ones and without those in further folders. A pipe
// can be read only once, so its text is taken from `earlier` if it is there. Blocks on the disk. A
// failure is an entry of the result, and is not thrown.
FileTexts ReadConfigFiles(const std::vector<std::string>& paths, const FileTexts& earlier = {});

}  // namespace lagwatch::config

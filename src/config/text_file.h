// Reads a small file whole: kMaxTextFileBytes at most. Blocks on the disk. Safe from any thread.
#pragma once

#include <cstddef>
#include <expected>
#include <string>

namespace lagwatch::config {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{4} << 20;

// The file's content. The error names the file and the cause, and shows none of the content.
std::expected<std::string, std::string> ReadFileBytes(const std::string& path);

// The same, without a byte order mark. Refuses UTF-16 and binary data.
std::expected<std::string, std::string> ReadTextFile(const std::string& path);

}  // namespace lagwatch::config

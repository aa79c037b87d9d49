// Reads the small files that settings name: passwords, certificates, keytabs, configuration.
// An error begins with the path and never shows the content.
#pragma once

#include <cstddef>
#include <expected>
#include <string>

namespace lagwatch::config {

// Many times a system's whole CA bundle.
inline constexpr std::size_t kMaxFileBytes = std::size_t{4} << 20;

// Refuses all but regular files: a pipe would block, and be empty when read again.
std::expected<std::string, std::string> ReadBytes(const std::string& path);

// The same, without a UTF-8 byte order mark. Refuses UTF-16 and binary data.
std::expected<std::string, std::string> ReadText(const std::string& path);

}  // namespace lagwatch::config

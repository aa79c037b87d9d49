#include "log/fields.h"

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/text.h"

namespace lagwatch::log {
namespace {

bool IsBareWord(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) {
    return c > ' ' && c <= '~' && c != '"' && c != '=' && c != '\\';
  });
}

// Control characters, line separators, bidirectional overrides and the like.
bool HasInvisible(std::string_view text) {
  static const auto* const kInvisible = new RE2(R"([\p{C}\p{Zl}\p{Zp}])");
  return RE2::PartialMatch(text, *kInvisible);
}

// JSON's string syntax is also logfmt's. JSON itself would let most invisible characters through;
// text that has none is easier to read unescaped.
std::string Quote(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/HasInvisible(text),
                                   nlohmann::json::error_handler_t::ignore);
}

}  // namespace

std::string Encode(Fields fields, Format format) {
  std::string line;
  for (const auto& [key, value] : fields) {
    if (value.empty()) continue;
    std::string text = ValidText(value);
    if (text.size() > kMaxValueBytes) text.replace(kMaxValueBytes, std::string::npos, "...");
    if (format == Format::kJson) {
      line.append(",\"").append(key).append("\":").append(Quote(text));
    } else {
      line.append(" ").append(key).append("=").append(IsBareWord(text) ? text : Quote(text));
    }
  }
  return line;
}

std::string Printable(std::string_view bytes) {
  return HasInvisible(bytes) ? absl::CHexEscape(bytes) : ValidText(bytes);
}

}  // namespace lagwatch::log

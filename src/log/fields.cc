#include "log/fields.h"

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

// JSON's string syntax is also logfmt's.
std::string Quote(const std::string& text) {
  // JSON would let DEL, the C1 controls and bidirectional overrides through. Other text is easier
  // to read unescaped.
  static const auto* const kInvisible = new RE2(R"([\p{C}\p{Zl}\p{Zp}])");
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/RE2::PartialMatch(text, *kInvisible),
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

}  // namespace lagwatch::log

#include "config/captures.h"

#include <re2/re2.h>

#include "model/text.h"

namespace lagwatch::config {
namespace {

struct Reference {
  std::string_view before;  // The plain text up to it.
  std::string_view written;
  std::string name;  // Empty for $$.
};

std::optional<Reference> NextReference(std::string_view& rest) {
  static const RE2 kNext(R"(((?s:.*?))(\$(?:\$|(\d+)|\{(\w+)\})))");
  Reference next;
  std::string braced;
  if (!RE2::Consume(&rest, kNext, &next.before, &next.written, &next.name, &braced))
    return std::nullopt;
  next.name += braced;
  return next;
}

std::string FitForALabel(std::string_view captured) {
  static const RE2 kInvisible(R"([\p{Cc}\p{Cf}\p{Zl}\p{Zp}])");
  std::string text = ValidText(captured);
  RE2::GlobalReplace(&text, kInvisible, "_");
  if (text.size() <= kMaxCaptureBytes) return text;
  std::size_t end = kMaxCaptureBytes;
  while ((text[end] & 0xC0) == 0x80) --end;  // Not within a character.
  return text.substr(0, end);
}

}  // namespace

std::optional<std::string> FillCaptures(std::string_view value, const Pattern& match,
                                        std::string_view group) {
  std::string filled;
  bool uses_captures = false;
  bool captured = false;
  while (const auto next = NextReference(value)) {
    filled += next->before;
    if (const auto text = match.Capture(group, next->name)) {
      uses_captures = true;
      captured = captured || !text->empty();
      filled += FitForALabel(*text);
    } else {
      filled += next->name.empty() ? "$" : next->written;
    }
  }
  if (uses_captures && !captured) return std::nullopt;
  return filled.append(value);
}

std::optional<std::string> UnknownCapture(std::string_view value, const Pattern& match) {
  while (const auto next = NextReference(value)) {
    if (!next->name.empty() && !match.Capture("", next->name)) return std::string(next->written);
  }
  return std::nullopt;
}

}  // namespace lagwatch::config

#include "model/text.h"

#include <absl/strings/escaping.h>
#include <simdutf.h>

namespace lagwatch {

std::string ValidText(std::string_view bytes) {
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? std::string(bytes)
                                                            : absl::CHexEscape(bytes);
}

}  // namespace lagwatch

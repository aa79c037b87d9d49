#include "render/spelling.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <isa-l/crc64.h>

#include <cstddef>

namespace lagwatch::render {

std::string GroupId(std::string_view name) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(name.data());
  return absl::StrCat(absl::Hex(crc64_ecma_refl(0, bytes, name.size()), absl::kZeroPad16));
}

std::string_view BareHost(std::string_view host) { return absl::StripPrefix(host, "/"); }

std::vector<std::string_view> FlagNames(Flags flags) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < kFlagCount; ++index) {
    if (const auto flag = static_cast<Flag>(index); flags.Has(flag)) names.push_back(Name(flag));
  }
  return names;
}

}  // namespace lagwatch::render

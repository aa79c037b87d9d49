// libFuzzer's entry to the reader of JKS stores. Run it with `make fuzz`.
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kafka/login/jks.h"
#include "require.h"

namespace lagwatch::kafka {
namespace {

void RequireWithin(std::string_view part, std::string_view whole) {
  Require(part.empty() || (part.begin() >= whole.begin() && part.end() <= whole.end()));
}

void Recover(std::string_view protected_key) {
  const auto key = RecoverJksKey(protected_key, "password");
  Require(key ? key->size() < protected_key.size() : !key.error().empty());
}

void ReadStore(std::string_view input) {
  Recover(input);
  // Without a password there is no checksum for the fuzzer to guess.
  const auto entries = ParseJks(input, "");
  if (!entries) {
    RequireText(entries.error());
    return;
  }
  Require(entries->size() <= kMaxJksEntries);
  for (const JksEntry& entry : *entries) {
    Require(entry.chain.size() <= kMaxJksChain);
    for (const std::string_view certificate : entry.chain) RequireWithin(certificate, input);
    RequireWithin(entry.alias, input);
    RequireWithin(entry.protected_key, input);
    Recover(entry.protected_key);
  }
  const auto checked = ParseJks(input, "password");
  Require(!checked || checked->size() == entries->size());
}

}  // namespace
}  // namespace lagwatch::kafka

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lagwatch::kafka::ReadStore({reinterpret_cast<const char*>(data), size});
  return 0;
}

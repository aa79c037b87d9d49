// libFuzzer's entry to the decoder of __consumer_offsets. Run it with `make fuzz`.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kafka/records/offsets_record.h"
#include "require.h"

namespace lagwatch::kafka {
namespace {

// What the calculator and the outputs rely on.
void Check(const EpochEvent& event, std::size_t size) {
  RequireText(event.group);
  Require(static_cast<bool>(event.epoch));
  if (!event.membership) return;
  const auto& members = event.membership->members;
  Require(members.size() <= size && std::ranges::is_sorted(members, {}, &Member::Identity));
  for (const Member& member : members) {
    for (const auto* text : {&member.id, &member.instance_id, &member.client_id, &member.host})
      RequireText(*text);
    for (const auto& [topic, partitions] : member.assignments) {
      RequireText(topic);
      Require(partitions.size() <= size && std::ranges::is_sorted(partitions));
    }
  }
}

// The input is a key, and the value follows its group.
void Decode(std::string_view input) {
  const auto key = DecodeKey(input);
  if (!key) return;
  if (const auto event = DecodeEpoch(*key, input.substr(4 + key->group.size())))
    Check(*event, input.size());
}

}  // namespace
}  // namespace lagwatch::kafka

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lagwatch::kafka::Decode({reinterpret_cast<const char*>(data), size});
  return 0;
}

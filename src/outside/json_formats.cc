#include "outside/json_formats.h"

#include <nlohmann/json.hpp>
#include <string>
#include <utility>

namespace lagwatch::outside {
namespace {

using Json = nlohmann::json;

Json Parse(std::string_view text) { return Json::parse(text, nullptr, /*allow_exceptions=*/false); }

bool IsOffset(const Json& value) {
  return value.is_number_unsigned() ? std::in_range<std::int64_t>(value.get<std::uint64_t>())
                                    : value.is_number_integer();
}

bool IsKafkaSource(const Json& source) {
  if (!source.is_object() || source.empty()) return false;
  for (const auto& [topic, partitions] : source.items()) {
    if (!IsTopicName(topic) || !partitions.is_object() || partitions.empty()) return false;
    for (const auto& [partition, offset] : partitions.items()) {
      if (!ParsePartition(partition) || !IsOffset(offset)) return false;
    }
  }
  return true;
}

}  // namespace

Parsed AddSparkOffsets(std::string_view json, Offsets& offsets) {
  const Json source = Parse(json);
  if (source.is_discarded()) return Parsed::kNotJson;
  if (!IsKafkaSource(source)) return Parsed::kOtherShape;
  for (const auto& [topic, partitions] : source.items()) {
    for (const auto& [partition, offset] : partitions.items()) {
      offsets.Add(topic, *ParsePartition(partition), offset.get<std::int64_t>());
    }
  }
  return Parsed::kAdded;
}

Parsed AddStormOffset(std::string_view json, Offsets& offsets) {
  Json node = Parse(json);
  if (node.is_discarded()) return Parsed::kNotJson;
  if (!node.is_object()) return Parsed::kOtherShape;
  const auto* topic = node["topic"].get_ptr<const std::string*>();
  const Json& number = node["partition"];
  const auto partition = number.is_number() ? ParsePartition(number.dump()) : std::nullopt;
  const Json& offset = node["offset"];
  if (topic == nullptr || !IsTopicName(*topic) || !partition || !IsOffset(offset))
    return Parsed::kOtherShape;
  offsets.Add(*topic, *partition, offset.get<std::int64_t>());
  return Parsed::kAdded;
}

}  // namespace lagwatch::outside

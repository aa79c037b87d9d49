// The JSON values that the answers in this folder share. Pure functions, for any thread.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "model/report.h"
#include "render/json/json.h"

namespace lagwatch::render {

using Json = nlohmann::ordered_json;

inline Json Value(WallTime time) { return Seconds(time.time_since_epoch()); }

template <typename T>
Json Value(Maybe<T> value) {
  if (!value) return nullptr;
  if constexpr (std::is_enum_v<T>) {
    return std::to_underlying(*value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::round(static_cast<double>(*value) * 1000) / 1000;  // Infinity is written as null.
  } else if constexpr (std::is_same_v<T, WallTime>) {
    return Value(*value);
  } else {
    return *value;
  }
}

inline Json Value(const std::optional<WallTime>& time) { return time ? Value(*time) : Json(); }
inline Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

// With room for its fields, since growing an ordered object copies all that it holds.
inline Json ObjectFor(std::size_t fields) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(fields);
  return json;
}

template <typename Range, typename Convert>
Json ArrayOf(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

// A field with a long list, whose items become JSON only as they are written.
struct LazyArray {
  template <typename Row, typename Convert>
  LazyArray(std::string field, std::vector<Row> rows, Convert convert)
      : name(std::move(field)),
        size(rows.size()),
        item([rows = std::move(rows), convert](std::size_t at) { return convert(rows[at]); }) {}

  std::string name;
  std::size_t size;
  std::function<Json(std::size_t)> item;
};

// An object with `fields`, of which there is at least one, and then `arrays`.
JsonWriter ObjectWriter(const Json& fields, std::vector<LazyArray> arrays = {});

// These are in the answers about both groups and topics.
Json DiagnosisJson(const Diagnosis* diagnosis);
void AddTopicLag(const TopicLag& topic, Json& json);

}  // namespace lagwatch::render

#include "render/json/values.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <string_view>

#include "model/unknown_lag.h"

namespace lagwatch::render {
namespace {

constexpr std::size_t kItemsInAPiece = 32;

// An error may quote a request, which can hold any bytes. Only ASCII is safe on a terminal.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

bool WriteArray(const LazyArray& array, const JsonSink& sink) {
  if (!sink(absl::StrCat(",\"", array.name, "\":["))) return false;
  for (std::size_t first = 0; first < array.size; first += kItemsInAPiece) {
    Json items = Json::array();
    const std::size_t end = std::min(first + kItemsInAPiece, array.size);
    for (std::size_t at = first; at < end; ++at) items.push_back(array.item(at));
    std::string piece = Dump(items);
    piece.pop_back();  // Its brackets go, and a comma joins it to the piece before.
    piece.front() = ',';
    if (!sink(std::string_view(piece).substr(first == 0 ? 1 : 0))) return false;
  }
  return sink("]");
}

}  // namespace

JsonWriter ObjectWriter(const Json& fields, std::vector<LazyArray> arrays) {
  std::string opening = Dump(fields);
  opening.pop_back();
  return [opening = std::move(opening), arrays = std::move(arrays)](const JsonSink& sink) {
    const auto write = [&](const LazyArray& array) { return WriteArray(array, sink); };
    return sink(opening) && std::ranges::all_of(arrays, write) && sink("}");
  };
}

Json DiagnosisJson(const Diagnosis* diagnosis) {
  if (diagnosis == nullptr) return nullptr;
  Json json;
  json["cause"] = Name(diagnosis->cause);
  json["text"] = diagnosis->text;
  json["topic"] = TextOrNull(diagnosis->topic);
  json["partition"] = Value(diagnosis->partition);
  json["client_id"] = TextOrNull(diagnosis->client_id);
  json["client_host"] = TextOrNull(diagnosis->client_host);
  return json;
}

void AddTopicLag(const TopicLag& topic, Json& json) {
  json["ignored"] = topic.ignored;
  json["left"] = topic.left;
  json["partition_count"] = topic.partitions.size();
  json["lag"] = Value(topic.lag_sum);
  json["lag_max"] = Value(topic.lag_max);
  json["lag_seconds"] = Value(topic.seconds);
  json["lag_seconds_is_lower_bound"] = SecondsAreLowerBound(topic);
  json["consume_rate"] = Value(topic.consume_rate);
  json["last_progress"] = Value(topic.last_progress);
}

}  // namespace lagwatch::render

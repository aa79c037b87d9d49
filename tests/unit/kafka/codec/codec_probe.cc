// The codec's side of tests/integration/test_codec.py. It answers each line of JSON with another.
// Messages go by Kafka's field names, and bytes are in hex.
#include <absl/strings/escaping.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

#include "kafka_names.h"

namespace lagwatch::kafka {
namespace {

using nlohmann::json;

template <typename T>
concept Optional = requires(T value) { value.has_value(); };

std::string FromHex(const json& hex) {
  std::string bytes;
  if (!absl::HexStringToBytes(hex.get<std::string>(), &bytes)) throw std::runtime_error("not hex");
  return bytes;
}

template <typename T>
json ToJson(T& value) {
  if constexpr (Scalar<T> || std::same_as<T, String> || std::same_as<T, Uuid>) {
    return value;
  } else if constexpr (std::same_as<T, Bytes>) {
    return absl::BytesToHexString(value.data);
  } else if constexpr (Optional<T>) {
    return value ? ToJson(*value) : json();
  } else if constexpr (Array<T>) {
    json array = json::array();
    for (auto& element : value) array.push_back(ToJson(element));
    return array;
  } else {
    json object = json::object();
    ForEachField(value, [&](const char* name, auto& member) { object[name] = ToJson(member); });
    return object;
  }
}

// `value` points into `given`, where hex is replaced by its bytes.
template <typename T>
void Fill(T& value, json& given) {
  if constexpr (Scalar<T>) {
    value = static_cast<T>(given.get<std::int64_t>());
  } else if constexpr (std::same_as<T, String>) {
    value = given.get_ref<const std::string&>();
  } else if constexpr (std::same_as<T, Bytes>) {
    given = FromHex(given);
    Fill(value.data, given);
  } else if constexpr (Optional<T>) {
    value.reset();
    if (!given.is_null()) Fill(value.emplace(), given);
  } else if constexpr (Array<T>) {
    for (json& element : given) Fill(value.emplace_back(), element);
  } else {
    ForEachField(value, [&](const char* name, auto& member) { Fill(member, given.at(name)); });
  }
}

template <typename Message>
json Read(Reader reader) {
  Message message;
  reader.Field(message);
  if (!reader.Good()) return {{"error", "malformed"}};
  return {{"fields", ToJson(message)}, {"rest", absl::BytesToHexString(reader.Rest())}};
}

template <typename Request>
json Answer(Request request, json& command) {
  const Api& api = Request::kApi;
  const RequestHeader header{&api, command.at("version"), command.at("correlation_id")};
  if (command.at("do") == "write_request") {
    Fill(request, command.at("fields"));
    return absl::BytesToHexString(FrameRequest(header, command.at("client_id").get<std::string>(),
                                               Encode(api, header.version, request)));
  }
  const std::string response = FromHex(command.at("bytes"));
  const auto body = ResponseBody(header, response);
  if (!body) return {{"error", "bad header"}};
  return Read<typename Request::Response>({*body, header.version, api.IsFlexible(header.version)});
}

json Answer(json command) {
  if (command.at("do") == "read_assignment")
    return Read<ConsumerAssignment>({FromHex(command.at("bytes")), 0, false});
  json answer;
  ForEachRequest([&](const auto& request) {
    const Api& api = request.kApi;
    if (command.at("do") == "list") {
      answer[std::string(api.name)] = {api.oldest, api.newest};
    } else if (command.at("api").get<std::string>() == api.name) {
      answer = Answer(request, command);
    }
  });
  return answer;
}

}  // namespace
}  // namespace lagwatch::kafka

int main() try {
  for (std::string line; std::getline(std::cin, line);) {
    // A wrong layout can cut a string within a character.
    std::cout << lagwatch::kafka::Answer(nlohmann::json::parse(line))
                     .dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)
              << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

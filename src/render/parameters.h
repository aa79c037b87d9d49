// The parameters of a request to the API.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/units.h"
#include "render/listing.h"

namespace lagwatch::render {

using Query = std::multimap<std::string, std::string>;

// Ends a request with an error.
struct Refusal : std::runtime_error {
  Refusal(int http_status, const char* error_code, const std::string& message)
      : std::runtime_error(message), status(http_status), code(error_code) {}

  int status;
  const char* code;
};

[[noreturn]] void RefuseParameter(std::string_view name, std::string_view problem);

// Reads and checks one request's parameters, on that request's thread. Every method throws a
// Refusal that says how to mend a bad value. `query` must outlive it.
class Parameters {
 public:
  static constexpr std::size_t kDefaultLimit = 100;
  static constexpr std::size_t kMaxLimit = 1000;

  Parameters(const Query& query, const std::vector<std::string_view>& known);

  [[nodiscard]] std::optional<std::string> Text(const std::string& name) const;
  [[nodiscard]] bool Boolean(const std::string& name) const;
  [[nodiscard]] std::optional<WallTime> Time(const std::string& name) const;

  // Names of values from the first of `Enum` to `last`, separated by commas.
  template <typename Enum>
  [[nodiscard]] std::set<Enum> Set(const std::string& name, Enum last) const {
    std::vector<std::string_view> names;
    for (int value = 0; value <= std::to_underlying(last); ++value)
      names.push_back(Name(static_cast<Enum>(value)));
    std::set<Enum> values;
    for (const std::size_t index : Choices(name, names)) values.insert(static_cast<Enum>(index));
    return values;
  }

  // From `offset` and `limit`, each with `prefix` before its name. The lists that have a prefix
  // are whole by default.
  [[nodiscard]] Window Page(const std::string& prefix = "") const;

  // Likewise, and from `search`, `sort` and `reverse`.
  template <typename Row>
  [[nodiscard]] ListQuery<Row> List(std::span<const Order<Row>> orders,
                                    const std::string& prefix = "") const {
    std::vector<std::string_view> names;
    for (const Order<Row>& order : orders) names.push_back(order.name);
    return {.search = Search(Text(prefix + "search").value_or("")),
            .order = orders[Choice(prefix + "sort", names)],
            .reverse = Boolean(prefix + "reverse"),
            .window = Page(prefix)};
  }

 private:
  // These give indices into `choices`, the first of which is the default of a single choice.
  [[nodiscard]] std::size_t Choice(const std::string& name,
                                   const std::vector<std::string_view>& choices) const;
  [[nodiscard]] std::vector<std::size_t> Choices(
      const std::string& name, const std::vector<std::string_view>& choices) const;

  const Query& query_;
};

}  // namespace lagwatch::render

// Sorting and paging, for every list of the API. Pure functions, for any thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "render/search.h"

namespace lagwatch::render {

// A part of a long list.
struct Window {
  std::size_t offset = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();

  template <typename T>
  [[nodiscard]] std::span<T> Of(std::span<T> all) const {
    all = all.subspan(std::min(offset, all.size()));
    return all.first(std::min(limit, all.size()));
  }
};

// One way to sort rows. Those that it cannot tell apart stay as they were given.
template <typename Row>
struct Order {
  std::string_view name;
  bool (*before)(const Row&, const Row&) = [](const Row&, const Row&) { return false; };
  // Rows for which this is false come last, also in reverse.
  bool (*is_known)(const Row&) = [](const Row&) { return true; };
};

// `Key` gives a Maybe.
template <typename Row, auto Key>
constexpr Order<Row> LargestFirst(std::string_view name) {
  return {name,
          [](const Row& a, const Row& b) { return std::invoke(Key, a) > std::invoke(Key, b); },
          [](const Row& row) { return static_cast<bool>(std::invoke(Key, row)); }};
}

template <typename Row>
struct ListQuery {
  Search search;
  Order<Row> order;
  bool reverse = false;
  Window window;
};

template <typename Row>
struct Listed {
  std::vector<Row> rows;
  std::size_t total = 0;  // Of which `rows` are a window.
};

// Puts only the rows of the window in their places, which is far quicker than sorting all.
template <typename Row>
Listed<Row> Rank(const std::vector<Row>& rows, const ListQuery<Row>& query) {
  const Order<Row>& order = query.order;
  const auto less = [&](std::uint32_t a, std::uint32_t b) {
    const bool a_is_known = order.is_known(rows[a]);
    if (a_is_known != order.is_known(rows[b])) return a_is_known;
    if (order.before(rows[a], rows[b])) return !query.reverse;
    if (order.before(rows[b], rows[a])) return query.reverse;
    return query.reverse ? b < a : a < b;
  };
  std::vector<std::uint32_t> places(rows.size());
  std::ranges::iota(places, 0);
  const std::span<std::uint32_t> all(places);
  const std::span<std::uint32_t> shown = query.window.Of(all);
  std::ranges::nth_element(all, shown.begin(), less);
  std::ranges::partial_sort(shown.begin(), shown.end(), all.end(), less);

  Listed<Row> listed{.total = rows.size()};
  listed.rows.reserve(shown.size());
  for (const std::uint32_t place : shown) listed.rows.push_back(rows[place]);
  return listed;
}

}  // namespace lagwatch::render

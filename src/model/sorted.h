// Samples, reports and histories all keep their groups and topics in order of name.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>

namespace lagwatch {

// The item whose `key` is `value`, or null. `items` are sorted by that key.
template <std::ranges::random_access_range Items, typename Value, typename Key>
auto* FindSorted(Items& items, const Value& value, Key key) {
  const auto found = std::ranges::lower_bound(items, value, std::less(), key);
  return found != items.end() && std::invoke(key, *found) == value ? &*found : nullptr;
}

// Brings `entries`, a map by name, in step with `items`, which are sorted by name. Each item is
// passed to `visit` with its entry, which `make(item)` gives if it is new. An entry that no item
// names is passed to `leave` with its name, and erased.
template <typename Map, typename Items, typename Make, typename Visit, typename Leave>
void MergeByName(Map& entries, Items& items, Make make, Visit visit, Leave leave) {
  auto entry = entries.begin();
  const auto erase = [&] {
    leave(entry->first, entry->second);
    entry = entries.erase(entry);
  };
  for (auto& item : items) {
    // Equality is the usual case, and far quicker to test.
    while (entry != entries.end() && entry->first != item.name && entry->first < item.name) erase();
    if (entry == entries.end() || entry->first != item.name)
      entry = entries.emplace_hint(entry, item.name, make(item));
    visit(item, entry->second);
    ++entry;
  }
  while (entry != entries.end()) erase();
}

}  // namespace lagwatch

#include "model/interned_string.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <cassert>
#include <limits>
#include <mutex>
#include <new>
#include <ostream>
#include <unordered_set>

namespace lagwatch {

// An entry gets its first copy and loses its last only under the lock, so a look-up never finds one
// that is being freed.
class InternedString::Table {
 public:
  // It is never destroyed, as static objects hold strings too.
  static Table& Get() {
    static auto* table = new Table;
    return *table;
  }

  Entry* Intern(std::string_view text) {
    assert(text.size() <= std::numeric_limits<std::uint32_t>::max());
    const std::scoped_lock lock(mutex_);
    if (const auto found = entries_.find(text); found != entries_.end()) {
      ++(*found)->copies;
      return *found;
    }
    auto* entry = new (operator new(sizeof(Entry) + text.size()))
        Entry{.copies = 1, .size = static_cast<std::uint32_t>(text.size())};
    std::ranges::copy(text, reinterpret_cast<char*>(entry + 1));
    entries_.insert(entry);
    return entry;
  }

  void Release(Entry* entry) {
    const std::scoped_lock lock(mutex_);
    --entry->copies;
    if (entry->copies > 0) return;
    entries_.erase(entry);
    operator delete(entry);
  }

  std::size_t Size() {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
  }

 private:
  static std::string_view TextOf(std::string_view text) { return text; }
  static std::string_view TextOf(const Entry* entry) { return entry->Text(); }

  struct TextHash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(const auto& key) const noexcept { return absl::HashOf(TextOf(key)); }
  };
  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(const auto& a, const auto& b) const { return TextOf(a) == TextOf(b); }
  };

  std::mutex mutex_;
  std::unordered_set<Entry*, TextHash, Equal> entries_;
};

InternedString::InternedString(std::string_view text)
    : entry_(text.empty() ? nullptr : Table::Get().Intern(text)) {}

void InternedString::Release(Entry* entry) {
  std::uint32_t copies = entry->copies;
  while (copies > 1) {
    if (entry->copies.compare_exchange_weak(copies, copies - 1)) return;
  }
  Table::Get().Release(entry);
}

std::ostream& operator<<(std::ostream& out, const InternedString& text) {
  return out << text.View();
}

std::size_t InternedString::CountStored() { return Table::Get().Size(); }

}  // namespace lagwatch

#pragma once

#include <atomic>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

namespace lagwatch {

// Immutable text that is stored once, however many copies there are. A group's or topic's name is
// held in a dozen places, and each of these costs one pointer. The text is freed with its last
// copy.
//
// Making one takes a lock and a look-up; copying one takes neither. Copies may be used on any
// threads.
class InternedString {
 public:
  InternedString() = default;
  explicit InternedString(std::string_view text);
  // NOLINTBEGIN(google-explicit-constructor): it stands in for std::string.
  InternedString(const std::string& text) : InternedString(std::string_view(text)) {}
  InternedString(const char* text) : InternedString(std::string_view(text)) {}
  operator std::string_view() const { return View(); }
  // NOLINTEND(google-explicit-constructor)

  InternedString(const InternedString& other) : entry_(other.entry_) {
    if (entry_ != nullptr) ++entry_->copies;
  }
  InternedString(InternedString&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  InternedString& operator=(InternedString other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  ~InternedString() {
    if (entry_ != nullptr) Release(entry_);
  }

  [[nodiscard]] std::string_view View() const { return entry_ != nullptr ? entry_->Text() : ""; }
  [[nodiscard]] std::string ToString() const { return std::string(View()); }
  [[nodiscard]] bool empty() const { return entry_ == nullptr; }

  template <std::convertible_to<std::string_view> Text>
  bool operator==(const Text& other) const {
    if constexpr (std::same_as<Text, InternedString>) {
      return entry_ == other.entry_;
    } else {
      return View() == std::string_view(other);
    }
  }
  template <std::convertible_to<std::string_view> Text>
  std::strong_ordering operator<=>(const Text& other) const {
    return View() <=> std::string_view(other);
  }

  // Equal texts are one object, so the address serves as their hash.
  struct Hash {
    std::size_t operator()(const InternedString& text) const noexcept {
      return std::hash<const void*>()(text.entry_);
    }
  };

  friend std::ostream& operator<<(std::ostream& out, const InternedString& text);
  // For absl::StrCat.
  friend void AbslStringify(auto& sink, const InternedString& text) { sink.Append(text.View()); }

  // How many different texts the process holds.
  static std::size_t CountStored();

 private:
  class Table;

  // The text follows it in the same allocation.
  struct Entry {
    std::atomic<std::uint32_t> copies;
    std::uint32_t size;

    [[nodiscard]] std::string_view Text() const {
      return {reinterpret_cast<const char*>(this + 1), size};
    }
  };

  static void Release(Entry* entry);

  Entry* entry_ = nullptr;  // Null for the empty text.
};

}  // namespace lagwatch

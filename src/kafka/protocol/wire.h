// Kafka's wire types. A message states its layout once, for every version and both directions:
//
//   void Layout(this auto& self, auto& wire) {
//     wire.Field(self.name);
//     if (wire.Version() >= 4) wire.Unused(NullableString{});
//   }
//
// A Reader fills the fields in, and a Writer writes them out. An unused field is passed over by the
// one, and written with the given value by the other.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lagwatch::kafka {

// Strings and bytes point into the buffer that was read, or at what the writer's caller holds.
using String = std::string_view;  // Null reads as empty.
using NullableString = std::optional<std::string_view>;
struct Bytes {
  std::string_view data;
};
using Uuid = std::array<std::int64_t, 2>;
using BrokerList = absl::InlinedVector<std::int32_t, 4>;

inline constexpr std::size_t kMaxStringBytes = 32'767;
// What the arrays of one message may take in memory, however short the message is.
inline constexpr std::size_t kMaxDecodedBytes = std::size_t{256} << 20;

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Array = requires(T array) { array.emplace_back(); };
template <typename T, typename Wire>
concept Structure = requires(T& structure, Wire& wire) { structure.Layout(wire); };

// Decodes a message. Any bytes are safe to read: after the first fault, all further fields read as
// zero or empty, and Good is false.
class Reader {
 public:
  enum class State : std::uint8_t { kGood, kMalformed, kTooLarge };

  // Flexible versions have varint lengths, and tagged fields at the end of each structure.
  Reader(std::string_view bytes, std::int16_t version, bool flexible)
      : rest_(bytes), version_(version), flexible_(flexible) {}

  [[nodiscard]] std::int16_t Version() const { return version_; }
  [[nodiscard]] State GetState() const { return state_; }
  [[nodiscard]] bool Good() const { return state_ == State::kGood; }
  [[nodiscard]] std::string_view Rest() const { return rest_; }

  template <Scalar T>
  void Field(T& value) {
    std::make_unsigned_t<T> raw = 0;
    const std::string_view bytes = Take(sizeof raw);
    if (bytes.size() == sizeof raw) std::memcpy(&raw, bytes.data(), bytes.size());
    value = static_cast<T>(std::endian::native == std::endian::big ? raw : std::byteswap(raw));
  }
  void Field(bool& value);
  void Field(Uuid& value);
  void Field(Bytes& value);
  void Field(NullableString& value);
  void Field(String& value);

  template <Array T>
  void Field(T& array) {
    ReadElements(array, Length<std::int32_t>().value_or(0));
  }
  template <Array T>
  void Field(std::optional<T>& array) {
    array.reset();
    if (const auto count = Length<std::int32_t>()) ReadElements(array.emplace(), *count);
  }
  template <Structure<Reader> T>
  void Field(T& structure) {
    structure.Layout(*this);
    if (flexible_) SkipTaggedFields();
  }
  template <Structure<Reader> T>
  void Field(std::optional<T>& structure) {
    std::int8_t presence = 0;
    Field(presence);
    if (presence >= 0) Field(structure.emplace());
  }

  template <typename T>
  void Unused(const T& /*value*/) {
    if constexpr (Array<T>) {
      for (auto left = Length<std::int32_t>().value_or(0); left > 0 && Good(); --left)
        Unused(typename T::value_type{});
    } else {
      T passed_over{};
      Field(passed_over);
    }
  }

  // The element that stands in for an array in the versions before it was one.
  template <Array T>
  auto& OnlyElement(T& array) {
    return array.emplace_back();
  }

  void SkipTaggedFields();

 private:
  std::string_view Take(std::size_t size) {
    if (size > rest_.size()) return Fail(State::kMalformed);
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::string_view Fail(State fault);
  std::uint32_t Varint();

  // None for a null. Every element takes a byte at least, so no true length exceeds what is left.
  template <typename Prefix>
  std::optional<std::size_t> Length() {
    std::int64_t length = 0;
    if (flexible_) {
      length = std::int64_t{Varint()} - 1;
    } else {
      Prefix prefix = 0;
      Field(prefix);
      length = prefix;
    }
    if (length < 0) return std::nullopt;
    if (static_cast<std::size_t>(length) <= rest_.size()) return length;
    Fail(State::kMalformed);
    return 0;
  }

  template <typename T>
  void ReadElements(T& array, std::size_t count) {
    const std::size_t size = count * sizeof(typename T::value_type);
    if (size > memory_left_) {
      Fail(State::kTooLarge);
      return;
    }
    memory_left_ -= size;
    array.reserve(count);
    for (; count > 0 && Good(); --count) Field(array.emplace_back());
  }

  std::string_view rest_;
  std::size_t memory_left_ = kMaxDecodedBytes;
  std::int16_t version_;
  bool flexible_;
  State state_ = State::kGood;
};

// Appends to a string. A String is cut at kMaxStringBytes.
class Writer {
 public:
  Writer(std::string& out, std::int16_t version, bool flexible)
      : out_(out), version_(version), flexible_(flexible) {}

  [[nodiscard]] std::int16_t Version() const { return version_; }

  template <Scalar T>
  void Field(T value) {
    auto raw = static_cast<std::make_unsigned_t<T>>(value);
    if (std::endian::native != std::endian::big) raw = std::byteswap(raw);
    out_.append(reinterpret_cast<const char*>(&raw), sizeof raw);
  }
  void Field(bool value);
  void Field(const Uuid& value);
  void Field(Bytes value);
  void Field(const NullableString& value);
  void Field(String value);

  template <Array T>
  void Field(const T& array) {
    Length<std::int32_t>(std::ssize(array));
    for (const auto& element : array) Field(element);
  }
  template <Array T>
  void Field(const std::optional<T>& array) {
    if (array) {
      Field(*array);
    } else {
      Length<std::int32_t>(-1);
    }
  }
  template <Structure<Writer> T>
  void Field(const T& structure) {
    structure.Layout(*this);
    if (flexible_) Varint(0);  // No tagged fields.
  }
  template <Structure<Writer> T>
  void Field(const std::optional<T>& structure) {
    Field(static_cast<std::int8_t>(structure ? 1 : -1));
    if (structure) Field(*structure);
  }

  template <typename T>
  void Unused(const T& value) {
    Field(value);
  }

  template <Array T>
  const auto& OnlyElement(const T& array) {
    return array.at(0);
  }

 private:
  void Varint(std::uint32_t value);

  template <typename Prefix>
  void Length(std::int64_t length) {
    if (flexible_) {
      Varint(static_cast<std::uint32_t>(length + 1));
    } else {
      Field(static_cast<Prefix>(length));
    }
  }

  std::string& out_;
  std::int16_t version_;
  bool flexible_;
};

}  // namespace lagwatch::kafka

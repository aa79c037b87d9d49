#include "kafka/protocol/wire.h"

namespace lagwatch::kafka {

void Reader::Field(bool& value) {
  std::uint8_t byte = 0;
  Field(byte);
  value = byte != 0;
}

void Reader::Field(Uuid& value) {
  for (std::int64_t& half : value) Field(half);
}

void Reader::Field(Bytes& value) { value.data = Take(Length<std::int32_t>().value_or(0)); }

void Reader::Field(NullableString& value) {
  const auto length = Length<std::int16_t>();
  if (length) value = *length <= kMaxStringBytes ? Take(*length) : Fail(State::kMalformed);
}

void Reader::Field(String& value) {
  NullableString nullable;
  Field(nullable);
  value = nullable.value_or("");
}

void Reader::SkipTaggedFields() {
  for (std::uint32_t left = Varint(); left > 0 && Good(); --left) {
    Varint();  // The tag.
    Take(Varint());
  }
}

std::string_view Reader::Fail(State fault) {
  if (Good()) state_ = fault;
  rest_ = {};
  return {};
}

std::uint32_t Reader::Varint() {
  std::uint32_t value = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    std::uint8_t byte = 0;
    Field(byte);
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return value;
  }
  Fail(State::kMalformed);
  return 0;
}

void Writer::Field(bool value) { out_.push_back(value ? 1 : 0); }

void Writer::Field(const Uuid& value) {
  for (const std::int64_t half : value) Field(half);
}

void Writer::Field(Bytes value) {
  Length<std::int32_t>(std::ssize(value.data));
  out_.append(value.data);
}

void Writer::Field(const NullableString& value) {
  if (value) {
    Field(*value);
  } else {
    Length<std::int16_t>(-1);
  }
}

void Writer::Field(String value) {
  // A topic's name can be too long: any consumer can write one in its assignment, and invalid UTF-8
  // grows when it is escaped.
  value = value.substr(0, kMaxStringBytes);
  Length<std::int16_t>(std::ssize(value));
  out_.append(value);
}

void Writer::Varint(std::uint32_t value) {
  for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<char>(value | 0x80U));
  out_.push_back(static_cast<char>(value));
}

}  // namespace lagwatch::kafka

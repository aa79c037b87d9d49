#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "model/units.h"

namespace lagwatch {

// An immutable table with a row for each of some partitions, in about a third of the space of a
// vector. Several such rows are kept for every commit in the cluster.
//
// A field is stored as its difference from its default value, and a column is only as many bytes
// wide as its largest difference needs. Nothing is rounded. Rows are read by value.
//
// `Row` has a field `partition`, and a function `Fields` that ties all its fields.
template <typename Row>
class PackedRows {
  static constexpr std::size_t kColumns =
      std::tuple_size_v<decltype(Row::Fields(std::declval<Row&>()))>;
  using Numbers = std::array<std::uint64_t, kColumns>;

  // Comes before the rows, in the same allocation.
  struct Header {
    std::uint32_t rows = 0;
    // Where each column begins within a row. The last is the size of a row.
    std::array<std::uint8_t, kColumns + 1> starts{};

    [[nodiscard]] std::size_t RowBytes() const { return starts.back(); }
    // Each field is read and written as eight bytes, so the last one needs room after it.
    [[nodiscard]] std::size_t AllBytes() const {
      return sizeof(Header) + (rows * RowBytes()) + sizeof(std::uint64_t);
    }
    bool operator==(const Header&) const = default;
  };

 public:
  class Iterator {
   public:
    using value_type = Row;                  // NOLINT(readability-identifier-naming)
    using difference_type = std::ptrdiff_t;  // NOLINT(readability-identifier-naming)

    Iterator() = default;
    Iterator(const PackedRows& table, std::size_t index)
        : header_(table.GetHeader()), bytes_(table.bytes_.get()), index_(index) {}

    // Inlined, so that columns which the caller does not use are never read.
    [[gnu::always_inline, gnu::flatten]] Row operator*() const {
      assert(index_ < header_.rows);
      const std::byte* row = bytes_ + sizeof(Header) + (index_ * header_.RowBytes());
      Row result{};
      ForEachField(result, [&](std::size_t column, auto& field) {
        std::uint64_t number = 0;
        std::memcpy(&number, row + header_.starts[column], sizeof(number));
        AddTo(field, number & kMasks[header_.starts[column + 1] - header_.starts[column]]);
      });
      return result;
    }
    Iterator& operator++() {
      ++index_;
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    bool operator==(const Iterator& other) const { return index_ == other.index_; }

   private:
    Header header_;
    const std::byte* bytes_ = nullptr;
    std::size_t index_ = 0;
  };
  // NOLINTBEGIN(readability-identifier-naming)
  using value_type = Row;
  using const_iterator = Iterator;
  // NOLINTEND(readability-identifier-naming)

  PackedRows() = default;
  // `rows` are by partition, without repeats.
  [[gnu::flatten]] explicit PackedRows(std::span<const Row> rows) {
    assert(std::ranges::adjacent_find(rows, std::greater_equal(), &Row::partition) == rows.end());
    if (rows.empty()) return;
    const Header header = MakeHeader(rows);
    bytes_ = std::make_unique<std::byte[]>(header.AllBytes());
    std::memcpy(bytes_.get(), &header, sizeof(header));
    std::byte* out = bytes_.get() + sizeof(header);
    for (const Row& row : rows) {
      // A number's high bytes are zeros, which the next one overwrites.
      ForEachDifference(row, [&](std::size_t column, std::uint64_t number) {
        std::memcpy(out + header.starts[column], &number, sizeof(number));
      });
      out += header.RowBytes();
    }
  }
  PackedRows(std::initializer_list<Row> rows) : PackedRows(std::span(rows)) {}

  PackedRows(const PackedRows& other) : PackedRows(other.Unpack()) {}
  PackedRows(PackedRows&&) noexcept = default;
  PackedRows& operator=(PackedRows other) noexcept {
    bytes_.swap(other.bytes_);
    return *this;
  }
  ~PackedRows() = default;

  [[nodiscard]] std::size_t size() const { return GetHeader().rows; }
  [[nodiscard]] bool empty() const { return bytes_ == nullptr; }
  [[nodiscard]] Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] Iterator end() const { return {*this, size()}; }
  Row operator[](std::size_t index) const { return *Iterator(*this, index); }

  // None if the partition has no row.
  [[nodiscard]] std::optional<Row> Find(PartitionId partition) const {
    const auto indices = std::views::iota(std::size_t{0}, size());
    const auto index = std::ranges::lower_bound(
        indices, partition, {}, [this](std::size_t at) { return (*this)[at].partition; });
    if (index == indices.end() || (*this)[*index].partition != partition) return std::nullopt;
    return (*this)[*index];
  }

  [[nodiscard]] std::vector<Row> Unpack() const {
    std::vector<Row> rows;
    rows.reserve(size());
    for (Row row : *this) rows.push_back(std::move(row));
    return rows;
  }

  // Replaces the table by one in which `change` has been applied to each row.
  void ChangeEach(std::invocable<Row&> auto change) {
    std::vector<Row> rows = Unpack();
    for (Row& row : rows) change(row);
    *this = PackedRows(rows);
  }

  // Equal rows are packed alike.
  bool operator==(const PackedRows& other) const {
    return GetHeader() == other.GetHeader() && std::ranges::equal(Bytes(), other.Bytes());
  }

  // Of the rows alone.
  [[nodiscard]] std::span<const std::byte> Bytes() const {
    if (empty()) return {};
    return {bytes_.get() + sizeof(Header), size() * GetHeader().RowBytes()};
  }

 private:
  static_assert(std::endian::native == std::endian::little);

  // By the number of bytes that they keep.
  static constexpr std::array<std::uint64_t, 9> kMasks{0,
                                                       0xff,
                                                       0xffff,
                                                       0xffffff,
                                                       0xffffffff,
                                                       0xffffffffff,
                                                       0xffffffffffff,
                                                       0xffffffffffffff,
                                                       0xffffffffffffffff};

  // The unsigned integer of the same size as `Field`.
  template <typename Field>
  using Bits =
      std::tuple_element_t<std::countr_zero(sizeof(Field)),
                           std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

  // A time's default is the first or last there is, which sets the top bit of any difference. So
  // that bit is stored at the bottom.
  template <typename Field>
  static constexpr int kRotation = sizeof(Field) == sizeof(Instant) ? 1 : 0;

  template <typename Field>
  static std::uint64_t Difference(Field field, Field base) {
    const auto difference = static_cast<Bits<Field>>(std::bit_cast<Bits<Field>>(field) -
                                                     std::bit_cast<Bits<Field>>(base));
    return std::rotl(difference, kRotation<Field>);
  }

  template <typename Field>
  static void AddTo(Field& field, std::uint64_t stored) {
    const auto difference = std::rotr(static_cast<Bits<Field>>(stored), kRotation<Field>);
    field = std::bit_cast<Field>(
        static_cast<Bits<Field>>(std::bit_cast<Bits<Field>>(field) + difference));
  }

  static void ForEachField(Row& row, auto visit) {
    [&]<std::size_t... Column>(std::index_sequence<Column...>) {
      (visit(Column, std::get<Column>(Row::Fields(row))), ...);
    }(std::make_index_sequence<kColumns>());
  }

  static void ForEachDifference(const Row& row, auto visit) {
    static constexpr Row kDefault{};
    [&]<std::size_t... Column>(std::index_sequence<Column...>) {
      (visit(Column, Difference(std::get<Column>(Row::Fields(row)),
                                std::get<Column>(Row::Fields(kDefault)))),
       ...);
    }(std::make_index_sequence<kColumns>());
  }

  static Header MakeHeader(std::span<const Row> rows) {
    Numbers used_bits{};
    for (const Row& row : rows) {
      ForEachDifference(
          row, [&](std::size_t column, std::uint64_t number) { used_bits[column] |= number; });
    }
    Header header{.rows = static_cast<std::uint32_t>(rows.size())};
    for (std::size_t column = 0; column < kColumns; ++column) {
      const int width = (std::bit_width(used_bits[column]) + 7) / 8;
      header.starts[column + 1] = static_cast<std::uint8_t>(header.starts[column] + width);
    }
    return header;
  }

  [[nodiscard]] Header GetHeader() const {
    Header header;
    if (bytes_) std::memcpy(&header, bytes_.get(), sizeof(header));
    return header;
  }

  std::unique_ptr<std::byte[]> bytes_;  // Null without rows.
};

}  // namespace lagwatch

// Aligned columns for a terminal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lagwatch::render {

enum class Colour : std::uint8_t { kPlain, kFaint, kRed, kYellow, kGreen, kBold };

// `text` between the escape codes of `colour`.
std::string Paint(std::string_view text, Colour colour);

// Collects rows, and then lays them out. For one thread.
class TextTable {
 public:
  struct Column {
    std::string_view title;
    bool numeric = false;  // Aligned to the right.
  };
  struct Cell {
    std::string text;  // May hold any bytes: none reaches the terminal as a control code.
    Colour colour = Colour::kPlain;
  };

  explicit TextTable(std::vector<Column> columns);

  // One cell for each column. A column whose cells are all empty is left out.
  void Add(std::vector<Cell> row);
  [[nodiscard]] std::string Text(bool coloured) const;

 private:
  struct Measured {
    std::string text;
    std::uint32_t width = 0;
    Colour colour = Colour::kPlain;
  };

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;  // Of the widest cell below the title.
  std::vector<Measured> cells_;      // Row by row, the titles first.
};

}  // namespace lagwatch::render

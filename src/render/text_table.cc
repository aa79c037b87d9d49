#include "render/text_table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <locale.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdlib>
#include <cwchar>
#include <utility>

#include "log/fields.h"

namespace lagwatch::render {
namespace {

// A longer cell pushes its own row to the right, and leaves the others alone.
constexpr std::size_t kWidestColumn = 60;

bool IsPlainAscii(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isprint); }

// How many columns of a terminal valid UTF-8 takes: two for 漢, none for an accent.
std::size_t Width(const std::string& text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", locale_t{});
  std::wstring wide(text.size(), L'\0');
  const locale_t before = uselocale(utf8);
  std::mbstowcs(wide.data(), text.c_str(), wide.size());
  const int width = wcswidth(wide.data(), wide.size());
  uselocale(before);
  return width > 0 ? width : text.size();
}

}  // namespace

std::string Paint(std::string_view text, Colour colour) {
  constexpr std::array kCodes{"", "2", "31", "33", "32", "1"};
  if (colour == Colour::kPlain || text.empty()) return std::string(text);
  return absl::StrCat("\x1b[", kCodes[std::to_underlying(colour)], "m", text, "\x1b[0m");
}

TextTable::TextTable(std::vector<Column> columns)
    : columns_(std::move(columns)), widths_(columns_.size()) {
  for (const Column& column : columns_) {
    cells_.push_back({std::string(column.title), static_cast<std::uint32_t>(column.title.size()),
                      Colour::kBold});
  }
}

void TextTable::Add(std::vector<Cell> row) {
  assert(row.size() == columns_.size());
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    auto& [text, colour] = row.at(column);
    std::size_t width = text.size();
    if (!IsPlainAscii(text)) {
      text = log::Printable(text);
      width = Width(text);
    }
    widths_[column] = std::max(widths_[column], std::min(width, kWidestColumn));
    cells_.push_back({std::move(text), static_cast<std::uint32_t>(width), colour});
  }
}

std::string TextTable::Text(bool coloured) const {
  std::string text;
  for (std::size_t first = 0; first < cells_.size(); first += columns_.size()) {
    std::size_t owed = 0;  // Spaces, which are written only before more text.
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (widths_[column] == 0) continue;
      const Measured& cell = cells_[first + column];
      const std::size_t width = std::max(widths_[column], columns_[column].title.size());
      const std::size_t padding = width - std::min<std::size_t>(width, cell.width);
      if (columns_[column].numeric) owed += padding;
      if (!cell.text.empty()) {
        text.append(owed, ' ');
        owed = 0;
      }
      text += coloured ? Paint(cell.text, cell.colour) : cell.text;
      owed += 2 + (columns_[column].numeric ? 0 : padding);
    }
    text += '\n';
  }
  return text;
}

}  // namespace lagwatch::render

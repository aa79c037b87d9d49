#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace lagwatch::config {

// An unanchored RE2 expression. Copies share it, and matching is safe from any thread.
class Pattern {
 public:
  // The error says what is wrong with the expression.
  static std::expected<Pattern, std::string> Compile(std::string_view expression);

  [[nodiscard]] bool Matches(std::string_view text) const;
  // The part of `text` that a group captures, by its number or name; empty if it takes no part in
  // a match. None if the expression has no such group.
  [[nodiscard]] std::optional<std::string_view> Capture(std::string_view text,
                                                        const std::string& name) const;
  [[nodiscard]] const std::string& Expression() const;
  // The one name that it is written for, as in ^orders\.v1$. None unless it has both anchors.
  [[nodiscard]] std::optional<std::string> Literal() const;
  bool operator==(const Pattern& other) const { return Expression() == other.Expression(); }

 private:
  explicit Pattern(std::shared_ptr<const re2::RE2> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const re2::RE2> compiled_;
};

// Which names to watch. By default, all.
struct Filter {
  std::optional<Pattern> include;
  std::optional<Pattern> exclude;

  [[nodiscard]] bool Allows(std::string_view name) const {
    return (!include || include->Matches(name)) && !(exclude && exclude->Matches(name));
  }
  bool operator==(const Filter&) const = default;
};

}  // namespace lagwatch::config

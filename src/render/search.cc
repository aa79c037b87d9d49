#include "render/search.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace lagwatch::render {
namespace {

// Removes the digits that `text` begins with, and gives them without leading zeros.
std::string_view TakeNumber(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

Search::Search(std::string_view typed) : words_(absl::StripAsciiWhitespace(typed)) {
  const std::string_view words = words_;
  const std::size_t slash = words.rfind('/');
  const bool has_topic = slash != std::string_view::npos;
  PartitionId partition = 0;
  if (!absl::SimpleAtoi(has_topic ? words.substr(slash + 1) : words, &partition)) return;
  if (partition < 0) return;
  partition_ = partition;
  if (has_topic) topic_ = absl::StripAsciiWhitespace(words.substr(0, slash));
}

bool Search::IsIn(std::string_view text) const {
  return words_.empty() || absl::StrContainsIgnoreCase(text, words_);
}

bool Search::IsIn(const Labels& labels) const {
  const std::string_view words = words_;
  const std::size_t sign = words.find_first_of(":=");
  return std::ranges::any_of(labels, [&](const Labels::value_type& label) {
    if (IsIn(label.second)) return true;
    if (sign == std::string_view::npos) return false;
    const std::string_view key = absl::StripAsciiWhitespace(words.substr(0, sign));
    const std::string_view value = absl::StripAsciiWhitespace(words.substr(sign + 1));
    return absl::EqualsIgnoreCase(label.first, key) &&
           absl::StrContainsIgnoreCase(label.second, value);
  });
}

bool Search::IsIn(const Member& member) const {
  return IsIn(member.client_id) || IsIn(member.instance_id) || IsIn(member.host) || IsIn(member.id);
}

bool Search::NamesPartition(std::string_view topic, PartitionId partition) const {
  return partition_ == partition && (topic_.empty() || absl::EqualsIgnoreCase(topic, topic_));
}

bool NameBefore(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (absl::ascii_isdigit(a.front()) && absl::ascii_isdigit(b.front())) {
      const std::string_view x = TakeNumber(a);
      const std::string_view y = TakeNumber(b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
      continue;
    }
    const auto x = static_cast<unsigned char>(absl::ascii_tolower(a.front()));
    const auto y = static_cast<unsigned char>(absl::ascii_tolower(b.front()));
    if (x != y) return x < y;
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return a.size() < b.size();
}

}  // namespace lagwatch::render

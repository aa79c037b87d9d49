#include "render/series_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lagwatch::render {
namespace {

constexpr std::size_t kBufferSize = std::size_t{128} * 1024;
constexpr std::size_t kLongestNumber = 32;
constexpr std::size_t kLongestTail = 3 * kLongestNumber;  // A partition label and a value.
constexpr std::size_t kLabelPunctuation = 4;              // A comma, an equals sign and two quotes.

char* Put(char* at, std::string_view text) { return std::ranges::copy(text, at).out; }

char* PutEscaped(char* at, std::string_view text) {
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '\n') [[unlikely]] {
      *at++ = '\\';
      *at++ = c == '\n' ? 'n' : c;
    } else {
      *at++ = c;
    }
  }
  return at;
}

}  // namespace

void SeriesWriter::BeginFamily(std::string_view name, const Labels& constant_labels) {
  prefix_ = name;
  name_size_ = name.size();
  prefix_size_ = name.size();
  for (const auto& [key, value] : constant_labels) AppendLabel(key, value);
}

Deflated SeriesWriter::EndFamily() {
  deflater_.Append({buffer_.data(), used_}, family_);
  used_ = 0;
  family_.ShrinkToFit();
  return std::exchange(family_, {});
}

void SeriesWriter::AppendLabel(std::string_view key, std::string_view value) {
  const std::size_t longest = prefix_size_ + key.size() + (2 * value.size()) + kLabelPunctuation;
  if (prefix_.size() < longest) prefix_.resize(longest);
  char* at = &prefix_[prefix_size_];
  *at++ = prefix_size_ == name_size_ ? '{' : ',';
  at = Put(at, key);
  at = Put(at, "=\"");
  at = PutEscaped(at, value);
  *at++ = '"';
  prefix_size_ = at - prefix_.data();
}

SeriesWriter::LabelScope SeriesWriter::Label(const Labels* labels) {
  const std::size_t count = labels_.size();
  if (labels != nullptr) {
    for (const auto& [key, value] : *labels) labels_.push_back({.key = key, .value = value});
  }
  return {*this, count};
}

char* SeriesWriter::Reserve() {
  for (; spelled_ < labels_.size(); ++spelled_) {
    OpenLabel& label = labels_[spelled_];
    label.start = prefix_size_;
    AppendLabel(label.key, label.value);
  }
  const std::size_t needed = prefix_size_ + kLongestTail;
  if (used_ + needed > buffer_.size()) {
    deflater_.Append({buffer_.data(), used_}, family_);
    used_ = 0;
    buffer_.resize(std::max({buffer_.size(), kBufferSize, needed}));
  }
  return Put(&buffer_[used_], {prefix_.data(), prefix_size_});
}

char* SeriesWriter::Start() {
  char* at = Reserve();
  if (prefix_size_ != name_size_) *at++ = '}';
  return Put(at, " ");
}

char* SeriesWriter::Start(PartitionId partition) {
  char* at = Reserve();
  *at++ = prefix_size_ == name_size_ ? '{' : ',';
  at = Put(at, "partition=\"");
  return Put(std::to_chars(at, at + kLongestNumber, partition).ptr, "\"} ");
}

void SeriesWriter::FinishInteger(char* at, std::int64_t value) {
  used_ = Put(std::to_chars(at, at + kLongestNumber, value).ptr, "\n") - buffer_.data();
}

// Every real number here is in seconds, and none is known to better than a millisecond.
void SeriesWriter::FinishReal(char* at, double value) {
  at = std::isinf(value)
           ? Put(at, "+Inf")
           : std::to_chars(at, at + kLongestNumber, std::round(value * 1000) / 1000).ptr;
  used_ = Put(at, "\n") - buffer_.data();
}

}  // namespace lagwatch::render

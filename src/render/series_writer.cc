#include "render/series_writer.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lagwatch::render {
namespace {

constexpr std::size_t kBufferSize = std::size_t{128} * 1024;
constexpr std::size_t kLongestNumber = 32;
constexpr std::size_t kLongestTail = 3 * kLongestNumber;  // A partition label and a value.

char* Put(char* at, std::string_view text) { return std::ranges::copy(text, at).out; }

}  // namespace

void SeriesWriter::BeginFamily(std::string_view name, const Labels& constant_labels) {
  prefix_ = name;
  name_size_ = name.size();
  for (const auto& [key, value] : constant_labels) AppendLabel(key, value);
}

Deflated SeriesWriter::EndFamily() {
  deflater_.Append({buffer_.data(), std::exchange(used_, 0)}, family_);
  family_.blocks.shrink_to_fit();
  return std::exchange(family_, {});
}

void SeriesWriter::AppendLabel(std::string_view key, std::string_view value) {
  prefix_ += prefix_.size() == name_size_ ? '{' : ',';
  prefix_ += key;
  prefix_ += "=\"";
  if (std::ranges::none_of(value, [](char c) { return c == '\\' || c == '"' || c == '\n'; })) {
    prefix_ += value;
  } else {
    prefix_ += absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}});
  }
  prefix_ += '"';
}

SeriesWriter::LabelScope SeriesWriter::Label(std::string_view key, std::string_view value) {
  const std::size_t size = prefix_.size();
  AppendLabel(key, value);
  return {prefix_, size};
}

SeriesWriter::LabelScope SeriesWriter::Label(const Labels* labels) {
  const std::size_t size = prefix_.size();
  if (labels != nullptr) {
    for (const auto& [key, value] : *labels) AppendLabel(key, value);
  }
  return {prefix_, size};
}

char* SeriesWriter::Reserve() {
  const std::size_t needed = prefix_.size() + kLongestTail;
  if (used_ + needed > buffer_.size()) {
    deflater_.Append({buffer_.data(), std::exchange(used_, 0)}, family_);
    buffer_.resize(std::max({buffer_.size(), kBufferSize, needed}));
  }
  return Put(&buffer_[used_], prefix_);
}

char* SeriesWriter::Start() { return Put(Reserve(), prefix_.size() == name_size_ ? " " : "} "); }

char* SeriesWriter::Start(PartitionId partition) {
  char* at = Reserve();
  *at++ = prefix_.size() == name_size_ ? '{' : ',';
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

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"
#include "render/deflate.h"

namespace lagwatch::render {

// Writes series in Prometheus's text format straight into the compressor, so the plain text is
// never held whole. A value that is unknown writes nothing. For one thread.
class SeriesWriter {
 public:
  // Keeps a label on every series written while it lives.
  class LabelScope {
   public:
    LabelScope(const LabelScope&) = delete;
    LabelScope& operator=(const LabelScope&) = delete;
    ~LabelScope() { writer_.KeepLabels(count_); }

   private:
    friend SeriesWriter;
    LabelScope(SeriesWriter& writer, std::size_t count) : writer_(writer), count_(count) {}

    SeriesWriter& writer_;
    std::size_t count_;  // Of the labels outside this scope.
  };

  void BeginFamily(std::string_view name, const Labels& constant_labels);
  Deflated EndFamily();

  // The texts are not copied, and must outlive the scope.
  [[nodiscard]] LabelScope Label(std::string_view key, std::string_view value) {
    labels_.push_back({.key = key, .value = value});
    return {*this, labels_.size() - 1};
  }
  template <std::same_as<std::string> Temporary>
  LabelScope Label(std::string_view key, Temporary&& value) = delete;
  [[nodiscard]] LabelScope Label(const Labels* labels);
  // Adds none if `value` is empty.
  [[nodiscard]] LabelScope LabelIfAny(std::string_view key, std::string_view value) {
    if (value.empty()) return {*this, labels_.size()};
    return Label(key, value);
  }
  template <std::same_as<std::string> Temporary>
  LabelScope LabelIfAny(std::string_view key, Temporary&& value) = delete;

  template <typename T>
  void Write(T value) {
    if (Known(value)) Finish(Start(), value);
  }

  // The same with a `partition` label; nearly all series are of this kind.
  template <typename T>
  void Write(PartitionId partition, T value) {
    if (Known(value)) Finish(Start(partition), value);
  }

 private:
  struct OpenLabel {
    std::string_view key;
    std::string_view value;
    std::size_t start = 0;  // In the prefix, once it is spelled out.
  };

  void KeepLabels(std::size_t count) {
    if (count < spelled_) {
      prefix_size_ = labels_[count].start;
      spelled_ = count;
    }
    labels_.resize(count);
  }

  template <typename T>
  static bool Known(const Maybe<T>& value) {
    return bool(value);
  }
  static bool Known(const auto& /*value*/) { return true; }

  char* Reserve();
  // Each writes a line up to its value, and returns where that goes.
  char* Start();
  char* Start(PartitionId partition);

  template <typename T>
  void Finish(char* at, T value) {
    if constexpr (requires { *value; }) {
      Finish(at, *value);
    } else if constexpr (std::is_floating_point_v<T>) {
      FinishReal(at, value);
    } else {
      FinishInteger(at, static_cast<std::int64_t>(value));
    }
  }
  void FinishInteger(char* at, std::int64_t value);
  void FinishReal(char* at, double value);
  void AppendLabel(std::string_view key, std::string_view value);

  // Most groups have no series in most families, so a label is spelled out only when one needs it.
  std::vector<OpenLabel> labels_;
  std::size_t spelled_ = 0;
  std::string prefix_;  // The name and spelled labels, without the closing brace, and spare room.
  std::size_t prefix_size_ = 0;
  std::size_t name_size_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
  Deflater deflater_;
  Deflated family_;
};

}  // namespace lagwatch::render

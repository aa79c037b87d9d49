#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/report.h"
#include "render/deflate.h"

namespace lagwatch::render {

// Writes series in Prometheus's text format straight into the compressor, so the plain text is
// never held whole. A value that is unknown writes nothing.
class SeriesWriter {
 public:
  // Keeps a label on every series written while it lives.
  class LabelScope {
   public:
    LabelScope(const LabelScope&) = delete;
    LabelScope& operator=(const LabelScope&) = delete;
    ~LabelScope() { prefix_.resize(size_); }

   private:
    friend SeriesWriter;
    LabelScope(std::string& prefix, std::size_t size) : prefix_(prefix), size_(size) {}

    std::string& prefix_;
    std::size_t size_;
  };

  void BeginFamily(std::string_view name, const Labels& constant_labels);
  Deflated EndFamily();

  [[nodiscard]] LabelScope Label(std::string_view key, std::string_view value);
  [[nodiscard]] LabelScope Label(const Labels* labels);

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

  std::string prefix_;  // The name and labels so far, without the closing brace.
  std::size_t name_size_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
  Deflater deflater_;
  Deflated family_;
};

}  // namespace lagwatch::render

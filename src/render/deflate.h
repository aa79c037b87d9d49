#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct isal_zstream;  // NOLINT(readability-identifier-naming)

namespace lagwatch::render {

// Compressed text that refers to nothing before it and ends on a byte, so that any run of such
// pieces is a valid part of a deflate stream.
struct Deflated {
  // In parts, since one string would need three times its size to grow and then shrink.
  std::vector<std::string> blocks;
  std::size_t plain_size = 0;
  std::uint32_t crc = 0;

  // Call when it is complete.
  void ShrinkToFit();
};

// Compresses text with ISA-L, and reuses its buffers from call to call. It throws std::logic_error
// if ISA-L fails, which no input should cause. For one thread.
class Deflater {
 public:
  Deflater();
  ~Deflater();

  void Append(std::string_view text, Deflated& out);

 private:
  std::unique_ptr<isal_zstream> stream_;
  std::unique_ptr<std::uint8_t[]> workspace_;
  std::string output_;
};

Deflated Deflate(std::string_view text);

}  // namespace lagwatch::render

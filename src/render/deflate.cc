#include "render/deflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <stdexcept>

namespace lagwatch::render {
namespace {

constexpr std::size_t kPartBytes = 128'000;

}  // namespace

void Deflated::ShrinkToFit() {
  if (!blocks.empty()) blocks.back().shrink_to_fit();
}

Deflater::Deflater()
    : stream_(std::make_unique_for_overwrite<isal_zstream>()),
      workspace_(std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL1_SMALL)) {}

Deflater::~Deflater() = default;

void Deflater::Append(std::string_view text, Deflated& out) {
  if (text.empty()) return;
  // Text that does not compress is stored, at five bytes for each 64 kB.
  if (const std::size_t bound = text.size() + (text.size() / 1000) + 64; output_.size() < bound)
    output_.resize(bound);
  auto* input = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  isal_deflate_stateless_init(stream_.get());
  stream_->level = 1;
  stream_->level_buf = workspace_.get();
  stream_->level_buf_size = ISAL_DEF_LVL1_SMALL;
  stream_->flush = FULL_FLUSH;
  stream_->next_in = input;
  stream_->avail_in = static_cast<std::uint32_t>(text.size());
  stream_->next_out = reinterpret_cast<std::uint8_t*>(output_.data());
  stream_->avail_out = static_cast<std::uint32_t>(output_.size());
  if (isal_deflate_stateless(stream_.get()) != COMP_OK)
    throw std::logic_error("compression failed");
  if (out.blocks.empty() || out.blocks.back().size() + stream_->total_out > kPartBytes)
    out.blocks.emplace_back().reserve(kPartBytes);
  out.blocks.back().append(output_, 0, stream_->total_out);
  out.plain_size += text.size();
  out.crc = crc32_gzip_refl(out.crc, input, text.size());
}

Deflated Deflate(std::string_view text) {
  Deflated out;
  Deflater().Append(text, out);
  out.ShrinkToFit();
  return out;
}

}  // namespace lagwatch::render

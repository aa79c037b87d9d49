#include "render/scrape.h"

#include <absl/strings/str_cat.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>

#include "render/exposition.h"
#include "render/metric_table.h"

namespace lagwatch::render {
namespace {

using namespace std::string_view_literals;

constexpr auto kGzipHeader = "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv;
constexpr auto kEmptyFinalBlock = "\x03\0"sv;

const std::vector<Deflated>& FamilyHeaders() {
  static const auto headers = [] {
    std::vector<Deflated> all;
    for (const Metric& metric : KafkaMetrics()) {
      all.push_back(Deflate(absl::StrCat("# HELP ", metric.name, " ", metric.help, "\n# TYPE ",
                                         metric.name, " ", metric.Type(), "\n")));
    }
    return all;
  }();
  return headers;
}

void AppendLittleEndian(std::string& bytes, std::uint32_t value) {
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
}

}  // namespace

Scrape::Scrape(std::vector<std::shared_ptr<const Exposition>> clusters,
               std::string_view own_metrics, const FamilyNames& only) {
  uLong crc = 0;
  const auto add = [&](const Deflated& piece) {
    for (const std::string& part : piece.blocks) {
      blocks_.emplace_back(part);
      gzip_size_ += part.size();
    }
    plain_size_ += piece.plain_size;
    crc = crc32_combine(crc, piece.crc, static_cast<z_off_t>(piece.plain_size));
  };
  for (std::size_t family = 0; family < FamilyHeaders().size(); ++family) {
    if (!only.empty() && !only.contains(KafkaMetrics()[family].name)) continue;
    bool headed = false;
    for (const auto& cluster : clusters) {
      const Deflated& series = cluster->Families()[family];
      if (series.plain_size == 0) continue;
      if (!headed) add(FamilyHeaders()[family]);
      headed = true;
      add(series);
    }
  }
  auto own = std::make_shared<const Deflated>(Deflate(own_metrics));
  add(*own);
  owners_.assign(std::make_move_iterator(clusters.begin()),
                 std::make_move_iterator(clusters.end()));
  owners_.push_back(std::move(own));

  trailer_ = kEmptyFinalBlock;
  AppendLittleEndian(trailer_, static_cast<std::uint32_t>(crc));
  AppendLittleEndian(trailer_, static_cast<std::uint32_t>(plain_size_));
  gzip_size_ += kGzipHeader.size() + trailer_.size();
}

bool Scrape::WriteGzip(const Sink& write) const {
  return write(kGzipHeader) && std::ranges::all_of(blocks_, std::cref(write)) && write(trailer_);
}

bool Scrape::WritePlain(const Sink& write) const {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  std::string text(std::size_t{64} * 1024, '\0');
  const auto inflate = [&](std::string_view block) {
    state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(block.data()));
    state->avail_in = static_cast<std::uint32_t>(block.size());
    do {
      state->next_out = reinterpret_cast<std::uint8_t*>(text.data());
      state->avail_out = static_cast<std::uint32_t>(text.size());
      if (isal_inflate(state.get()) < ISAL_DECOMP_OK) return false;
      const std::size_t size = text.size() - state->avail_out;
      if (size > 0 && !write({text.data(), size})) return false;
    } while (state->avail_out == 0 || state->avail_in > 0);
    return true;
  };
  return std::ranges::all_of(blocks_, inflate) && inflate(kEmptyFinalBlock);
}

}  // namespace lagwatch::render

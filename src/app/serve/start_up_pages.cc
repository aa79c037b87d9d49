#include "app/serve/start_up_pages.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace lagwatch::app {
namespace {

int ReleasePagesOf(dl_phdr_info* object, std::size_t /*size*/, void* /*context*/) {
  const std::uintptr_t page = getpagesize();
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
    // Only whole pages, since a writable segment may share the first or the last.
    const std::uintptr_t address = object->dlpi_addr + segment.p_vaddr;
    const std::uintptr_t begin = (address + page - 1) / page * page;
    const std::uintptr_t end = (address + segment.p_memsz) / page * page;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_DONTNEED);
  }
  return 0;
}

}  // namespace

void ReleaseStartUpPages() { dl_iterate_phdr(ReleasePagesOf, nullptr); }

}  // namespace lagwatch::app

#include <cstddef>

#include "app/commands.h"

// jemalloc's settings. With one arena, small caches for each thread and free blocks of any size
// being split, what one step of a poll frees is there for the next.
// NOLINTNEXTLINE(readability-identifier-naming)
const char* malloc_conf =
    "narenas:1,dirty_decay_ms:1000,lg_extent_max_active_fit:16,"
    "tcache_max:1024,tcache_nslots_small_min:8,tcache_nslots_small_max:16";

int main(int argc, char** argv) {
  return lagwatch::app::Run({argv, static_cast<std::size_t>(argc)});
}

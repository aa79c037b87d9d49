#include <cstddef>

#include "app/commands.h"

// jemalloc's settings. With one arena, what one step of a poll frees is there for the next.
// NOLINTNEXTLINE(readability-identifier-naming)
const char* malloc_conf = "narenas:1,dirty_decay_ms:100,cache_oblivious:false,tcache_max:1024";

int main(int argc, char** argv) {
  return lagwatch::app::Run({argv, static_cast<std::size_t>(argc)});
}

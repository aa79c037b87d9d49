find_package(nlohmann_json REQUIRED)

lagwatch_layer(outside
  PUBLIC lagwatch_model lagwatch_config
  PRIVATE lagwatch_log absl::strings nlohmann_json::nlohmann_json Threads::Threads)

set(LAGWATCH_ZOOKEEPER AUTO CACHE STRING
    "Read offsets from ZooKeeper: ON, OFF, or AUTO if Apache's C client is found")
set(have_zookeeper 0)
if(LAGWATCH_ZOOKEEPER)
  # `make` unpacks Debian's package here. The static library leaves nothing more to install.
  set(unpacked ${PROJECT_SOURCE_DIR}/.cache/zookeeper/usr)
  find_path(ZOOKEEPER_INCLUDE_DIR zookeeper.h HINTS ${unpacked}/include PATH_SUFFIXES zookeeper)
  find_library(ZOOKEEPER_LIBRARY NAMES libzookeeper_mt.a zookeeper_mt
               HINTS ${unpacked}/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
  # One that was built for a newer C library than the toolchain's is found, and does not link.
  if(ZOOKEEPER_INCLUDE_DIR AND ZOOKEEPER_LIBRARY)
    try_compile(zookeeper_links SOURCE_FROM_CONTENT link.cc
      "#include <zookeeper.h>\nint main() { return zoo_set_servers_resolution_delay(nullptr, 0); }"
      CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${ZOOKEEPER_INCLUDE_DIR}
      LINK_LIBRARIES ${ZOOKEEPER_LIBRARY} Threads::Threads NO_CACHE)
  endif()
  set(missing "ZooKeeper's C client (libzookeeper-mt-dev 3.7 or later) is missing or does not link")
  if(zookeeper_links)
    set(have_zookeeper 1)
    target_include_directories(lagwatch_outside SYSTEM PRIVATE ${ZOOKEEPER_INCLUDE_DIR})
    target_link_libraries(lagwatch_outside PRIVATE ${ZOOKEEPER_LIBRARY})
  elseif(LAGWATCH_ZOOKEEPER STREQUAL "AUTO")
    message(STATUS "${missing}: building without ZooKeeper")
  else()
    message(FATAL_ERROR "${missing}")
  endif()
endif()
target_compile_definitions(lagwatch_outside PRIVATE LAGWATCH_HAVE_ZOOKEEPER=${have_zookeeper})

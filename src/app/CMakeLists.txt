find_package(prometheus-cpp REQUIRED)

lagwatch_layer(app
  PUBLIC lagwatch_config lagwatch_http lagwatch_kafka lagwatch_lag lagwatch_render
  PRIVATE lagwatch_outside lagwatch_poll prometheus-cpp::core absl::strings
          Threads::Threads)

add_executable(lagwatch main.cc)
target_link_libraries(lagwatch PRIVATE lagwatch_app)
# Each library that is loaded costs memory, used or not.
target_link_options(lagwatch PRIVATE LINKER:--as-needed LINKER:--gc-sections)

# librdkafka allocates on one thread and frees on another, which fragments glibc's heaps. The
# sanitizers bring their own allocator.
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(lagwatch PRIVATE
    -Wl,--push-state,--no-as-needed PkgConfig::jemalloc -Wl,--pop-state)
endif()

target_compile_definitions(lagwatch_app PRIVATE LAGWATCH_VERSION="${PROJECT_VERSION}")

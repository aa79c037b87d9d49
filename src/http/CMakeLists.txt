find_package(httplib REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(re2 REQUIRED)
pkg_check_modules(xcrypt REQUIRED IMPORTED_TARGET libxcrypt)

lagwatch_layer(http
  PUBLIC lagwatch_config
  PRIVATE httplib::httplib OpenSSL::SSL PkgConfig::xcrypt re2::re2 absl::cleanup absl::strings
          Threads::Threads)
# cpp-httplib calls getaddrinfo_a, which has a library of its own before glibc 2.34.
target_link_libraries(lagwatch_http PRIVATE anl)

# The page's files become string literals. This is done on configuring, so that the linter sees them.
file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(literals "")
foreach(path IN LISTS page_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} content)
  string(APPEND literals "{\"${name}\", R\"page(${content})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/page_files.inc CONTENT "@literals@" @ONLY)
target_include_directories(lagwatch_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

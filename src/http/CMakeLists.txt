find_package(httplib REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(re2 REQUIRED)
pkg_check_modules(xcrypt REQUIRED IMPORTED_TARGET libxcrypt)

lagwatch_layer(http
  PUBLIC lagwatch_config
  PRIVATE httplib::httplib OpenSSL::SSL PkgConfig::xcrypt re2::re2 absl::cleanup absl::strings
          Threads::Threads)

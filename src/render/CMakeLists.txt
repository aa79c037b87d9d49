find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

lagwatch_layer(render
  PUBLIC lagwatch_model lagwatch_config lagwatch_history
  PRIVATE PkgConfig::isal ZLIB::ZLIB absl::strings absl::str_format nlohmann_json::nlohmann_json)

find_package(ZLIB REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

lagwatch_layer(render PUBLIC lagwatch_model lagwatch_config PRIVATE PkgConfig::isal ZLIB::ZLIB absl::strings)

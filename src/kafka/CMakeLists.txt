find_package(re2 REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.14)

lagwatch_layer(kafka
  PUBLIC lagwatch_model lagwatch_config
  PRIVATE lagwatch_log PkgConfig::rdkafka re2::re2 absl::strings absl::flat_hash_map Threads::Threads)

find_package(CLI11 REQUIRED)
find_package(re2 REQUIRED)
find_package(toml11 REQUIRED)

lagwatch_layer(config
  PUBLIC lagwatch_model lagwatch_log
  PRIVATE CLI11::CLI11 toml11::toml11 re2::re2 absl::strings absl::time)

# This code runs once, so only its size matters.
target_compile_options(lagwatch_config PRIVATE $<$<CONFIG:Release>:-Os>)

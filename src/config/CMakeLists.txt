find_package(CLI11 REQUIRED)
find_package(re2 REQUIRED)
find_package(toml11 REQUIRED)

lagwatch_layer(config
  PUBLIC lagwatch_model lagwatch_log
  PRIVATE CLI11::CLI11 toml11::toml11 re2::re2 absl::strings absl::time)

# These two parsers run once, and take far longer to optimise than they ever will to run.
set_source_files_properties(command_line.cc toml_file.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O0>)

find_package(prometheus-cpp REQUIRED)

lagwatch_layer(app
  PUBLIC lagwatch_config lagwatch_http lagwatch_render
  PRIVATE lagwatch_kafka lagwatch_poll lagwatch_lag prometheus-cpp::core absl::strings
          Threads::Threads)

add_executable(lagwatch main.cc)
target_link_libraries(lagwatch PRIVATE lagwatch_app)

set_source_files_properties(commands.cc own_metrics.cc serve.cc PROPERTIES
  COMPILE_DEFINITIONS LAGWATCH_VERSION="${PROJECT_VERSION}")

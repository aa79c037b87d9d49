find_package(nlohmann_json REQUIRED)
find_package(re2 REQUIRED)

lagwatch_layer(log
  PUBLIC lagwatch_model
  PRIVATE absl::strings absl::time nlohmann_json::nlohmann_json re2::re2 Threads::Threads)

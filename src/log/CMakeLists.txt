find_package(nlohmann_json REQUIRED)
find_package(re2 REQUIRED)
find_package(spdlog REQUIRED)

lagwatch_layer(log
  PUBLIC lagwatch_model
  PRIVATE absl::strings nlohmann_json::nlohmann_json re2::re2 spdlog::spdlog Threads::Threads)

find_package(aws-c-auth REQUIRED)
find_package(CURL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(re2 REQUIRED)
pkg_check_modules(kerberos REQUIRED IMPORTED_TARGET mit-krb5 mit-krb5-gssapi)
pkg_check_modules(sasl REQUIRED IMPORTED_TARGET libsasl2)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.14)

lagwatch_layer(kafka
  PUBLIC lagwatch_model lagwatch_config absl::inlined_vector
  PRIVATE lagwatch_log PkgConfig::rdkafka re2::re2 absl::strings absl::hash absl::time Threads::Threads
          AWS::aws-c-auth CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::SSL
          PkgConfig::kerberos PkgConfig::sasl simdutf::simdutf ${CMAKE_DL_LIBS})
target_include_directories(lagwatch_kafka SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
# conda-forge's jemalloc replaces free but not aligned_alloc, so the pair would crash.
target_compile_definitions(lagwatch_kafka PRIVATE
  ASIO_DISABLE_STD_ALIGNED_ALLOC LAGWATCH_VERSION="${PROJECT_VERSION}")

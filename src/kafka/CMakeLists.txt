find_package(aws-c-auth REQUIRED)
find_package(CURL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(re2 REQUIRED)
pkg_check_modules(kerberos REQUIRED IMPORTED_TARGET mit-krb5 mit-krb5-gssapi)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.14)

lagwatch_layer(kafka
  PUBLIC lagwatch_model lagwatch_config
  PRIVATE lagwatch_log PkgConfig::rdkafka re2::re2 absl::strings absl::hash Threads::Threads
          AWS::aws-c-auth CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto
          PkgConfig::kerberos simdutf::simdutf ${CMAKE_DL_LIBS})

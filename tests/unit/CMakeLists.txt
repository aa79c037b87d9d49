find_package(GTest REQUIRED)

# Test bodies are slow to optimise and quick to run. Under the sanitizers -Og is quicker at both.
add_compile_options($<$<CONFIG:Release>:-O0>)

# One program per layer, from the folder of its name.
foreach(layer model log config kafka outside poll diagnosis lag history render http app)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cc)
  if(sources)
    add_executable(${layer}_test ${sources})
    compile_by_folder(${layer}_test)
    target_link_libraries(${layer}_test PRIVATE lagwatch_${layer} GTest::gmock_main)
    target_compile_definitions(${layer}_test PRIVATE LAGWATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test(NAME ${layer} COMMAND ${layer}_test)
  endif()
endforeach()

# Diagnoses are tested on the reports of a real calculator.
target_sources(diagnosis_test PRIVATE lag/simulation.cc)
compile_by_folder(diagnosis_test)
target_include_directories(diagnosis_test PRIVATE lag)
target_link_libraries(diagnosis_test PRIVATE lagwatch_lag)

# The simulated cluster is watched as the service would, with a calculator.
target_link_libraries(poll_test PRIVATE lagwatch_lag lagwatch_log absl::strings)
# Half of a fault history's time under ASan goes to the frames that it keeps to catch a use after
# return, unless they fit the processor's cache. Run by hand, it also tells in full who allocated.
set_tests_properties(poll PROPERTIES
  ENVIRONMENT ASAN_OPTIONS=max_uar_stack_size_log=16:malloc_context_size=2)

# Independent references for the writer and its gzip stream.
find_package(prometheus-cpp REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(render_test PRIVATE prometheus-cpp::core ZLIB::ZLIB)

# The test of properties goes through librdkafka's own list of them.
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
target_link_libraries(kafka_test PRIVATE PkgConfig::rdkafka)

# For tests/integration/test_codec.py.
find_package(nlohmann_json REQUIRED)
add_executable(codec_probe EXCLUDE_FROM_ALL kafka/codec/codec_probe.cc)
target_link_libraries(codec_probe PRIVATE lagwatch_kafka nlohmann_json::nlohmann_json absl::strings)

add_executable(mutation_test kafka/codec/mutation_test.cc ../fuzz/codec_fuzz.cc)
target_link_libraries(mutation_test PRIVATE lagwatch_poll simdutf::simdutf GTest::gtest_main)
add_test(NAME mutation COMMAND mutation_test)

# Only `make fuzz` links and runs these. Here they are kept compiling, and shown to clang-tidy.
add_library(offsets_record_fuzz OBJECT ../fuzz/offsets_record_fuzz.cc)
target_link_libraries(offsets_record_fuzz PRIVATE lagwatch_kafka simdutf::simdutf)
add_library(jks_fuzz OBJECT ../fuzz/jks_fuzz.cc)
target_link_libraries(jks_fuzz PRIVATE lagwatch_kafka simdutf::simdutf)

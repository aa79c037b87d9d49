cmake_minimum_required(VERSION 3.28)
project(lagwatch VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
# Assertions would otherwise put the path of the checkout into the program.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# So that the linker can leave out what is never called.
add_compile_options($<$<CONFIG:Release>:-ffunction-sections>)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(simdutf REQUIRED)

# Each folder's files are compiled as one, which takes half the time and lets them inline each other.
# So no two files in a folder may use the same private name, which `make lint` checks.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the current folder a library. Others see its headers only through a link of its own name,
# so an include that runs against the declared dependencies does not compile.
function(lagwatch_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  set(include_root ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  add_library(lagwatch_${name} STATIC ${sources})
  compile_by_folder(lagwatch_${name})
  target_include_directories(lagwatch_${name} PUBLIC ${include_root})
  target_link_libraries(lagwatch_${name} ${ARGN})
endfunction()

foreach(layer model log config kafka outside poll diagnosis lag history render http app)
  add_subdirectory(src/${layer})
endforeach()

option(BUILD_TESTING "Build the unit tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/days)
endif()

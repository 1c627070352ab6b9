cmake_minimum_required(VERSION 3.22)
project(shadergen VERSION 0.1.0 LANGUAGES C CXX)

option(SHADERGEN_BUILD_TESTS "Build the tests, benchmarks and demo" ${PROJECT_IS_TOP_LEVEL})
option(SHADERGEN_WERROR "Treat compiler warnings as errors" OFF)
option(SHADERGEN_FUZZ "Build the fuzzers with Clang's libFuzzer, ASan and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# -O3 lengthens our build and gains nothing: the time goes to the shader toolchain's libraries.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(SHADERGEN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  set(SHADERGEN_MIMALLOC OFF)
endif()

include(cmake/targets.cmake)

add_subdirectory(runtime)
include(cmake/toolchain.cmake)
add_subdirectory(tool)
add_subdirectory(runtime/ops)

if(SHADERGEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/demo)
endif()

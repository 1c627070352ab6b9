cmake_minimum_required(VERSION 3.22)
project(shadergen VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Builds GPU compute shader templates into SPIR-V and a typed C++ header")

include(CMakeDependentOption)
string(COMPARE EQUAL "${CMAKE_CROSSCOMPILING}" FALSE native)
option(SHADERGEN_BUILD_TOOL "Build the generator, which needs the shader toolchain" ${native})
option(SHADERGEN_BUILD_OPS "Build shadergen::ops, which needs a generator" ${SHADERGEN_BUILD_TOOL})
cmake_dependent_option(SHADERGEN_BUILD_TESTS "Build the tests, benchmarks and demo"
                       ${PROJECT_IS_TOP_LEVEL} "SHADERGEN_BUILD_TOOL;SHADERGEN_BUILD_OPS" OFF)
option(SHADERGEN_WERROR "Treat compiler warnings as errors" OFF)
option(SHADERGEN_SANITIZE "Build with ASan and UBSan" OFF)
option(SHADERGEN_FUZZ "Build the fuzzers with Clang's libFuzzer, ASan and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  # With an expression, multi-config generators add no folder of their own.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
else()
  # Another project builds only what it uses, and in half the time.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# -O3 lengthens our build and gains nothing: the time goes to the shader toolchain's libraries.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(SHADERGEN_SANITIZE OR SHADERGEN_FUZZ)
  # The check of virtual calls needs RTTI, which the shader toolchain is built without.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  set(SHADERGEN_MIMALLOC OFF)
endif()
if(SHADERGEN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(SHADERGEN_FUZZ)
endif()

include(cmake/targets.cmake)
include(cmake/vulkan_headers.cmake)
include(tool/cmake/shadergen_add_kernels.cmake)
include(tool/cmake/shadergen_add_kernel_tests.cmake)

add_subdirectory(runtime)
if(NOT TARGET shadergen_runtime AND (SHADERGEN_BUILD_TOOL OR PROJECT_IS_TOP_LEVEL))
  message(FATAL_ERROR "Vulkan's headers were not found: install libvulkan-dev or the Vulkan SDK, "
                      "or set SHADERGEN_VULKAN_INCLUDE_DIR")
endif()

if(SHADERGEN_BUILD_TOOL)
  include(cmake/toolchain.cmake)
  add_subdirectory(tool)
else()
  include(cmake/host_generator.cmake)
  shadergen_find_generator(${PROJECT_VERSION})
  if(CMAKE_CROSSCOMPILING AND NOT TARGET shadergen::shadergen)
    shadergen_build_generator(${PROJECT_SOURCE_DIR})
  endif()
endif()

if(SHADERGEN_BUILD_OPS)
  add_subdirectory(runtime/ops)
endif()

if(SHADERGEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/demo)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

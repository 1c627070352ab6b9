find_package(GTest REQUIRED)

add_library(shadergen_test_support STATIC support/scratch.cpp)
target_include_directories(shadergen_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shadergen_test_support PUBLIC shadergen_platform GTest::gmock GTest::gtest_main)
shadergen_enable_warnings(shadergen_test_support)
# Unoptimised tests compile in a third of the time.
target_compile_options(shadergen_test_support PUBLIC -O0)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(shadergen_test_support PRIVATE
    <filesystem> <random> <span> <fmt/format.h> <gmock/gmock.h>)
endif()

# The fixture for tests that need a Vulkan device.
add_library(shadergen_test_device STATIC support/device.cpp)
target_link_libraries(shadergen_test_device PUBLIC shadergen::runtime shadergen_test_support)
shadergen_enable_warnings(shadergen_test_device)
shadergen_reuse_headers(shadergen_test_device shadergen_test_support)

# shadergen_test(<name> SOURCES ... USES ...) declares the program and the test <name>_test.
function(shadergen_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} shadergen_test_support)
  shadergen_enable_warnings(${name}_test)
  shadergen_reuse_headers(${name}_test shadergen_test_support)
  add_test(NAME ${name}_test COMMAND ${name}_test --gtest_brief=1)
endfunction()

find_package(Python3 3.10 REQUIRED)

# shadergen_program_test(<module>) declares a test in Python, which runs whole programs.
function(shadergen_program_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
               SHADERGEN_BUILD_DIR=${PROJECT_BINARY_DIR} "SHADERGEN_PREFIX_PATH=${CMAKE_PREFIX_PATH}")
endfunction()

add_subdirectory(base)
add_subdirectory(platform)
add_subdirectory(spirv)
add_subdirectory(reflect)
add_subdirectory(emit)
add_subdirectory(runtime)
add_subdirectory(device)
add_subdirectory(execute)
add_subdirectory(template/lang)
add_subdirectory(template/dialects)
add_subdirectory(spec)
add_subdirectory(compile)
add_subdirectory(cache)
add_subdirectory(builder)
add_subdirectory(frontend/wgsl)
add_subdirectory(fuzz)
add_subdirectory(ops)
add_subdirectory(execute/tune)
add_subdirectory(cli)
add_subdirectory(oracle)
add_subdirectory(consumer)
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)

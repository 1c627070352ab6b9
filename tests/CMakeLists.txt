find_package(GTest REQUIRED)
include(GoogleTest)

# Unoptimised tests compile in a third of the time.
set(unoptimised $<IF:$<BOOL:${MSVC}>,/Od,-O0>)

add_library(shadergen_test_support STATIC support/scratch.cpp)
target_include_directories(shadergen_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shadergen_test_support PUBLIC shadergen_platform GTest::gmock GTest::gtest_main)
shadergen_enable_warnings(shadergen_test_support)
target_compile_options(shadergen_test_support PUBLIC ${unoptimised})
if(WIN32)
  target_sources(shadergen_test_support PRIVATE support/regex.cpp)
endif()
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(shadergen_test_support PRIVATE
    <filesystem> <random> <span> <fmt/format.h> <gmock/gmock.h>)
endif()
if(SHADERGEN_SANITIZE)
  # An object, because the linker would take nothing from an archive.
  add_library(shadergen_test_leaks OBJECT support/leaks.cpp)
  target_link_libraries(shadergen_test_support INTERFACE $<TARGET_OBJECTS:shadergen_test_leaks>)
endif()

# The fixture for tests that need a Vulkan device.
add_library(shadergen_test_device STATIC support/device.cpp)
target_link_libraries(shadergen_test_device PUBLIC shadergen::runtime shadergen_test_support)
shadergen_enable_warnings(shadergen_test_device)
shadergen_reuse_headers(shadergen_test_device shadergen_test_support)

# Builds what the tests with the label `unit` need. They are those that run under the sanitizers.
add_custom_target(unit_tests)

# shadergen_test(<name> [INTEGRATION] SOURCES ... USES ... [PROPERTIES ...]) declares the GoogleTest
# program <name>_test, and for each case a test <name>_test.<suite>.<case>. They are unit tests
# unless INTEGRATION says that they run many kernels or the whole generator.
function(shadergen_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INTEGRATION" "" "SOURCES;USES;PROPERTIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} shadergen_test_support)
  shadergen_program(${name}_test)
  shadergen_reuse_headers(${name}_test shadergen_test_support)
  set(label integration)
  if(NOT arg_INTEGRATION)
    set(label unit)
    add_dependencies(unit_tests ${name}_test)
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}_test. NO_PRETTY_VALUES
                       DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label} ${arg_PROPERTIES})
endfunction()

find_package(Python3 3.10 REQUIRED)

# shadergen_program_test(<module> [LABEL <label>] [ENVIRONMENT <NAME=value>...]) declares a test
# <module>.<class>.<case> for each case of a Python module.
function(shadergen_program_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "ENVIRONMENT")
  if(NOT arg_LABEL)
    set(arg_LABEL integration)
  endif()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}_cases.cmake)
  configure_file(${PROJECT_SOURCE_DIR}/tests/support/python_cases.cmake.in ${script} @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

# shadergen_skipped_test(<name> <reason>) stands for tests that this configuration cannot build.
function(shadergen_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

add_subdirectory(base)
add_subdirectory(platform)
add_subdirectory(spirv)
add_subdirectory(reflect)
add_subdirectory(emit)
add_subdirectory(runtime)
add_subdirectory(device)
add_subdirectory(graphics)
add_subdirectory(template/lang)
add_subdirectory(template/dialects)
add_subdirectory(spec)
add_subdirectory(compile)
add_subdirectory(cache)
add_subdirectory(builder)
add_subdirectory(frontend/glsl)
add_subdirectory(frontend/wgsl)
add_subdirectory(sanitize)
add_subdirectory(fuzz)
add_subdirectory(ops)
add_subdirectory(execute/test)
# These drive programs through a POSIX shell.
if(NOT WIN32)
  add_subdirectory(execute)
  add_subdirectory(execute/tune)
  add_subdirectory(cli)
  add_subdirectory(layer)
  add_subdirectory(oracle)
  add_subdirectory(consumer)
endif()
add_subdirectory(platforms)
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)

# Each fuzzer is one LLVMFuzzerTestOneInput. With SHADERGEN_FUZZ, libFuzzer drives it. Without, it
# is a test, in which replay.cpp feeds it its seeds and a fixed series of mutations of them.
add_library(shadergen_fuzz_replay STATIC replay.cpp)
target_link_libraries(shadergen_fuzz_replay PUBLIC shadergen_platform)
shadergen_enable_warnings(shadergen_fuzz_replay)

# shadergen_fuzzer(<name> SOURCES ... USES ... [SEEDS <files or folders>]) declares <name>_fuzz. The
# seeds are those in seeds/<name> by default.
function(shadergen_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;SEEDS")
  if(NOT arg_SEEDS)
    set(arg_SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  endif()
  add_executable(${name}_fuzz ${arg_SOURCES})
  target_link_libraries(${name}_fuzz PRIVATE ${arg_USES})
  shadergen_program(${name}_fuzz)
  if(SHADERGEN_FUZZ)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(${name}_fuzz PRIVATE ${unoptimised})
    target_link_libraries(${name}_fuzz PRIVATE shadergen_fuzz_replay)
    add_test(NAME ${name}_fuzz COMMAND ${name}_fuzz ${arg_SEEDS})
    set_tests_properties(${name}_fuzz PROPERTIES LABELS unit)
    add_dependencies(unit_tests ${name}_fuzz)
  endif()
endfunction()

shadergen_fuzzer(tuning SOURCES tuning_fuzz.cpp USES shadergen::format)
shadergen_fuzzer(npy SOURCES npy_fuzz.cpp USES shadergen_arrays)
shadergen_fuzzer(wgsl SOURCES wgsl_fuzz.cpp USES shadergen_wgsl_validation)
shadergen_fuzzer(expression SOURCES expression_fuzz.cpp USES shadergen_dialects)
foreach(dialect dollar jinja2 tera)
  shadergen_fuzzer(${dialect} SOURCES template_fuzz.cpp USES shadergen_dialects)
  target_compile_definitions(${dialect}_fuzz PRIVATE FUZZED_DIALECT="${dialect}")
endforeach()
shadergen_fuzzer(preprocessor SOURCES preprocessor_fuzz.cpp USES shadergen_dialects)
shadergen_fuzzer(spec SOURCES spec_fuzz.cpp USES shadergen_spec)
shadergen_fuzzer(cache SOURCES cache_fuzz.cpp USES shadergen_cache shadergen_test_support
                 SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/seeds/spec)

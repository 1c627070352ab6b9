add_library(shadergen_test_kernels STATIC kernel.cpp)
target_link_libraries(shadergen_test_kernels
  PUBLIC shadergen_glsl shadergen_sanitize shadergen_test_support PRIVATE shadergen_wgsl)
shadergen_enable_warnings(shadergen_test_kernels)
shadergen_reuse_headers(shadergen_test_kernels shadergen_test_support)

shadergen_test(sanitize
  SOURCES bounds_test.cpp chain_test.cpp control_test.cpp races_test.cpp undefined_test.cpp
          values_test.cpp
  USES shadergen_test_kernels)

add_library(shadergen_made_up STATIC made_up.cpp)
target_include_directories(shadergen_made_up PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(shadergen_made_up PUBLIC shadergen_sanitize shadergen_emit shadergen::runtime)
shadergen_enable_warnings(shadergen_made_up)

set(programs ${CMAKE_CURRENT_BINARY_DIR}/programs)
set(generator ${PROJECT_SOURCE_DIR}/tests/benchmarks/wgsl_programs.py)
add_custom_command(OUTPUT ${programs}/program_0.wgsl DEPENDS ${generator}
  COMMAND Python3::Interpreter -B ${generator} results ${programs} 10)
shadergen_test(agreement INTEGRATION
  SOURCES agreement_test.cpp ../compile/random_program.cpp ${programs}/program_0.wgsl
  USES shadergen_test_kernels shadergen_made_up shadergen_optimize shadergen_test_device)
target_compile_definitions(agreement_test PRIVATE SHADERGEN_WGSL_PROGRAMS="${programs}")

shadergen_program_test(mutation_test)

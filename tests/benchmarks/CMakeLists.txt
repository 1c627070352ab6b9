# The programs behind docs/performance.md. `cmake --build build --target benchmarks` builds them.

add_custom_target(benchmarks)

# shadergen_benchmark(<name> USES ...) declares the program <name>, whose source is <name>.cpp.
function(shadergen_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_executable(${name} ${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_USES})
  shadergen_enable_warnings(${name})
  add_dependencies(benchmarks ${name})
endfunction()

shadergen_add_kernels(bench_kernels SPECS shaders/step.comp)
shadergen_benchmark(dispatch_bench USES bench_kernels shadergen_ext::fmt)
shadergen_benchmark(runtime_bench
  USES bench_kernels shadergen_ext::fmt shadergen_glsl shadergen_optimize shadergen_profile)

shadergen_benchmark(wgsl_bench USES shadergen_wgsl_validation)
shadergen_benchmark(wgsl_results
  USES shadergen_wgsl_validation shadergen_glsl shadergen_optimize shadergen_emit shadergen::runtime)

shadergen_benchmark(sanitize_bench USES shadergen_sanitize shadergen_glsl shadergen_platform)
shadergen_benchmark(sanitize_results USES shadergen_made_up shadergen_wgsl shadergen_platform)

shadergen_add_kernels(matrix_kernels SPECS shaders/matrices.yaml)
shadergen_benchmark(kernel_bench USES shadergen_ops_reference shadergen_ext::json matrix_kernels)
if(SHADERGEN_REFERENCE_DIR)
  shadergen_add_kernels(peer_kernels SPECS ${SHADERGEN_REFERENCE_DIR} OPTIONS -O2)
  target_link_libraries(kernel_bench PRIVATE peer_kernels)
endif()

shadergen_benchmark(network_bench USES shadergen_ops_reference shadergen_ext::json)
shadergen_benchmark(matrix_bench USES shadergen_ops_reference matrix_kernels)

shadergen_benchmark(kernel_sweep USES shadergen_ops_reference)
shadergen_benchmark(kernel_fit USES shadergen_ops_reference)
foreach(name kernel_sweep kernel_fit)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/ops)
endforeach()

find_package(SPIRV-Tools REQUIRED)

add_library(shadergen_wgsl_validation INTERFACE)
target_include_directories(shadergen_wgsl_validation INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(shadergen_wgsl_validation INTERFACE shadergen_wgsl
  $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)

add_executable(wgsl_bench EXCLUDE_FROM_ALL ../bench/wgsl_bench.cpp)
target_link_libraries(wgsl_bench PRIVATE shadergen_wgsl_validation)
shadergen_enable_warnings(wgsl_bench)

shadergen_test(wgsl
  SOURCES cases.cpp interface_test.cpp language_test.cpp limits_test.cpp
  USES shadergen_wgsl_validation shadergen_reflect)
target_compile_definitions(wgsl_test PRIVATE SHADERGEN_WGSL_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")

add_library(shadergen_wgsl_validation INTERFACE)
target_include_directories(shadergen_wgsl_validation INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(shadergen_wgsl_validation INTERFACE shadergen_wgsl shadergen_platform
  shadergen_ext::spirv_tools)

shadergen_test(wgsl
  SOURCES cases.cpp interface_test.cpp language_test.cpp limits_test.cpp run_test.cpp
  USES shadergen_wgsl_validation shadergen_glsl shadergen_optimize shadergen_emit shadergen_test_device)
target_compile_definitions(wgsl_test PRIVATE SHADERGEN_WGSL_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")

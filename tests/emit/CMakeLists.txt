find_package(nlohmann_json 3 REQUIRED)
shadergen_test(emit SOURCES compiled_test.cpp emit_test.cpp
  USES shadergen_glsl shadergen_optimize shadergen_emit nlohmann_json::nlohmann_json)
set_source_files_properties(compiled_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERGEN_CXX="${CMAKE_CXX_COMPILER}")

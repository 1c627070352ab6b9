shadergen_stage(compiler SOURCES compiler.cpp USES shadergen::runtime HIDES shadergen_emit)
add_library(shadergen::compiler ALIAS shadergen_compiler)
target_include_directories(shadergen_compiler PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

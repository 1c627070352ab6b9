add_subdirectory(ast)
add_subdirectory(parse)
add_subdirectory(check)
add_subdirectory(lower)

shadergen_stage(wgsl
  SOURCES entry_points.cpp wgsl.cpp
  USES shadergen_base shadergen_wgsl_lower
  HIDES shadergen_wgsl_check shadergen_wgsl_parse)

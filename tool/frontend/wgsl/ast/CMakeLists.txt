shadergen_stage(wgsl_ast
  SOURCES builtins.cpp number.cpp overloads.cpp program.cpp symbols.cpp types.cpp
  USES shadergen_base shadergen_spirv
  HIDES shadergen::headers)

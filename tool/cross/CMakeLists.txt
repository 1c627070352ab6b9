shadergen_stage(cross
  SOURCES array_lengths.cpp cross.cpp
  USES shadergen_emit
  HIDES shadergen_compile spirv-cross-hlsl spirv-cross-msl)

shadergen_stage(cross
  SOURCES array_lengths.cpp cross.cpp
  USES shadergen_emit
  HIDES shadergen_optimize shadergen_platform spirv-cross-hlsl spirv-cross-msl)

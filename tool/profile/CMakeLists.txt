shadergen_stage(profile
  SOURCES check.cpp read.cpp
  USES shadergen_emit shadergen::format
  HIDES shadergen_reflect shadergen_ext::json)

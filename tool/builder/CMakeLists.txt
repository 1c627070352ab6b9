shadergen_stage(builder
  SOURCES build.cpp executorch.cpp
  USES shadergen_publish
  HIDES shadergen_profile)

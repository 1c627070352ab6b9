shadergen_stage(sanitize
  SOURCES finding.cpp
  USES shadergen_spirv shadergen::format
  HIDES shadergen_platform)

shadergen_stage(glsl SOURCES glsl.cpp overlong.cpp
  USES shadergen_toolchain
  HIDES shadergen_platform shadergen_ext::shaderc)

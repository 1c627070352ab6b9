shadergen_stage(glsl SOURCES glsl.cpp overlong.cpp
  USES shadergen_toolchain
  HIDES shadergen_ext::shaderc)

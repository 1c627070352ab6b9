shadergen_stage(glsl
  SOURCES glsl.cpp overlong.cpp prune/condition.cpp prune/plain_struct.cpp prune/pruner.cpp
          prune/segments.cpp
  USES shadergen_toolchain
  HIDES shadergen_platform shadergen_ext::shaderc)

shadergen_stage(glsl
  SOURCES glsl.cpp narrow_constants.cpp overlong.cpp prune/condition.cpp prune/plain_struct.cpp
          prune/pruner.cpp prune/segments.cpp
  USES shadergen_toolchain
  HIDES shadergen_platform shadergen_spirv shadergen_ext::shaderc)

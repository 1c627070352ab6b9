shadergen_stage(wgsl_lower
  SOURCES builtin.cpp expression.cpp memory.cpp module.cpp operator.cpp override.cpp stage.cpp
          statement.cpp texture.cpp types.cpp view.cpp
  USES shadergen_spirv
  HIDES shadergen_wgsl_check)

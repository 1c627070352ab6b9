shadergen_stage(reflect
  SOURCES aliases.cpp declared.cpp features.cpp formulas.cpp interface.cpp layout.cpp
          member_use.cpp reflect.cpp resource_module.cpp scalar.cpp serialize.cpp usage.cpp
  USES shadergen_base shadergen_spirv shadergen::headers
  HIDES shadergen_ext::cereal spirv-cross-core)

shadergen_stage(reflect
  SOURCES aliases.cpp declared.cpp features.cpp formulas.cpp interface.cpp layout.cpp
          member_use.cpp module.cpp reflect.cpp serialize.cpp usage.cpp
  USES shadergen_base shadergen::headers
  HIDES spirv-cross-core)

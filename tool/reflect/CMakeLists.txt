# By itself, for the sanitizer's layer, which does without SPIRV-Cross.
shadergen_stage(usage SOURCES usage.cpp USES shadergen_spirv shadergen::headers)

shadergen_stage(reflect
  SOURCES aliases.cpp features.cpp interface.cpp layout.cpp member_use.cpp reflect.cpp
          resource_module.cpp resources.cpp scalar.cpp serialize.cpp stage_interface.cpp steps.cpp
          vertex_layout.cpp
  USES shadergen_base shadergen_spirv shadergen::headers
  HIDES shadergen_ext::cereal shadergen_toolchain shadergen_usage shadergen_ext::spirv_cross)

shadergen_stage(spirv
  SOURCES builder.cpp encode.cpp grammar.cpp module.cpp source_facts.cpp
  USES shadergen_base)

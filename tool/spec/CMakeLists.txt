shadergen_stage(spec
  SOURCES axes.cpp formula.cpp macros.cpp op_reader.cpp spec.cpp yaml.cpp yaml_checks.cpp
          yaml_scalar.cpp
  USES shadergen_dialects
  HIDES shadergen_ext::yaml)

shadergen_stage(spec
  SOURCES axes.cpp formula.cpp shape.cpp spec.cpp yaml.cpp
  USES shadergen_dialects
  HIDES ${YAML_CPP_LIBRARIES})

shadergen_stage(tune SOURCES evaluator.cpp search_space.cpp tune.cpp tune_spec.cpp
  USES shadergen_launch)

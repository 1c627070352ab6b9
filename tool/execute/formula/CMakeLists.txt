shadergen_stage(formula SOURCES compiler.cpp functions.cpp numeric.cpp reduction.cpp tensor_formula.cpp
  USES shadergen_arrays shadergen_spec)

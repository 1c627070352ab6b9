shadergen_test(reflect SOURCES reflect_test.cpp
  USES shadergen_glsl shadergen_optimize shadergen_reflect shadergen::runtime)

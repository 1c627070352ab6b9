shadergen_test(reflect SOURCES reflect_test.cpp
  USES shadergen_compile shadergen_reflect shadergen::runtime)

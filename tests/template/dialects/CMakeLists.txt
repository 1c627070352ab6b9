shadergen_test(dialect
  SOURCES braces_test.cpp detection_test.cpp dollar_test.cpp preprocessor_test.cpp
  USES shadergen_dialects)

shadergen_test(lang SOURCES expression_test.cpp USES shadergen_lang)

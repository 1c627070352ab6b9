shadergen_test(base SOURCES source_test.cpp text_test.cpp)

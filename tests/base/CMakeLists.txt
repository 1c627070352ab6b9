shadergen_test(base SOURCES real_number_test.cpp source_test.cpp text_test.cpp)

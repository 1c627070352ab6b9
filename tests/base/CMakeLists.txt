shadergen_test(base SOURCES files_test.cpp source_test.cpp text_test.cpp)

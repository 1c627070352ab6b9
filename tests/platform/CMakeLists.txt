shadergen_test(platform SOURCES files_test.cpp process_test.cpp)

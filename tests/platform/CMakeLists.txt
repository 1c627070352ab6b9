shadergen_test(platform SOURCES files_test.cpp)

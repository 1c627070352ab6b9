shadergen_test(platform SOURCES arena_test.cpp files_test.cpp process_test.cpp)

shadergen_test(runtime SOURCES free_list_test.cpp types_test.cpp USES shadergen::runtime)
target_include_directories(runtime_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

add_executable(shadergen_demo main.cpp)
target_link_libraries(shadergen_demo PRIVATE shadergen::ops shadergen_ops_reference)
shadergen_enable_warnings(shadergen_demo)
add_test(NAME demo COMMAND shadergen_demo)

shadergen_test(compile SOURCES optimize_test.cpp USES shadergen_compile shadergen_ext::spirv_headers)

shadergen_test(spec SOURCES spec_test.cpp USES shadergen_spec)

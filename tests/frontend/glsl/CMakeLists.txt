shadergen_test(prune SOURCES prune_test.cpp USES shadergen_glsl)

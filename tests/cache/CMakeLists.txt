shadergen_test(cache SOURCES store_test.cpp USES shadergen_cache)

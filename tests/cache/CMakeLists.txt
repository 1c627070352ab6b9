shadergen_test(cache SOURCES cache_test.cpp USES shadergen_cache)

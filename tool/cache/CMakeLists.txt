shadergen_stage(cache SOURCES store.cpp USES shadergen_platform shadergen_ext::cereal)

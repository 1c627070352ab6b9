shadergen_stage(cache SOURCES store.cpp USES shadergen_base shadergen_ext::cereal)

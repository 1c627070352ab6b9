shadergen_stage(describe SOURCES describe.cpp USES shadergen_compile shadergen::format)

shadergen_test(spirv SOURCES module_test.cpp USES shadergen_spirv)

find_path(SHADERGEN_SPIRV_HEADERS_DIR spirv/unified1/spirv.core.grammar.json REQUIRED)
shadergen_program_test(tables_test ENVIRONMENT
  SHADERGEN_SPIRV_HEADERS=${SHADERGEN_SPIRV_HEADERS_DIR}
  SHADERGEN_VULKAN_HEADERS=${SHADERGEN_VULKAN_INCLUDE_DIR})

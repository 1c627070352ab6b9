file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/tool/*.[ch]pp ${PROJECT_SOURCE_DIR}/tool/*.def
  ${PROJECT_SOURCE_DIR}/runtime/include/*.hpp ${PROJECT_SOURCE_DIR}/runtime/format/*.[ch]pp)
# SPIRV-Cross has no call that gives its version, but this header holds it.
list(APPEND generator_sources ${SHADERGEN_spirv_cross_INCLUDE_DIR}/spirv_cross/spirv_cross_c.h)
list(JOIN generator_sources "\n" source_list)
file(GENERATE OUTPUT source_list.txt CONTENT "${source_list}")
add_custom_command(OUTPUT source_hash.hpp
  COMMAND ${CMAKE_COMMAND} -DLIST=source_list.txt -DOUTPUT=source_hash.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/source_hash.cmake
  DEPENDS ${generator_sources} ${CMAKE_CURRENT_BINARY_DIR}/source_list.txt
  VERBATIM)

shadergen_stage(cache SOURCES identity.cpp cache.cpp source_hash.hpp
  USES shadergen_platform shadergen_ext::cereal)
target_include_directories(shadergen_cache PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# It changes with every edit to the generator, so it compiles alone.
set_source_files_properties(identity.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

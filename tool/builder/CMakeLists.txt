file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/tool/*.[ch]pp ${PROJECT_SOURCE_DIR}/runtime/include/*.hpp
  ${PROJECT_SOURCE_DIR}/runtime/format/*.[ch]pp)
# SPIRV-Cross has no call that gives its version, but this header holds it.
find_file(SHADERGEN_SPIRV_CROSS_HEADER spirv_cross/spirv_cross_c.h REQUIRED)
list(APPEND generator_sources ${SHADERGEN_SPIRV_CROSS_HEADER})
list(JOIN generator_sources "\n" source_list)
file(GENERATE OUTPUT source_list.txt CONTENT "${source_list}")
add_custom_command(OUTPUT source_hash.hpp
  COMMAND ${CMAKE_COMMAND} -DLIST=source_list.txt -DOUTPUT=source_hash.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/../cache/source_hash.cmake
  DEPENDS ${generator_sources} ${CMAKE_CURRENT_BINARY_DIR}/source_list.txt
  VERBATIM)

shadergen_stage(driver
  SOURCES build.cpp executorch.cpp source_hash.hpp ../project/directives.cpp ../project/discover.cpp
          ../project/file_kind.cpp ../project/foreign_yaml.cpp ../project/glsl_names.cpp
          ../project/includes.cpp ../project/listing.cpp ../project/ownership.cpp
          ../project/parameter_use.cpp ../project/plan.cpp ../project/request.cpp
          ../project/selection.cpp ../project/workspace.cpp ../compile/compilation.cpp
          ../compile/front_end.cpp ../compile/history.cpp ../compile/messages.cpp
          ../compile/module_cache.cpp ../compile/report.cpp ../compile/translate.cpp
          ../compile/units.cpp ../emit/source/sources.cpp ../emit/executorch/registry.cpp
          ../publish/build_system.cpp ../publish/changes.cpp ../publish/depfile.cpp
          ../publish/inputs.cpp ../publish/produce.cpp ../publish/publish.cpp
  USES shadergen_cache shadergen_glsl shadergen_optimize shadergen_emit shadergen_spec
  HIDES nlohmann_json::nlohmann_json shadergen_cross shadergen_profile shadergen_reflect
        shadergen::format shadergen_wgsl)
target_include_directories(shadergen_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# It changes with every edit to the generator, so it compiles alone.
set_source_files_properties(../project/request.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/tool/*.[ch]pp ${PROJECT_SOURCE_DIR}/runtime/include/*.hpp)
# SPIRV-Cross has no call that gives its version, but this header holds it.
find_file(SHADERGEN_SPIRV_CROSS_HEADER spirv_cross/spirv_cross_c.h REQUIRED)
list(APPEND generator_sources ${SHADERGEN_SPIRV_CROSS_HEADER})
list(JOIN generator_sources "\n" source_list)
file(GENERATE OUTPUT source_list.txt CONTENT "${source_list}")
add_custom_command(OUTPUT source_hash.hpp
  COMMAND ${CMAKE_COMMAND} -DLIST=source_list.txt -DOUTPUT=source_hash.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/source_hash.cmake
  DEPENDS ${generator_sources} ${CMAKE_CURRENT_BINARY_DIR}/source_list.txt
  VERBATIM)

shadergen_stage(driver
  SOURCES build.cpp build_system.cpp changes.cpp inputs.cpp
          compilation.cpp depfile.cpp directives.cpp discover.cpp file_kind.cpp
          foreign_yaml.cpp glsl_names.cpp includes.cpp parameter_use.cpp
          front_end.cpp history.cpp listing.cpp messages.cpp module_cache.cpp ownership.cpp plan.cpp
          produce.cpp publish.cpp report.cpp request.cpp selection.cpp sources.cpp translate.cpp
          units.cpp workspace.cpp source_hash.hpp
  USES shadergen_cache shadergen_compile shadergen_emit shadergen_spec
  HIDES nlohmann_json::nlohmann_json shadergen_cross shadergen_profile shadergen_reflect
        shadergen::runtime shadergen_wgsl)
target_include_directories(shadergen_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# It changes with every edit to the generator, so it compiles alone.
set_source_files_properties(request.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

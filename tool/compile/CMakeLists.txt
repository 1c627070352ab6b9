shadergen_stage(compile
  SOURCES debug_lines.cpp disassemble.cpp glsl.cpp known_faults.cpp optimize.cpp options.cpp
          overlong.cpp passes.cpp survey.cpp validate.cpp
  USES shadergen_base
  HIDES shadergen_ext::shaderc shadergen_ext::spirv_headers)

# shaderc has no call that gives its version.
get_filename_component(shaderc_dir ${SHADERGEN_shaderc_LIBRARY} DIRECTORY)
file(STRINGS ${shaderc_dir}/pkgconfig/shaderc.pc shaderc_version REGEX "^Version: ")
string(REPLACE "Version: " "" shaderc_version "${shaderc_version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaderc_dir}/pkgconfig/shaderc.pc)
set_source_files_properties(options.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERGEN_SHADERC_VERSION="${shaderc_version}")

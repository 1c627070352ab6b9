shadergen_stage(toolchain SOURCES options.cpp stage.cpp USES shadergen_spirv shadergen::headers
  HIDES shadergen_ext::shaderc)

# shaderc has no call that gives its version.
get_filename_component(shaderc_dir ${SHADERGEN_shaderc_LIBRARY} DIRECTORY)
file(STRINGS ${shaderc_dir}/pkgconfig/shaderc.pc shaderc_version REGEX "^Version: ")
string(REPLACE "Version: " "" shaderc_version "${shaderc_version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaderc_dir}/pkgconfig/shaderc.pc)
set_source_files_properties(options.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERGEN_SHADERC_VERSION="${shaderc_version}")

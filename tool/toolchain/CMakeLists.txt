shadergen_stage(toolchain SOURCES options.cpp stage.cpp USES shadergen_spirv shadergen::headers
  HIDES shadergen_ext::shaderc)

# shaderc has no call that gives its version, and the Vulkan SDK for Windows no file that does.
cmake_path(GET SHADERGEN_shaderc_INCLUDE_DIR PARENT_PATH prefix)
find_file(SHADERGEN_SHADERC_PC pkgconfig/shaderc.pc NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          PATHS ${prefix} PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib)
set(shaderc_version unknown)
if(SHADERGEN_SHADERC_PC)
  file(STRINGS ${SHADERGEN_SHADERC_PC} shaderc_version REGEX "^Version: ")
  string(REPLACE "Version: " "" shaderc_version "${shaderc_version}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SHADERGEN_SHADERC_PC})
endif()
set_source_files_properties(options.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERGEN_SHADERC_VERSION="${shaderc_version}")

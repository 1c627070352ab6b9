# The Vulkan layer of `shadergen sanitize`. It is loaded into other programs, so it takes along no
# compiler and no allocator, and exports one function.
add_library(shadergen_layer MODULE
  api.cpp bindings.cpp capture.cpp check.cpp commands.cpp descriptors.cpp entry.cpp kernels.cpp
  resources.cpp session.cpp snapshot.cpp staging.cpp subgroups.cpp submit.cpp waits.cpp)
target_link_libraries(shadergen_layer PRIVATE shadergen_report shadergen_sanitize shadergen_usage)
shadergen_enable_warnings(shadergen_layer)
set_target_properties(shadergen_platform shadergen_report shadergen_sanitize shadergen_spirv
                      shadergen_usage PROPERTIES POSITION_INDEPENDENT_CODE ON)
include(GNUInstallDirs)
set(install_dir ${CMAKE_INSTALL_LIBDIR}/shadergen)
set(this_folder ./)
if(WIN32)
  # It shares its libraries with the program, and Windows looks for those beside each of them.
  set(install_dir ${CMAKE_INSTALL_BINDIR})
  target_sources(shadergen_layer PRIVATE exports.def)
  set_target_properties(shadergen_layer PROPERTIES PREFIX "")
  # There, the loader takes a path with no backslash for a name to search for.
  set(this_folder [[.\\]])
elseif(APPLE)
  target_link_options(shadergen_layer PRIVATE
                      LINKER:-exported_symbol,_vkNegotiateLoaderLayerInterfaceVersion)
else()
  target_link_options(shadergen_layer PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

# In a build tree, the command looks for it in `layer` beside itself.
set(layer_name VK_LAYER_SHADERGEN_sanitize)
set(folder ${PROJECT_BINARY_DIR}/tool/cli/layer)
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(folder ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/layer)
endif()
set_target_properties(shadergen_layer PROPERTIES
  OUTPUT_NAME VkLayer_shadergen_sanitize LIBRARY_OUTPUT_DIRECTORY $<1:${folder}>
  SHADERGEN_LAYER_NAME ${layer_name} SHADERGEN_INSTALL_DIR ${install_dir})
configure_file(manifest.json.in manifest.json.in @ONLY)
file(GENERATE OUTPUT ${folder}/${layer_name}.json INPUT ${CMAKE_CURRENT_BINARY_DIR}/manifest.json.in)

# What `cmake --install` and CPack deliver. It all works from wherever it is unpacked.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shadergen)
set(runtime_sources ${CMAKE_INSTALL_DATADIR}/shadergen/runtime)

# Installs `root` and those of our libraries that it links, unless an earlier call has.
function(shadergen_install_library root export)
  get_target_property(real ${root} ALIASED_TARGET)
  if(real)
    set(root ${real})
  endif()
  get_target_property(done ${root} SHADERGEN_INSTALLED)
  if(done)
    return()
  endif()
  string(REPLACE shadergen_ "" name ${root})
  set_target_properties(${root} PROPERTIES EXPORT_NAME ${name} SHADERGEN_INSTALLED ON)
  install(TARGETS ${root} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(links ${root} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "shadergen[_:]+[a-z_]+" links "${links}")
  list(REMOVE_ITEM links shadergen_ext)
  foreach(link IN LISTS links)
    shadergen_install_library(${link} ${export})
  endforeach()
endfunction()

shadergen_install_library(shadergen_format shadergenLibraries)
shadergen_install_library(shadergen_runtime shadergenLibraries)
install(DIRECTORY runtime/include/ TYPE INCLUDE)
install(DIRECTORY runtime/ DESTINATION ${runtime_sources} PATTERN ops EXCLUDE)
if(SHADERGEN_BUILD_OPS)
  shadergen_install_library(shadergen_ops shadergenLibraries)
  install(DIRECTORY runtime/ops/include/ TYPE INCLUDE)
endif()
install(EXPORT shadergenLibraries NAMESPACE shadergen:: DESTINATION ${package_dir})

if(SHADERGEN_BUILD_TOOL)
  shadergen_install_library(shadergen_compiler shadergenCompiler)
  install(DIRECTORY tool/library/include/ TYPE INCLUDE)
  install(EXPORT shadergenCompiler NAMESPACE shadergen:: DESTINATION ${package_dir})

  get_target_property(private_libraries shadergen_layer SHADERGEN_INSTALL_DIR)
  install(TARGETS shadergen_cli EXPORT shadergenProgram)
  install(TARGETS shadergen_layer LIBRARY DESTINATION ${private_libraries})
  install(FILES $<TARGET_FILE_DIR:shadergen_layer>/$<TARGET_PROPERTY:shadergen_layer,SHADERGEN_LAYER_NAME>.json
          DESTINATION ${private_libraries})
  if(APPLE)
    # A library there is named by its whole path, so a copy would go unused.
    set_target_properties(shadergen_cli shadergen_layer PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  else()
    file(RELATIVE_PATH rpath /${CMAKE_INSTALL_BINDIR} /${private_libraries})
    set_target_properties(shadergen_cli PROPERTIES INSTALL_RPATH $ORIGIN/${rpath})
    set_target_properties(shadergen_layer PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()

  set(SHADERGEN_NOTICES_DIR "" CACHE PATH "Licence notices to install, in a folder for each library")
  get_property(contained GLOBAL PROPERTY SHADERGEN_CONTAINS)
  list(APPEND contained vulkan-headers=${SHADERGEN_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h)
  configure_file(cmake/install_dependencies.cmake.in install_dependencies.cmake.in @ONLY)
  file(GENERATE OUTPUT install_dependencies.$<CONFIG>.cmake
       INPUT ${PROJECT_BINARY_DIR}/install_dependencies.cmake.in)
  install(SCRIPT ${PROJECT_BINARY_DIR}/install_dependencies.$<CONFIG>.cmake)

  install(TARGETS shadergen_glslc EXPORT shadergenProgram)
  install(EXPORT shadergenProgram NAMESPACE shadergen:: DESTINATION ${package_dir})
  install(FILES specs/shadergen.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/shadergen)
  install(DIRECTORY docs/ TYPE DOC)
endif()

configure_package_config_file(tool/cmake/shadergenConfig.cmake.in shadergenConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS runtime_sources NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(shadergenConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/shadergenConfig.cmake
              ${PROJECT_BINARY_DIR}/shadergenConfigVersion.cmake
              tool/cmake/shadergen_add_kernels.cmake tool/cmake/shadergen_add_kernel_tests.cmake
              cmake/host_generator.cmake cmake/targets.cmake
              cmake/toolchain.cmake cmake/vulkan_headers.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix ${pkgconfig_to_prefix})
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE dl_flag)
configure_file(tool/cmake/shadergen.pc.in shadergen.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shadergen.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(APPLE)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR DEB TGZ)
endif()
set(CPACK_PACKAGE_CONTACT "The shadergen project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan-dev)
include(CPack)

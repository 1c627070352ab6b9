add_executable(shadergen_cli
  build.cpp console.cpp devices.cpp execution.cpp executorch.cpp expand.cpp extensions.cpp flags.cpp
  inspect.cpp list.cpp main.cpp run.cpp sanitize.cpp spec.cpp test.cpp tune.cpp)
add_executable(shadergen::shadergen ALIAS shadergen_cli)
# CLI11 is all headers, and takes longer to compile than these files together.
set_target_properties(shadergen_cli PROPERTIES
  OUTPUT_NAME shadergen EXPORT_NAME shadergen UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(shadergen_cli PRIVATE
  shadergen_builder shadergen_describe shadergen_optimize shadergen_run
  shadergen_kernel_test shadergen_tune
  shadergen_ext::cli11)
add_dependencies(shadergen_cli shadergen_glslc)
target_compile_definitions(shadergen_cli PRIVATE SHADERGEN_VERSION="${PROJECT_VERSION}")
shadergen_program(shadergen_cli)

get_target_property(installed_layer shadergen_layer SHADERGEN_INSTALL_DIR)
file(RELATIVE_PATH installed_layer /${CMAKE_INSTALL_BINDIR} /${installed_layer})
get_target_property(layer_name shadergen_layer SHADERGEN_LAYER_NAME)
target_link_libraries(shadergen_cli PRIVATE shadergen_report)
target_compile_definitions(shadergen_cli PRIVATE SHADERGEN_LAYER_NAME="${layer_name}"
                                                 SHADERGEN_INSTALLED_LAYER="${installed_layer}")
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(shadergen_cli shadergen_layer)
endif()

# The shader toolchain spends a fifth of its time in the system's allocator.
# On Windows a DLL keeps its own operator new, so there every library must be static.
string(COMPARE EQUAL "${WIN32}" "" is_safe)
option(SHADERGEN_MIMALLOC "Link the generator with mimalloc; turn it off under a sanitizer" ${is_safe})
if(SHADERGEN_MIMALLOC)
  shadergen_import(mimalloc HEADER mimalloc.h
    PACKAGES mimalloc TARGETS mimalloc mimalloc-static LIBRARIES mimalloc)
  target_sources(shadergen_cli PRIVATE allocator.cpp)
  # In the others' unit, GCC would warn of each delete that it inlines.
  set_source_files_properties(allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                       SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(shadergen_cli PRIVATE shadergen_ext::mimalloc)
  target_compile_definitions(shadergen_cli PRIVATE SHADERGEN_MIMALLOC)
endif()

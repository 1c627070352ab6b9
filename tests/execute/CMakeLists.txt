shadergen_test(execute INTEGRATION
  SOURCES arrays_test.cpp faulty_kernels_test.cpp hlsl_test.cpp program.cpp run_test.cpp
          targets_test.cpp
  USES shadergen_arrays shadergen_dispatch shadergen::ops shadergen_test_device
       shadergen_ext::json)
add_dependencies(execute_test shadergen_cli)
# Khronos's own file comes with the Vulkan headers.
find_file(SHADERGEN_ROADMAP_PROFILE NAMES VP_KHR_roadmap_2022.json VP_KHR_roadmap.json
          PATH_SUFFIXES share/vulkan/registry/profiles
          HINTS ${SHADERGEN_VULKAN_INCLUDE_DIR}/.. /usr)
target_compile_definitions(execute_test PRIVATE
  SHADERGEN_PROGRAM="$<TARGET_FILE:shadergen_cli>"
  SHADERGEN_SPECS="${PROJECT_SOURCE_DIR}/specs"
  SHADERGEN_NPY_FILES="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/npy"
  SHADERGEN_ROADMAP_PROFILE="${SHADERGEN_ROADMAP_PROFILE}")

shadergen_program_test(profiling_test)

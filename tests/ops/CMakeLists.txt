find_package(fmt 8 REQUIRED)

add_library(shadergen_ops_reference STATIC reference.cpp trial.cpp)
target_include_directories(shadergen_ops_reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shadergen_ops_reference PUBLIC shadergen::ops shadergen_ext::fmt)
shadergen_enable_warnings(shadergen_ops_reference)

shadergen_test(ops INTEGRATION
               SOURCES chain_test.cpp conv2d_test.cpp harness.cpp pad_pack_test.cpp pool2d_test.cpp
                       prepare_test.cpp
               USES shadergen_ops_reference shadergen_test_device)
target_include_directories(ops_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/ops)

# The kernels themselves are tested from their specs. The C++ tests are for the code that launches
# them. A validation layer that is older than cooperative matrices would hide those.
shadergen_add_kernel_tests(shadergen_bundled PREFIX bundled. LABELS integration OPTIONS --validate)
shadergen_add_kernel_tests(shadergen_bundled_tensor PREFIX bundled. LABELS integration)
foreach(kernels IN ITEMS shadergen_bundled shadergen_bundled_tensor)
  shadergen_add_kernel_tests(${kernels} PREFIX sanitized. LABELS integration
                             OPTIONS --sanitize --subgroup-size all)
endforeach()

# Writes generated/ again: cmake --build build --target update_generated
set(generate shadergen::shadergen build specs/conv2d.yaml specs/pool2d.yaml specs/pad.yaml
             specs/pack.yaml --name bundled --namespace shadergen::bundled --trusted --emit hpp
             --no-cache -o generated)
add_custom_target(update_generated COMMAND ${generate} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME generated_is_fresh COMMAND ${generate} --check
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # A newer Mesa needs it to compile for a card that is absent.
  find_library(SHADERGEN_DRM_SHIM amdgpu_noop_drm_shim)
  if(SHADERGEN_DRM_SHIM)
    set(with_shim ENVIRONMENT LD_PRELOAD=${SHADERGEN_DRM_SHIM}
                  ENVIRONMENT_MODIFICATION AMDGPU_GPU_ID=set:navi21)
  endif()
  shadergen_test(spills INTEGRATION SOURCES spills_test.cpp USES shadergen_ops_reference
                 PROPERTIES ${with_shim})
  target_include_directories(spills_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/ops)
endif()

shadergen_add_kernels(device_kernels SPECS shaders NAMESPACE kernels)
shadergen_test(device
  SOURCES adopt_test.cpp faults_test.cpp hazards_test.cpp header_test.cpp lifetime_test.cpp
          named_test.cpp refusals_test.cpp
  USES device_kernels shadergen::compiler shadergen_test_device)

if(SHADERGEN_REFERENCE_DIR)
  shadergen_add_kernels(reference_kernels SPECS ${SHADERGEN_REFERENCE_DIR} NAMESPACE reference)
  target_sources(device_test PRIVATE reference_test.cpp)
  target_link_libraries(device_test PRIVATE reference_kernels)
else()
  shadergen_skipped_test(device_test.Reference "SHADERGEN_REFERENCE_DIR is not set")
endif()

shadergen_add_kernels(device_kernels SPECS shaders NAMESPACE kernels)
shadergen_test(device
  SOURCES adopt_test.cpp chain_test.cpp faults_test.cpp hazards_test.cpp header_test.cpp
          lifetime_test.cpp named_test.cpp refusals_test.cpp trace_test.cpp versions_test.cpp
  USES device_kernels shadergen::compiler shadergen_test_device)

find_package(fmt 8 REQUIRED)

add_library(shadergen_ops_reference STATIC reference.cpp trial.cpp)
target_include_directories(shadergen_ops_reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shadergen_ops_reference PUBLIC shadergen::ops fmt::fmt)
shadergen_enable_warnings(shadergen_ops_reference)

shadergen_test(ops SOURCES conv2d_test.cpp harness.cpp pad_pack_test.cpp pool2d_test.cpp
               USES shadergen_ops_reference shadergen_test_device)

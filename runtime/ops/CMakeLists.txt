# The tensor-core kernels are a library of their own, since a shader compiler may lack their
# extensions: the header of the rest is then the same everywhere.
set(specs ${PROJECT_SOURCE_DIR}/specs)
shadergen_add_kernels(shadergen_bundled NAME bundled NAMESPACE shadergen::bundled OPTIONS --trusted
  SPECS ${specs}/conv2d.yaml ${specs}/pool2d.yaml ${specs}/pad.yaml ${specs}/pack.yaml)
shadergen_add_kernels(shadergen_bundled_tensor NAME bundled_tensor
  NAMESPACE shadergen::bundled_tensor SPECS ${specs}/conv2d_tensor.yaml)

find_package(Threads REQUIRED)
add_library(shadergen_ops STATIC
  common/checks.cpp common/planner.cpp common/prepare.cpp common/specialization.cpp
  conv2d/conv2d.cpp conv2d/cost.cpp conv2d/depthwise.cpp conv2d/direct.cpp conv2d/rates.cpp
  conv2d/tensor.cpp conv2d/tensor_space.cpp conv2d/tensor_work.cpp conv2d/tiled.cpp pack/pack.cpp
  pad/pad.cpp pool2d/pool2d.cpp)
add_library(shadergen::ops ALIAS shadergen_ops)
set_target_properties(shadergen_ops PROPERTIES EXPORT_NAME ops POSITION_INDEPENDENT_CODE ON)
target_include_directories(shadergen_ops PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/templates)
target_link_libraries(shadergen_ops PUBLIC shadergen::runtime
                                    PRIVATE shadergen_bundled shadergen_bundled_tensor Threads::Threads)
shadergen_enable_warnings(shadergen_ops)

cmake_minimum_required(VERSION 3.22)
project(tutorial CXX)

find_package(shadergen REQUIRED)
shadergen_add_kernels(kernels SPECS shaders)

enable_testing()
shadergen_add_kernel_tests(kernels)

add_executable(tutorial main.cpp)
target_link_libraries(tutorial PRIVATE kernels)

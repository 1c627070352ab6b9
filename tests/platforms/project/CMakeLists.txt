# What cross_test.py builds for each platform.
cmake_minimum_required(VERSION 3.22)
project(platforms C CXX)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
set(SHADERGEN_BUILD_TOOL OFF)
set(SHADERGEN_BUILD_OPS ON)
set(SHADERGEN_WERROR ON)
add_subdirectory(${root} shadergen)

set(shaders ${root}/tests/device/shaders)
shadergen_add_kernels(kernels NO_RUNTIME SPECS ${shaders} ${root}/tests/graphics/shaders
                      ONLY layouts* tiled scale* constant_1)
shadergen_add_kernels(literals NO_RUNTIME SPECS ${shaders}/tiled.comp OPTIONS --portable)
shadergen_add_kernels(plain_c EMIT c SPECS ${shaders}/tiled.comp)

add_executable(tables tables.cpp)
target_link_libraries(tables PRIVATE kernels literals plain_c)
foreach(target tables kernels literals)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
endforeach()

add_executable(app app.cpp)
target_link_libraries(app PRIVATE kernels shadergen::ops)
shadergen_enable_warnings(tables)
shadergen_enable_warnings(app)

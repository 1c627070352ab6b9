# The header-only view of embedded kernels, which the generator shares with the runtime.
add_library(shadergen_headers INTERFACE)
add_library(shadergen::headers ALIAS shadergen_headers)
target_include_directories(shadergen_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(shadergen_headers INTERFACE cxx_std_20)

# The header-only view of embedded kernels, which the generator shares with the runtime.
add_library(shadergen_headers INTERFACE)
add_library(shadergen::headers ALIAS shadergen_headers)
target_include_directories(shadergen_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(shadergen_headers INTERFACE cxx_std_20)

shadergen_find_vulkan_headers()
if(NOT SHADERGEN_VULKAN_INCLUDE_DIR)
  return()
endif()
find_package(Threads REQUIRED)

add_library(shadergen_runtime STATIC
  src/api.cpp src/buffers.cpp src/candidates.cpp src/commands.cpp src/descriptors.cpp
  src/device.cpp src/dispatch.cpp src/fault.cpp src/features.cpp src/fields.cpp src/free_list.cpp
  src/gpu.cpp src/hazards.cpp src/images.cpp src/instance.cpp src/memory.cpp
  src/named_arguments.cpp src/pipeline_cache.cpp src/pipelines.cpp src/queue.cpp src/recording.cpp
  src/samplers.cpp src/support.cpp src/timing.cpp src/tuning.cpp)
add_library(shadergen::runtime ALIAS shadergen_runtime)
target_include_directories(shadergen_runtime SYSTEM PUBLIC
  $<BUILD_INTERFACE:${SHADERGEN_VULKAN_INCLUDE_DIR}>)
target_link_libraries(shadergen_runtime PUBLIC shadergen_headers
                                        PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# As one unit it builds in a quarter of the time, and a dispatch's steps inline into each other.
set_target_properties(shadergen_runtime PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
shadergen_enable_warnings(shadergen_runtime)

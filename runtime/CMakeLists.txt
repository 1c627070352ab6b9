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
  format/fault.cpp format/support.cpp format/tuning.cpp vulkan/commands/commands.cpp
  vulkan/commands/descriptors.cpp vulkan/commands/dispatch.cpp vulkan/commands/fields.cpp
  vulkan/commands/hazards.cpp vulkan/commands/named_arguments.cpp vulkan/commands/recording.cpp
  vulkan/commands/timing.cpp vulkan/device/api.cpp vulkan/device/candidates.cpp
  vulkan/device/device.cpp vulkan/device/features.cpp vulkan/device/gpu.cpp
  vulkan/device/instance.cpp vulkan/device/queue.cpp vulkan/memory/buffers.cpp
  vulkan/memory/free_list.cpp vulkan/memory/images.cpp vulkan/memory/memory.cpp
  vulkan/memory/samplers.cpp vulkan/pipeline/pipeline_cache.cpp vulkan/pipeline/pipelines.cpp)
add_library(shadergen::runtime ALIAS shadergen_runtime)
target_include_directories(shadergen_runtime SYSTEM PUBLIC
  $<BUILD_INTERFACE:${SHADERGEN_VULKAN_INCLUDE_DIR}>)
target_include_directories(shadergen_runtime PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shadergen_runtime PUBLIC shadergen_headers
                                        PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# As one unit it builds in a quarter of the time, and a dispatch's steps inline into each other.
set_target_properties(shadergen_runtime PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
shadergen_enable_warnings(shadergen_runtime)

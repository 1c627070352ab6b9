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

# Tuning files, and whether a kernel fits a device. It cannot open a device.
add_library(shadergen_format STATIC
  format/device_info.cpp format/fault.cpp format/number_text.cpp format/stage_limits.cpp
  format/support.cpp format/trace.cpp format/tuning.cpp)

# It holds the objects of shadergen_format, so that a program links a single archive.
add_library(shadergen_runtime STATIC $<TARGET_OBJECTS:shadergen_format>
  vulkan/commands/chain.cpp
  vulkan/commands/commands.cpp vulkan/commands/descriptors.cpp vulkan/commands/dispatch.cpp
  vulkan/commands/fields.cpp vulkan/commands/hazards.cpp vulkan/commands/named_arguments.cpp
  vulkan/commands/prerequisites.cpp vulkan/commands/queue.cpp vulkan/commands/recording.cpp
  vulkan/commands/spans.cpp vulkan/commands/timing.cpp
  vulkan/device/api.cpp vulkan/device/device.cpp vulkan/device/features.cpp
  vulkan/device/instance.cpp vulkan/device/loader.cpp vulkan/device/logical_device.cpp
  vulkan/device/properties.cpp vulkan/device/selection.cpp vulkan/memory/allocator.cpp
  vulkan/memory/buffers.cpp vulkan/memory/free_list.cpp vulkan/memory/images.cpp
  vulkan/memory/samplers.cpp vulkan/pipeline/entry_point.cpp
  vulkan/pipeline/pipeline_cache.cpp vulkan/pipeline/pipelines.cpp
  vulkan/pipeline/statistics.cpp)
target_link_libraries(shadergen_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

foreach(name format runtime)
  set(target shadergen_${name})
  add_library(shadergen::${name} ALIAS ${target})
  target_include_directories(${target} SYSTEM PUBLIC
    $<BUILD_INTERFACE:${SHADERGEN_VULKAN_INCLUDE_DIR}>)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC shadergen_headers)
  # As one unit it builds in a quarter of the time, and a dispatch's steps inline into each other.
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # The group names the object file, and an archive should not hold two of one name.
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  shadergen_enable_warnings(${target})
endforeach()

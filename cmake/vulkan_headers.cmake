# Sets SHADERGEN_VULKAN_INCLUDE_DIR. Only Vulkan's headers are needed: the loader is opened at run
# time.
function(shadergen_find_vulkan_headers)
  find_path(SHADERGEN_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK
            PATH_SUFFIXES include DOC "The folder that holds vulkan/vulkan_core.h")
endfunction()

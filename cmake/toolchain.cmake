# The libraries that the generator links. Put a prefix on CMAKE_PREFIX_PATH to take the shader
# toolchain from it; the rest is then still found on the system.

find_package(Threads REQUIRED)

# shadergen_import(<name> HEADER <file> [PACKAGES <names>...] [TARGETS <choices>...]
#   [LIBRARIES <names or choices a|b>...] [PROJECT <name, if another>]) declares shadergen_ext::<name>.
# It takes the first of the targets from the library's CMake packages. Some come with none, as
# shaderc mostly does and as parts of the Vulkan SDK do, and for those it links the libraries.
function(shadergen_import name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;PROJECT" "PACKAGES;TARGETS;LIBRARIES")
  find_path(SHADERGEN_${name}_INCLUDE_DIR ${arg_HEADER} PATHS ENV VULKAN_SDK PATH_SUFFIXES include)
  set(headers ${SHADERGEN_${name}_INCLUDE_DIR})
  foreach(package IN LISTS arg_PACKAGES)
    find_package(${package} CONFIG QUIET PATHS ENV VULKAN_SDK)
  endforeach()
  set(links "")
  foreach(target IN LISTS arg_TARGETS)
    if(TARGET ${target} AND NOT links)
      set(links ${target})
    endif()
  endforeach()
  # mimalloc has a folder for each version.
  if(links AND NOT headers)
    get_target_property(folders ${links} INTERFACE_INCLUDE_DIRECTORIES)
    find_path(SHADERGEN_${name}_INCLUDE_DIR ${arg_HEADER} PATHS ${folders} NO_CMAKE_FIND_ROOT_PATH)
    set(headers ${SHADERGEN_${name}_INCLUDE_DIR})
  endif()
  if(NOT headers)
    message(FATAL_ERROR "${name} was not found: install it, or put the prefix that has "
                        "include/${arg_HEADER} on CMAKE_PREFIX_PATH")
  endif()
  if(NOT links)
    foreach(choices IN LISTS arg_LIBRARIES)
      string(REPLACE "|" ";" choices ${choices})
      list(GET choices -1 library)
      find_library(SHADERGEN_${library}_LIBRARY NAMES ${choices} NAMES_PER_DIR REQUIRED
                   PATHS ENV VULKAN_SDK PATH_SUFFIXES lib)
      list(APPEND links ${SHADERGEN_${library}_LIBRARY})
    endforeach()
  endif()
  add_library(shadergen_ext::${name} INTERFACE IMPORTED)
  target_include_directories(shadergen_ext::${name} INTERFACE ${headers})
  target_link_libraries(shadergen_ext::${name} INTERFACE ${links})
  # For the licence notices.
  list(APPEND arg_PROJECT ${name})
  list(GET arg_PROJECT 0 project)
  set_property(GLOBAL APPEND PROPERTY SHADERGEN_CONTAINS "${project}=${headers}/${arg_HEADER}")
endfunction()

shadergen_import(cereal HEADER cereal/cereal.hpp PACKAGES cereal TARGETS cereal::cereal)
shadergen_import(cli11 HEADER CLI/CLI.hpp PACKAGES CLI11 TARGETS CLI11::CLI11)
shadergen_import(fmt HEADER fmt/format.h PACKAGES fmt TARGETS fmt::fmt LIBRARIES fmt)
shadergen_import(json PROJECT nlohmann-json HEADER nlohmann/json.hpp
  PACKAGES nlohmann_json TARGETS nlohmann_json::nlohmann_json)
shadergen_import(xxhash HEADER xxhash.h PACKAGES xxHash TARGETS xxHash::xxhash LIBRARIES xxhash)
shadergen_import(yaml PROJECT yaml-cpp HEADER yaml-cpp/parser.h
  PACKAGES yaml-cpp TARGETS yaml-cpp::yaml-cpp yaml-cpp LIBRARIES yaml-cpp)
shadergen_import(zstd HEADER zstd.h
  PACKAGES zstd TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static LIBRARIES zstd)

shadergen_import(spirv_cross PROJECT spirv-cross HEADER spirv_cross/spirv_cross.hpp
  PACKAGES spirv_cross_core spirv_cross_glsl spirv_cross_hlsl spirv_cross_msl
  TARGETS spirv-cross-msl
  LIBRARIES spirv-cross-hlsl spirv-cross-msl spirv-cross-glsl spirv-cross-core)
shadergen_import(spirv_tools PROJECT spirv-tools HEADER spirv-tools/optimizer.hpp
  PACKAGES SPIRV-Tools SPIRV-Tools-opt TARGETS SPIRV-Tools-opt LIBRARIES SPIRV-Tools-opt SPIRV-Tools)
shadergen_import(glslang HEADER glslang/Public/ShaderLang.h
  PACKAGES glslang TARGETS glslang::glslang LIBRARIES glslang)

# Debian 12's shared shaderc is not linked to glslang, so the archive comes first. Homebrew's
# archive holds another glslang than the one that is installed beside it.
set(shadergen_shaderc_choices shaderc_combined|shaderc_shared|shaderc)
if(APPLE)
  set(shadergen_shaderc_choices shaderc_shared|shaderc_combined|shaderc)
endif()
shadergen_import(shaderc HEADER shaderc/shaderc.hpp
  PACKAGES unofficial-shaderc TARGETS unofficial::shaderc::shaderc
  LIBRARIES ${shadergen_shaderc_choices})
target_link_libraries(shadergen_ext::spirv_cross INTERFACE $<TARGET_NAME_IF_EXISTS:spirv-cross-hlsl>)
target_link_libraries(shadergen_ext::shaderc INTERFACE
  $<TARGET_NAME_IF_EXISTS:glslang::SPIRV> shadergen_ext::glslang
  $<TARGET_NAME_IF_EXISTS:glslang::HLSL> shadergen_ext::spirv_tools)

# The libraries that the generator links. Put a prefix on CMAKE_PREFIX_PATH to take the shader
# toolchain from it; the rest is then still found on the system.

find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
foreach(part core glsl hlsl msl)
  find_package(spirv_cross_${part} REQUIRED)
endforeach()
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)

# shadergen_import(<name> HEADER <file> [NAMES <libraries>]) declares shadergen_ext::<name> for a
# library that not every distribution ships a CMake package for.
function(shadergen_import name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER" "NAMES")
  find_path(SHADERGEN_${name}_INCLUDE_DIR ${arg_HEADER} REQUIRED)
  add_library(shadergen_ext::${name} INTERFACE IMPORTED)
  target_include_directories(shadergen_ext::${name} INTERFACE ${SHADERGEN_${name}_INCLUDE_DIR})
  if(arg_NAMES)
    find_library(SHADERGEN_${name}_LIBRARY NAMES ${arg_NAMES} NAMES_PER_DIR REQUIRED)
    target_link_libraries(shadergen_ext::${name} INTERFACE ${SHADERGEN_${name}_LIBRARY})
  endif()
endfunction()

shadergen_import(cli11 HEADER CLI/CLI.hpp)
shadergen_import(cereal HEADER cereal/cereal.hpp)
shadergen_import(xxhash HEADER xxhash.h NAMES xxhash)
shadergen_import(zstd HEADER zstd.h NAMES zstd)
# Debian 12's shared shaderc is not linked to glslang, so the archive comes first.
shadergen_import(shaderc HEADER shaderc/shaderc.hpp NAMES shaderc_combined shaderc)
target_link_libraries(shadergen_ext::shaderc INTERFACE glslang::SPIRV glslang::glslang
                                                       SPIRV-Tools-opt)

# shadergen_add_kernels(<target> SPECS <specs, shaders or folders>...
#   [INCLUDE_DIRS <folders>...] [NAME <of the header>] [NAMESPACE <name>] [DEFINES <KEY=VALUE>...]
#   [ONLY <globs>...] [ONLY_FILE <file>] [OPTIONS <flags of `shadergen build`>...]
#   [COMPRESS] [NO_RUNTIME])
# declares a static library of the kernels, whose users include <NAME.hpp>.

# Paths in DEPFILE are then read the same way by every generator.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(shadergen_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COMPRESS;NO_RUNTIME" "NAME;NAMESPACE;ONLY_FILE"
                        "SPECS;INCLUDE_DIRS;DEFINES;ONLY;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SPECS)
    message(FATAL_ERROR "shadergen_add_kernels(${target}) needs SPECS; "
                        "it does not know: '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT TARGET shadergen::shadergen)
    message(FATAL_ERROR "There is no shadergen for this machine: set SHADERGEN_EXECUTABLE")
  endif()
  if(NOT arg_NO_RUNTIME AND NOT SHADERGEN_VULKAN_INCLUDE_DIR)
    message(FATAL_ERROR "shadergen::runtime needs Vulkan's headers: install libvulkan-dev or the "
                        "Vulkan SDK, set SHADERGEN_VULKAN_INCLUDE_DIR, or pass NO_RUNTIME")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME ${target})
  endif()
  if(NOT arg_NAMESPACE)
    string(MAKE_C_IDENTIFIER ${arg_NAME} arg_NAMESPACE)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.shadergen)
  set(base ${folder}/${arg_NAME})
  set(flags --name ${arg_NAME} --namespace ${arg_NAMESPACE} ${arg_OPTIONS})
  # Inputs that are files are named to the build system, so that generated ones are made first.
  set(files "")
  foreach(path IN LISTS arg_SPECS)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND flags ${path})
    if(NOT IS_DIRECTORY ${path})
      list(APPEND files ${path})
    endif()
  endforeach()
  foreach(path IN LISTS arg_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    list(APPEND flags -I ${path})
  endforeach()
  if(arg_ONLY_FILE)
    cmake_path(ABSOLUTE_PATH arg_ONLY_FILE NORMALIZE)
    list(APPEND flags --only-file ${arg_ONLY_FILE})
    list(APPEND files ${arg_ONLY_FILE})
  endif()
  list(TRANSFORM arg_DEFINES PREPEND -D)
  list(TRANSFORM arg_ONLY PREPEND --only=)
  list(APPEND flags ${arg_DEFINES} ${arg_ONLY})
  if(arg_COMPRESS)
    list(APPEND flags --compress)
  endif()
  if(MSVC OR EMSCRIPTEN)
    list(APPEND flags --portable)
  endif()

  # Make reruns a command only for a newer file, so the flags are kept in one.
  file(GENERATE OUTPUT ${folder}.flags CONTENT "${flags}")
  # The stamp's path is relative, as a depfile's target cannot hold every character.
  add_custom_command(OUTPUT ${folder}.stamp
    BYPRODUCTS ${base}.cpp ${base}.hpp ${base}.base.hpp
    COMMAND shadergen::shadergen build ${flags} -o ${folder}
            --stamp ${target}.shadergen.stamp --depfile ${folder}.d
    DEPENDS shadergen::shadergen ${folder}.flags ${files}
    DEPFILE ${folder}.d
    COMMENT "Generating the kernels of ${target}"
    VERBATIM)

  add_library(${target} STATIC ${base}.cpp ${folder}.stamp)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(NOT arg_NO_RUNTIME)
    target_link_libraries(${target} PUBLIC shadergen::runtime)
  endif()
  if(arg_COMPRESS)
    find_path(SHADERGEN_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
    find_library(SHADERGEN_ZSTD_LIBRARY zstd REQUIRED)
    target_include_directories(${target} PRIVATE ${SHADERGEN_ZSTD_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${SHADERGEN_ZSTD_LIBRARY})
  endif()
endfunction()

cmake_policy(POP)

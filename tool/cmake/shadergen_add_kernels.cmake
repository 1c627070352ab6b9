# shadergen_add_kernels(<target> SPECS <specs, shaders or folders>...
#   [INCLUDE_DIRS <folders>...] [NAME <of the header>] [NAMESPACE <name>] [DEFINES <KEY=VALUE>...]
#   [ONLY <globs>...] [ONLY_FILE <file>] [OPTIONS <flags of `shadergen build`>...]
#   [COMPRESS] [NO_RUNTIME] [OBJECT] [EMIT c [SYMBOLS <DATA,LENGTH>]])
# declares a static or an object library of the kernels, whose users include <NAME.hpp>, or for C
# <NAME.h>.
#
# shadergen_has_extension(<variable> <GLSL extension>) sets the variable to ON or OFF.

# Paths in DEPFILE are then read the same way by every generator.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Appends each value, after `prefix`, to the list. A generator expression may give any number.
function(_shadergen_append_flags list prefix)
  foreach(value IN LISTS ARGN)
    if(value MATCHES "^\\$<")
      list(APPEND ${list}
           "$<$<NOT:$<STREQUAL:${value},>>:${prefix}$<JOIN:${value},$<SEMICOLON>${prefix}>>")
    else()
      list(APPEND ${list} "${prefix}${value}")
    endif()
  endforeach()
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

function(shadergen_has_extension variable extension)
  set(program "")
  if(TARGET shadergen::shadergen)
    get_target_property(imported shadergen::shadergen IMPORTED)
    if(imported)
      get_target_property(program shadergen::shadergen LOCATION)
    endif()
  endif()
  if(NOT EXISTS "${program}")
    message(FATAL_ERROR "shadergen_has_extension needs a shadergen that is already built: use "
                        "find_package, or leave kernels out with a spec's 'requires'")
  endif()
  execute_process(COMMAND ${program} extensions ${extension} OUTPUT_VARIABLE answer
                  COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program})
  if(answer STREQUAL "")
    set(${variable} OFF PARENT_SCOPE)
  else()
    set(${variable} ON PARENT_SCOPE)
  endif()
endfunction()

function(shadergen_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COMPRESS;NO_RUNTIME;OBJECT"
                        "NAME;NAMESPACE;ONLY_FILE;EMIT;SYMBOLS"
                        "SPECS;INCLUDE_DIRS;DEFINES;ONLY;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SPECS)
    message(FATAL_ERROR "shadergen_add_kernels(${target}) needs SPECS; "
                        "it does not know: '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT TARGET shadergen::shadergen)
    message(FATAL_ERROR "There is no shadergen for this machine: set SHADERGEN_EXECUTABLE")
  endif()
  set(emit_flags "")
  set(endings .cpp .hpp .base.hpp)
  if(arg_EMIT STREQUAL "c")
    set(endings .c .h)
    set(arg_NO_RUNTIME ON)
    list(APPEND emit_flags --emit c)
  elseif(arg_EMIT AND NOT arg_EMIT STREQUAL "cpp")
    message(FATAL_ERROR "shadergen_add_kernels(${target}): EMIT is c or cpp, not ${arg_EMIT}")
  endif()
  if(arg_SYMBOLS)
    list(APPEND emit_flags --symbols ${arg_SYMBOLS})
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

  set(flags "")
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
  _shadergen_append_flags(flags -D ${arg_DEFINES})
  _shadergen_append_flags(flags --only= ${arg_ONLY})
  set(inputs "${flags}")
  list(PREPEND flags --name ${arg_NAME} --namespace ${arg_NAMESPACE} ${emit_flags} ${arg_OPTIONS})
  if(arg_COMPRESS)
    list(APPEND flags --compress)
  endif()
  if(MSVC OR EMSCRIPTEN)
    list(APPEND flags --portable)
  else()
    list(APPEND flags --bin-file)
  endif()

  # Configurations share their kernels, unless the flags can differ between them.
  set(name ${target}.shadergen)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config AND flags MATCHES "\\$<")
    set(name ${target}.$<CONFIG>.shadergen)
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  list(TRANSFORM endings PREPEND ${folder}/${arg_NAME} OUTPUT_VARIABLE outputs)
  list(GET outputs 0 code)

  # CMake adds each depfile to those it has read for Make, so a removed input would stay for ever.
  set(forget_inputs "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(forget_inputs
        COMMAND ${CMAKE_COMMAND} -E rm -f CMakeFiles/${target}.dir/compiler_depend.internal)
  endif()

  # Make reruns a command only for a newer file, so the flags are kept in one.
  file(GENERATE OUTPUT ${folder}.flags CONTENT "${flags}")
  # The paths that go into the depfile are relative, as it cannot hold every character.
  add_custom_command(OUTPUT ${folder}.stamp
    COMMAND shadergen::shadergen build ${flags} -o ${name}
            --stamp ${name}.stamp --depfile ${folder}.d --watch-outputs
    ${forget_inputs}
    DEPENDS shadergen::shadergen ${folder}.flags ${files}
    DEPFILE ${folder}.d
    COMMENT "Generating the kernels of ${target}"
    VERBATIM COMMAND_EXPAND_LISTS)
  # The sources belong to a step of their own. Ninja 1.11 disregards the stamp's date in a step that
  # leaves an output unchanged, and would miss a shader that was saved meanwhile.
  add_custom_command(OUTPUT ${folder}.done
    BYPRODUCTS ${outputs}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}.done
    DEPENDS ${folder}.stamp
    COMMENT "The kernels of ${target} are up to date"
    VERBATIM)

  set(type STATIC)
  if(arg_OBJECT)
    set(type OBJECT)
  endif()
  add_library(${target} ${type} ${code} ${folder}.done)
  # NAME.c also compiles as C++, for a project that has no C compiler.
  set(language CXX)
  if(arg_EMIT STREQUAL "c" AND CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()
  # The library is only data, so LTO gains nothing, and would leave reading the .bin file to the
  # link. Clang takes some flags only together with -flto.
  set(no_lto "")
  if(NOT MSVC AND NOT EMSCRIPTEN)
    set(no_lto -fno-lto)
    if(CMAKE_${language}_COMPILER_ID MATCHES "Clang")
      list(APPEND no_lto -fno-sanitize=cfi -fno-whole-program-vtables
                         -fno-virtual-function-elimination)
    endif()
  endif()
  # A source's options come after those that a user adds to the target.
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES ITEMS "")
    string(REPLACE "$<CONFIG>" "${config}" source ${code})
    set_source_files_properties(${source} PROPERTIES
                                LANGUAGE ${language} COMPILE_OPTIONS "${no_lto}")
  endforeach()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF
    SHADERGEN_INPUTS "${inputs}" SHADERGEN_OPTIONS "${arg_OPTIONS}")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  if(NOT arg_EMIT STREQUAL "c")
    target_compile_features(${target} PUBLIC cxx_std_20)
  endif()
  if(NOT arg_NO_RUNTIME)
    target_link_libraries(${target} PUBLIC shadergen::runtime)
  endif()
  if(arg_COMPRESS)
    find_path(SHADERGEN_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
    find_library(SHADERGEN_ZSTD_LIBRARY NAMES zstd zstd_static REQUIRED)
    target_include_directories(${target} PRIVATE ${SHADERGEN_ZSTD_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${SHADERGEN_ZSTD_LIBRARY})
  endif()
endfunction()

cmake_policy(POP)

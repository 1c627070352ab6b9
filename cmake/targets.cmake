# How this project's own targets are declared.

function(shadergen_enable_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W2 /utf-8 /bigobj $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS NOMINMAX)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                             $<$<BOOL:${SHADERGEN_WERROR}>:-Werror>)
  endif()
  # Each inline function is a section, and a plain object file for Windows holds 32,767.
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
  endif()
  # GCC 12 warns falsely inside std::string, std::variant and std::optional once they are inlined.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
  # Clang blames the caller for what libstdc++ 12's std::stable_sort uses.
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()

# On Windows, the manifest makes a program's arguments, environment and paths UTF-8. The limits on
# input assume the stack that other systems give.
function(shadergen_program target)
  shadergen_enable_warnings(${target})
  set(stack_bytes 8388608)
  if(MSVC)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/windows/program.manifest)
    target_link_options(${target} PRIVATE /STACK:${stack_bytes})
  elseif(WIN32)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/windows/program.rc)
    target_link_options(${target} PRIVATE LINKER:--stack,${stack_bytes})
  endif()
endfunction()

# A unity build parses the common headers once a target already.
function(shadergen_reuse_headers target owner)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} REUSE_FROM ${owner})
    # A precompiled header fits only code that is generated in the same way.
    get_target_property(position_independent ${owner} POSITION_INDEPENDENT_CODE)
    if(position_independent)
      set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
  endif()
endfunction()

# shadergen_stage(<folder> SOURCES ... [USES <targets in its headers>] [HIDES <private targets>])
# declares shadergen_<folder>, one stage of the generator.
function(shadergen_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;HIDES")
  add_library(shadergen_${name} STATIC ${arg_SOURCES})
  target_link_libraries(shadergen_${name} PUBLIC ${arg_USES} PRIVATE ${arg_HIDES})
  shadergen_enable_warnings(shadergen_${name})
  if(NOT name STREQUAL "base")
    shadergen_reuse_headers(shadergen_${name} shadergen_base)
  endif()
endfunction()

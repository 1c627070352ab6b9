add_executable(shadergen_glslc main.cpp)
add_executable(shadergen::glslc ALIAS shadergen_glslc)
set_target_properties(shadergen_glslc PROPERTIES OUTPUT_NAME shadergen-glslc EXPORT_NAME glslc)
target_link_libraries(shadergen_glslc PRIVATE shadergen_bare shadergen_glslc_calls)
shadergen_program(shadergen_glslc)

# It starts once for each variant, and loading shared libraries would be most of its time.
include(CheckLinkerFlag)
check_linker_flag(CXX -static SHADERGEN_CAN_LINK_STATICALLY)
if(SHADERGEN_CAN_LINK_STATICALLY AND NOT MSVC AND NOT SHADERGEN_SANITIZE AND NOT SHADERGEN_FUZZ)
  target_link_options(shadergen_glslc PRIVATE -static)
  # For the licence notices.
  foreach(library c mingw32 stdc++ winpthread)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.a
                    OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(IS_ABSOLUTE "${archive}")
      set_property(GLOBAL APPEND PROPERTY SHADERGEN_CONTAINS "lib${library}=${archive}")
    endif()
  endforeach()
endif()

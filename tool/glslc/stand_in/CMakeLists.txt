add_executable(shadergen_glslc main.cpp)
add_executable(shadergen::glslc ALIAS shadergen_glslc)
set_target_properties(shadergen_glslc PROPERTIES OUTPUT_NAME shadergen-glslc EXPORT_NAME glslc)
target_link_libraries(shadergen_glslc PRIVATE shadergen_bare shadergen_glslc_calls)
shadergen_enable_warnings(shadergen_glslc)

# It starts once for each variant, and loading shared libraries would be most of its time.
include(CheckLinkerFlag)
check_linker_flag(CXX -static SHADERGEN_CAN_LINK_STATICALLY)
if(SHADERGEN_CAN_LINK_STATICALLY AND NOT SHADERGEN_SANITIZE AND NOT SHADERGEN_FUZZ)
  target_link_options(shadergen_glslc PRIVATE -static)
endif()

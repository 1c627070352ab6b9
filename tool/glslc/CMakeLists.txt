# The stand-in links this, so it uses nothing but the standard library.
add_library(shadergen_glslc_calls STATIC arguments.cpp record.cpp)
target_include_directories(shadergen_glslc_calls PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tool>)
shadergen_enable_warnings(shadergen_glslc_calls)

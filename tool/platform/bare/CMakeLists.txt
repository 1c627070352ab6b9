add_library(shadergen_bare STATIC bare.cpp)
target_include_directories(shadergen_bare PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tool>)
shadergen_enable_warnings(shadergen_bare)

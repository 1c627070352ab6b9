shadergen_stage(base
  SOURCES diagnostic.cpp distinct_names.cpp hash.cpp real_number.cpp source.cpp text.cpp
  USES shadergen_ext::fmt
  HIDES shadergen_ext::xxhash)
set_target_properties(shadergen_base PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(shadergen_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tool>)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(shadergen_base PRIVATE
    <algorithm> <filesystem> <functional> <map> <memory> <optional> <span> <string>
    <unordered_map> <variant> <vector> <fmt/format.h>)
endif()

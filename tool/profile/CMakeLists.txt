shadergen_stage(profile
  SOURCES check.cpp read.cpp
  USES shadergen_emit shadergen::format
  HIDES nlohmann_json::nlohmann_json)

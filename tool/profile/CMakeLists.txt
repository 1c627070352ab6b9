shadergen_stage(profile
  SOURCES check.cpp read.cpp
  USES shadergen_emit shadergen::runtime
  HIDES nlohmann_json::nlohmann_json)

shadergen_stage(profile
  SOURCES check.cpp read.cpp
  USES shadergen_emit shadergen::format
  HIDES shadergen_reflect nlohmann_json::nlohmann_json)

shadergen_stage(report
  SOURCES records.cpp summary.cpp suppressions.cpp
  USES shadergen_platform
  HIDES nlohmann_json::nlohmann_json shadergen_sanitize)

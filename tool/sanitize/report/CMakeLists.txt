shadergen_stage(report
  SOURCES records.cpp summary.cpp suppressions.cpp
  USES shadergen_platform
  HIDES shadergen_ext::json shadergen_sanitize)

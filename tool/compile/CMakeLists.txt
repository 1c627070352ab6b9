shadergen_stage(compile
  SOURCES compilation.cpp front_end.cpp history.cpp messages.cpp module_cache.cpp report.cpp
          jobs.cpp include_tracker.cpp
  USES shadergen_project shadergen_reflect
  HIDES shadergen_optimize shadergen_wgsl)

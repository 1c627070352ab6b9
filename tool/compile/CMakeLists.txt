shadergen_stage(compile
  SOURCES compilation.cpp front_end.cpp history.cpp messages.cpp module_cache.cpp report.cpp
          translate.cpp units.cpp
  USES shadergen_project shadergen_reflect
  HIDES shadergen_optimize shadergen_wgsl)

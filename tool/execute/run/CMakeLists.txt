shadergen_stage(run SOURCES run.cpp sources.cpp watch.cpp
  USES shadergen_compile shadergen_compiler shadergen_dispatch)

shadergen_stage(run SOURCES run.cpp sources.cpp watch.cpp
  USES shadergen_emit shadergen_dispatch)

shadergen_stage(run SOURCES flag_launch.cpp run.cpp sources.cpp spec_launch.cpp
  USES shadergen_launch)

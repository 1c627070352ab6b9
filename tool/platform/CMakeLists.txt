shadergen_stage(platform SOURCES files.cpp jobserver.cpp parallel.cpp
  USES shadergen_base Threads::Threads)

shadergen_stage(platform
  SOURCES arena.cpp crash.cpp driver_crash.cpp file_clock.cpp files.cpp folders.cpp jobserver.cpp parallel.cpp
          process.cpp terminal.cpp
  USES shadergen_base Threads::Threads)

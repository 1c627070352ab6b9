if(WIN32)
  set(sources watchdog.cpp windows/crashes.cpp windows/jobserver.cpp windows/process.cpp
              windows/system.cpp windows/terminal.cpp)
else()
  set(sources posix/crashes.cpp posix/jobserver.cpp posix/process.cpp posix/system.cpp
              posix/terminal.cpp)
  if(APPLE)
    list(APPEND sources watchdog.cpp posix/macos.cpp)
  else()
    list(APPEND sources posix/linux.cpp)
  endif()
endif()
shadergen_stage(platform
  SOURCES arena.cpp crash.cpp driver_crash.cpp file_clock.cpp files.cpp folders.cpp jobserver.cpp
          parallel.cpp process.cpp ${sources}
  USES shadergen_bare shadergen_base Threads::Threads
  HIDES ${CMAKE_DL_LIBS})

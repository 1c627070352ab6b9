# This machine, with Clang and libc++ 16, from Debian's clang-16 and libc++-16-dev.
set(CMAKE_C_COMPILER clang-16)
set(CMAKE_CXX_COMPILER clang++-16)
set(CMAKE_CXX_FLAGS_INIT -stdlib=libc++)

# Linux on 32-bit x86, with Debian's g++-i686-linux-gnu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_C_COMPILER i686-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER i686-linux-gnu-g++)
# So that qemu-user needs no sysroot.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

# macOS on Arm, with the zig on the PATH, which brings that system's headers and a libc++.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
# zig turns UBSan on in unoptimised code.
set(CMAKE_C_COMPILER zig cc -target aarch64-macos -fno-sanitize=undefined)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos -fno-sanitize=undefined)
set(CMAKE_AR llvm-ar-19)
set(CMAKE_RANLIB llvm-ranlib-19)
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-19)
# zig builds its libc++ at the first link, which a build of libraries alone need not wait for.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

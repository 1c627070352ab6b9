name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The machines for Windows and macOS have no Vulkan driver.
  NEEDS_A_DEVICE: ^(device_test|graphics_test|wgsl_test\.WgslRun)\.

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ./run test

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: >-
          brew install cereal cli11 fmt glslang googletest mimalloc ninja nlohmann-json shaderc
          spirv-cross spirv-tools vulkan-headers xxhash yaml-cpp zstd
      - run: cmake --preset system
      - run: cmake --build --preset system
      - run: ctest --preset system -E "$NEEDS_A_DEVICE"

  windows-msvc:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v4
      - shell: cmd
        run: |
          set VSWHERE="%ProgramFiles(x86)%\Microsoft Visual Studio\Installer\vswhere.exe"
          for /f "delims=" %%p in ('%VSWHERE% -latest -property installationPath') do call "%%p\VC\Auxiliary\Build\vcvars64.bat"
          set VCPKG_ROOT=%VCPKG_INSTALLATION_ROOT%
          cmake --preset msvc && cmake --build --preset msvc && ctest --preset msvc -E "%NEEDS_A_DEVICE%"

  windows-msys2:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: >-
            cc:p cereal:p cli11:p cmake:p fmt:p glslang:p gtest:p ninja:p nlohmann-json:p python:p
            shaderc:p spirv-cross:p spirv-tools:p vulkan-headers:p xxhash:p yaml-cpp:p zstd:p
      - run: cmake --preset system
      - run: cmake --build --preset system
      - run: ctest --preset system -E "$NEEDS_A_DEVICE"

# It needs no device, and its fuzzer needs no shader toolchain.
shadergen_stage(arrays SOURCES array.cpp compare.cpp npy.cpp poison.cpp region.cpp
  USES shadergen_platform shadergen::headers)

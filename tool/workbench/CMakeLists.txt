# The .npy reader stands alone, so that its fuzzer needs no shader toolchain.
shadergen_stage(npy SOURCES npy.cpp USES shadergen_base shadergen::headers)
shadergen_stage(workbench
  SOURCES compare.cpp describe.cpp operand.cpp run.cpp watch.cpp
  USES shadergen_compiler shadergen_driver shadergen_npy)

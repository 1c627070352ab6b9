# Arrays stand alone, so that their fuzzer needs no shader toolchain.
shadergen_stage(npy SOURCES array.cpp compare.cpp npy.cpp USES shadergen_platform shadergen::headers)
shadergen_stage(workbench
  SOURCES bindings.cpp describe.cpp driver_crash.cpp operand.cpp poison.cpp run.cpp watch.cpp
  USES shadergen_compiler shadergen_emit shadergen_npy)

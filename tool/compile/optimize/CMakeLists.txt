shadergen_stage(optimize
  SOURCES debug_lines.cpp disassemble.cpp known_faults.cpp optimize.cpp passes.cpp survey.cpp
          validate.cpp
  USES shadergen_toolchain
  HIDES SPIRV-Tools-opt)

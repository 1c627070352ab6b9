shadergen_stage(optimize
  SOURCES debug_lines.cpp disassemble.cpp heuristics.cpp known_faults.cpp optimize.cpp
          passes.cpp validate.cpp
  USES shadergen_toolchain
  HIDES shadergen_platform shadergen_ext::spirv_tools)

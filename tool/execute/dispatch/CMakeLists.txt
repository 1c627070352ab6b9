shadergen_stage(dispatch
  SOURCES bound_array.cpp device_array.cpp device_executor.cpp device_workload.cpp dispatch.cpp
          executor.cpp findings.cpp interpreter.cpp loaded_kernel.cpp statistics.cpp
          subgroup_sizes.cpp timing.cpp work.cpp
  USES shadergen_arrays shadergen_compile shadergen_sanitize shadergen::runtime
  HIDES shadergen_emit)

shadergen_stage(dispatch
  SOURCES device_array.cpp dispatch.cpp execution.cpp logged_device.cpp timing.cpp
  USES shadergen_arrays shadergen_reflect shadergen::runtime)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/python_reference.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
file(READ ${script} text)
file(CONFIGURE OUTPUT python_reference.inc CONTENT "R\"python(@text@)python\"" @ONLY)

shadergen_stage(kernel_test
  SOURCES case_run.cpp device_process.cpp junit.cpp narrow_sums.cpp python_reference.cpp report.cpp
          suite.cpp unused_names.cpp
  USES shadergen_launch
  HIDES shadergen_ext::json)
target_include_directories(shadergen_kernel_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

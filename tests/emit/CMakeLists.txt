shadergen_test(emit SOURCES emit_test.cpp
  USES shadergen_glsl shadergen_optimize shadergen_emit shadergen_ext::json)
if(WIN32)
  shadergen_skipped_test(emit_test.Compiled "it runs the compiler through a POSIX shell")
  set_tests_properties(emit_test.Compiled PROPERTIES LABELS unit)
  return()
endif()
target_sources(emit_test PRIVATE compiled_test.cpp)
set_source_files_properties(compiled_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SHADERGEN_CXX="${CMAKE_CXX_COMPILER}")

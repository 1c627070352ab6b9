shadergen_test(compile SOURCES optimize_test.cpp USES shadergen_glsl shadergen_optimize)
shadergen_test(differential INTEGRATION SOURCES differential_test.cpp random_program.cpp
  USES shadergen::compiler shadergen_spirv shadergen_test_device)

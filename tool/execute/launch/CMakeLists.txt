shadergen_stage(launch
  SOURCES cases.cpp catalogue.cpp launch_spec.cpp launcher.cpp names.cpp tensor.cpp test_spec.cpp
          watch.cpp
  USES shadergen_dispatch shadergen_formula)

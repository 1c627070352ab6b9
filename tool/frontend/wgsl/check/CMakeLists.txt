shadergen_stage(wgsl_check
  SOURCES aliasing.cpp call.cpp check.cpp declaration.cpp entry.cpp evaluate_builtins.cpp
          evaluate_operators.cpp expression.cpp operator.cpp statement.cpp type.cpp uniformity.cpp
  USES shadergen_wgsl_ast)

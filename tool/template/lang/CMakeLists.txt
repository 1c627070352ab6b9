shadergen_stage(lang
  SOURCES budget.cpp builtins.cpp evaluator.cpp format.cpp functions.cpp lang.cpp lexer.cpp
          meter.cpp methods.cpp modules.cpp operators.cpp parse_number.cpp parser.cpp scope.cpp
          value.cpp
  USES shadergen_base)

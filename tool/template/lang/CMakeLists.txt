shadergen_stage(lang
  SOURCES budget.cpp evaluator.cpp format.cpp functions.cpp lexer.cpp library.cpp methods.cpp
          modules.cpp operators.cpp parser.cpp value.cpp
  USES shadergen_base)

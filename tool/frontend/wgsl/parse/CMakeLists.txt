shadergen_stage(wgsl_parse
  SOURCES attribute.cpp declaration.cpp expression.cpp lexer.cpp order.cpp parse.cpp statement.cpp
          unicode.cpp
  USES shadergen_wgsl_ast)

shadergen_stage(dialect
  SOURCES brace_grammar.cpp brace_parser.cpp dialect.cpp dollar_helpers.cpp dollar_parser.cpp
          expander.cpp expansion.cpp jinja.cpp renderer.cpp rules.cpp tera.cpp
  USES shadergen_lang)

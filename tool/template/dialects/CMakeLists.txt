shadergen_stage(dialects
  SOURCES brace_grammar.cpp brace_parser.cpp dialect.cpp dollar_helpers.cpp dollar_parser.cpp
          expander.cpp expansion.cpp jinja.cpp jinja_frames.cpp renderer.cpp rules.cpp
          shader_text.cpp tera.cpp turns.cpp
  USES shadergen_lang)

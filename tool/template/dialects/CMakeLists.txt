shadergen_stage(dialects
  SOURCES dialect.cpp expander.cpp expansion.cpp loop_iterator.cpp markup.cpp outline.cpp
          renderer.cpp shader_text.cpp table.cpp
          braces/filters.cpp braces/grammar.cpp braces/markup.cpp braces/parser.cpp
          plain.cpp
          dollar/dollar.cpp dollar/helpers.cpp dollar/parser.cpp
          jinja2/frames.cpp jinja2/jinja2.cpp jinja2/parser.cpp
          tera/parser.cpp tera/tera.cpp
          tera_or_jinja2.cpp
  USES shadergen_lang)

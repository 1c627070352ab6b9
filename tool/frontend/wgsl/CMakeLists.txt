shadergen_stage(wgsl
  SOURCES ast/builtins.cpp ast/module.cpp ast/number.cpp ast/overloads.cpp ast/symbols.cpp
          ast/types.cpp check/aliasing.cpp check/call.cpp check/declaration.cpp check/entry.cpp
          check/evaluate_builtins.cpp check/evaluate_operators.cpp check/expression.cpp
          check/operator.cpp check/statement.cpp check/type.cpp check/uniformity.cpp
          lower/builtin.cpp lower/expression.cpp lower/memory.cpp lower/module.cpp
          lower/operator.cpp lower/override.cpp lower/statement.cpp lower/texture.cpp
          lower/types.cpp lower/view.cpp parse/attribute.cpp parse/declaration.cpp
          parse/expression.cpp parse/lexer.cpp parse/order.cpp parse/statement.cpp parse/unicode.cpp
          wgsl.cpp
  USES shadergen_base shadergen_spirv
  HIDES shadergen::headers)

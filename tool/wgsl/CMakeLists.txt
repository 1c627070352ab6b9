shadergen_stage(wgsl
  SOURCES
    aliasing.cpp builtins.cpp check_call.cpp check_declaration.cpp check_entry.cpp
    check_expression.cpp check_operator.cpp check_statement.cpp check_type.cpp emit_builtin.cpp
    emit_expression.cpp emit_memory.cpp emit_module.cpp emit_operator.cpp emit_override.cpp
    emit_statement.cpp emit_texture.cpp emit_types.cpp emit_view.cpp evaluate_builtins.cpp
    evaluate_operators.cpp lexer.cpp module.cpp number.cpp order.cpp overloads.cpp parse_attribute.cpp
    parse_declaration.cpp parse_expression.cpp parse_statement.cpp symbols.cpp types.cpp unicode.cpp
    uniformity.cpp wgsl.cpp writer.cpp
  USES shadergen_base shadergen_ext::spirv_headers)

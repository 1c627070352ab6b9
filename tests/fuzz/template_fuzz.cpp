// Any text gives an expansion or an Error, as an expression and in every dialect.

#include <cstdlib>

#include "dialect/expander.hpp"
#include "lang/evaluator.hpp"
#include "lang/parser.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Source source{"t", std::string(reinterpret_cast<const char*>(data), size)};
  const lang::Bindings params{
      {"n", 3}, {"s", "half"}, {"xs", lang::Items{2, 0.5, "a"}}, {"d", lang::dict_of({{"a", 1}})}};
  const FindSource itself = [&](std::string_view name, const Source&) {
    return name == "t" ? &source : nullptr;
  };
  Expander expander;
  const auto attempt = [](const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      if (error.diagnostics().front().text.empty()) std::abort();
    }
  };
  attempt([&] {
    lang::reset_steps();
    const lang::ScopePtr scope = lang::nested_scope(nullptr, deep_copy(params));
    repr(lang::Evaluator(lang::kPython).value(lang::parse_expression(source), scope));
  });
  attempt([&] { expander.dialect_of(source, Language::glsl, params); });
  for (const Dialect dialect : {Dialect::dollar, Dialect::tera, Dialect::jinja2}) {
    attempt([&] {
      const ExpansionPtr made = expander.expand(source, {dialect, Language::glsl, params, itself});
      for (size_t at = 0; at < made->output.text.size(); at += 1 + at / 4) {
        if (made->position_of(at).offset > size) std::abort();
      }
    });
  }
  return 0;
}

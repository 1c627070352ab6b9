// Any text gives an expansion or an Error in the dialect FUZZED_DIALECT. What comes before a form
// feed is the template "t", and what follows it is a file "u" to include or import.

#include <algorithm>

#include "template/dialects/expander.hpp"
#include "templates.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const size_t cut = std::min(text.find('\f'), size);
  const Source source{"t", text.substr(0, cut)};
  const Source other{"u", text.substr(std::min(cut + 1, size))};
  const FindSource find = [&](std::string_view name, const Source&) {
    return name == "t" ? &source : name == "u" ? &other : nullptr;
  };
  const lang::Bindings params = sample_params();
  const Language language = size % 8 == 0 ? Language::wgsl : Language::glsl;
  const Dialect* fuzzed = parse_dialect(FUZZED_DIALECT, {});
  Expander expander;
  may_be_refused([&] { expander.dialect_of(source, language, params); });
  expander.outline(source, fuzzed);
  may_be_refused(
      [&] { check_origins(*expander.expand(source, {fuzzed, language, params, find})); });
  return 0;
}

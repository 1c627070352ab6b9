// Any text gives preprocessed WGSL or an Error. What comes before a form feed is the shader "t",
// and what follows it is a file "u" to include.

#include <algorithm>

#include "template/dialects/preprocessor/preprocessor.hpp"
#include "templates.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const size_t cut = std::min(text.find('\f'), size);
  const Source source{"t", text.substr(0, cut)};
  const Source other{"u", text.substr(std::min(cut + 1, size))};
  Expander expander;
  const LoadHeader load = [&](const std::string& name, bool /*quoted*/, const Source& /*from*/) {
    if (name != "t" && name != "u") return ExpandedHeader{};
    const Source& file = name == "t" ? source : other;
    return ExpandedHeader{&file, expander.expand(file, {.params = {}, .find = {}})};
  };
  may_be_refused([&] {
    check_origins(
        *preprocess_wgsl(load("t", true, source), {{"N", "3"}}, load, {20'000, "a fuzzer"}));
  });
  return 0;
}

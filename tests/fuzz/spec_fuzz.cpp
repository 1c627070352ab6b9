// Any text gives an Error, or variants with names that are safe as files.

#include <cstdlib>

#include "spec/macros.hpp"
#include "spec/spec.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const Source source = make_source("s", {reinterpret_cast<const char*>(data), size});
    for (const Op& op : load_spec(source, {})) {
      for (const Variant& variant : op.variants) {
        if (variant.name.find_first_of("/\\\n\"") != std::string::npos) std::abort();
        lang::Budget budget;
        macros_of(op, variant, budget);
      }
    }
  } catch (const Error& error) {
    if (error.diagnostics().front().text.empty()) std::abort();
  }
  return 0;
}

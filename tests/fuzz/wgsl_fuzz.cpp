// Any text is refused with a place in it, or gives SPIR-V that validates.

#include <algorithm>
#include <cstdlib>
#include <random>

#include "frontend/wgsl/parse/lexer.hpp"
#include "frontend/wgsl/validation.hpp"
#include "frontend/wgsl/wgsl.hpp"

namespace shadergen::tool::wgsl {
namespace {

void insist(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "{}\n", what);
  std::abort();
}

void try_text(std::string text) {
  const Source source{"fuzz.wgsl", std::move(text)};
  const std::vector<EntryPointInfo> scanned = entry_points_of(source);
  const size_t size = source.text.size();
  try {
    const CompileResult compiled = compile(source, {size % 4 == 1, size % 4 == 2});
    insist(compiled.entry_points.size() == scanned.size(), "the scan miscounts the entry points");
    for (size_t i = 0; i < scanned.size(); ++i) {
      insist(compiled.entry_points[i].name == scanned[i].name, "the scan misnames an entry point");
      const std::string fault = validation_fault(compiled.entry_points[i].spirv, true);
      insist(fault.empty(), fault);
    }
  } catch (const Error& error) {
    insist(error.diagnostics().front().where.line != 0, error.what());
  }
}

// Changes of single bytes seldom get past the checker. This one replaces a token with another of
// its kind, or moves or copies the run of tokens after a ';' or a brace.
std::string change_tokens(std::string text, std::minstd_rand& random) {
  Symbols symbols = Symbols::language();
  const std::vector<Token> tokens = lex(text, symbols).tokens;
  if (tokens.size() < 2) return text;
  const auto pick = [&](auto wanted) {
    size_t i = random() % (tokens.size() - 1);
    while (i + 2 < tokens.size() && !wanted(tokens[i].kind)) ++i;
    return i;
  };
  const auto length = [&](size_t i) { return tokens[i + 1].offset - tokens[i].offset; };
  const size_t target = pick([](Tok /*kind*/) { return true; });
  switch (random() % 4) {
    case 0: {
      const auto boundary = [&] {
        const size_t i = pick([](Tok t) { return t == Tok::semicolon || t >= Tok::open_brace; });
        return tokens[i + 1].offset;
      };
      const auto [first, last] = std::minmax({boundary(), boundary()});
      return text.insert(boundary(), text.substr(first, last - first));
    }
    case 1: {
      // Related words of the language are neighbours.
      const auto word = static_cast<Symbol>((tokens[target].data + random() % 16) % symbols.size());
      return text.replace(tokens[target].offset, length(target), std::string(symbols[word]) + ' ');
    }
    default: {
      const size_t other = pick([&](Tok kind) { return kind == tokens[target].kind; });
      return text.replace(tokens[target].offset, length(target),
                          text.substr(tokens[other].offset, length(other)));
    }
  }
}

}  // namespace
}  // namespace shadergen::tool::wgsl

// Weak, since only libFuzzer has it and only libFuzzer calls the mutator below.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned int seed) {
  std::minstd_rand random(seed);
  if (random() % 3 == 0) return LLVMFuzzerMutate(data, size, capacity);
  const std::string changed = shadergen::tool::wgsl::change_tokens({data, data + size}, random);
  const size_t kept = std::min(changed.size(), capacity);
  std::copy_n(changed.begin(), kept, data);
  return kept;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  shadergen::tool::wgsl::try_text({data, data + size});
  return 0;
}

#include <unordered_map>

#include "base/hash.hpp"
#include "emit/c/symbols.hpp"
#include "emit/cpp/embed.hpp"
#include "emit/cpp/names.hpp"
#include "emit/emitter.hpp"

namespace shadergen::tool {
namespace emission {
namespace {

constexpr std::string_view kCHeader = R"(// The kernels of {quoted}. {notice}
#ifndef {guard}
#define {guard}

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

typedef struct {type} {{
  const char* name;
  const unsigned char* data;  // SPIR-V, aligned for uint32_t
  uint64_t length;            // in bytes
  uint32_t stage;             // a VkShaderStageFlagBits
  uint32_t subgroup_size;     // that the pipeline must have; 0 for any
}} {type};

// Every kernel, in strcmp's order of their names, and then one whose name is null.
extern const {type} {table}[];
extern const uint64_t {count};
{kernels}
#ifdef __cplusplus
}}
#endif

#endif
)";

constexpr std::string_view kAliasStart = R"text(
// Each kernel's symbol stands for a place in those bytes.
#define SHADERGEN_QUOTE(text) #text
#define SHADERGEN_TEXT(macro) SHADERGEN_QUOTE(macro)
#define SHADERGEN_LABEL(name) SHADERGEN_TEXT(__USER_LABEL_PREFIX__) name
#ifdef __ELF__
#define SHADERGEN_DESCRIBE(label, size) ".type " label ",%object\n.size " label "," size "\n"
#else
#define SHADERGEN_DESCRIBE(label, size)
#endif
#define SHADERGEN_ALIAS(name, offset, size)                                          \
  __asm__(".globl " SHADERGEN_LABEL(name) "\n.set " SHADERGEN_LABEL(name) ",{symbol}+" \
          #offset "\n" SHADERGEN_DESCRIBE(SHADERGEN_LABEL(name), #size));
)text";

constexpr std::string_view kArrayStart = R"(#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Woverlength-strings"
#define SHADERGEN_ALIGNED __attribute__((aligned(4)))
#elif defined(_MSC_VER)
#define SHADERGEN_ALIGNED __declspec(align(4))
#elif defined(__cplusplus)
#define SHADERGEN_ALIGNED alignas(4)
#else
#define SHADERGEN_ALIGNED _Alignas(4)
#endif
)";

std::string c_header(const Library& library, const CSymbols& symbols) {
  std::string kernels;
  for (const CKernel& one : symbols.kernels) {
    kernels += fmt::format("\nextern const unsigned char {}[];\nextern const uint64_t {};\n",
                           one.data, one.length);
  }
  return fmt::format(kCHeader, fmt::arg("quoted", literal_of(library.name)),
                     fmt::arg("notice", kNotice), fmt::arg("guard", symbols.guard),
                     fmt::arg("type", symbols.type), fmt::arg("table", symbols.table),
                     fmt::arg("count", symbols.count), fmt::arg("kernels", kernels));
}

std::string_view code_of(const CKernel& one) { return bytes_of(one.kernel->module->spirv); }

void add_arrays(const CSymbols& symbols, std::string& text) {
  text += kArrayStart;
  for (const CKernel& one : symbols.kernels) {
    text += fmt::format("\nSHADERGEN_ALIGNED const unsigned char {}[] = {};\n", one.data,
                        array_initializer(code_of(one)));
  }
}

// Kernels with the same module share its bytes.
void add_assembly(const Library& library, const CSymbols& symbols, bool bin_file, std::string& text,
                  std::vector<OutputFile>& files) {
  const std::string symbol = "shadergen_c_" + word_of(library.name);
  std::string aliases = fmt::format(kAliasStart, fmt::arg("symbol", symbol));
  std::unordered_map<std::string_view, size_t> offsets;
  size_t size = 0;
  for (const CKernel& one : symbols.kernels) {
    const auto [place, is_new] = offsets.emplace(code_of(one), size);
    if (is_new) size += code_of(one).size();
    aliases += fmt::format("SHADERGEN_ALIAS(\"{}\", {}, {})\n", one.data, place->second,
                           code_of(one).size());
  }
  std::string bytes(size, '\0');
  for (const auto& [code, offset] : offsets) code.copy(&bytes[offset], code.size());
  text += bin_file ? as_bin_file(std::move(bytes), symbol, library.name + ".c", files)
                   : as_assembly(bytes, symbol, /*for_c=*/true);
  text += aliases;
}

std::string lengths_and_table(const CSymbols& symbols) {
  std::string lengths;
  std::string rows;
  for (const CKernel& one : symbols.kernels) {
    const size_t size = code_of(one).size();
    lengths += fmt::format("const uint64_t {} = {};\n", one.length, size);
    rows += fmt::format("    {{{}, {}, {}, {:#x}, {}}},\n", literal_of(one.kernel->name), one.data,
                        size, static_cast<uint32_t>(one.kernel->module->interface.stage),
                        one.kernel->subgroup_size);
  }
  return fmt::format(
      "\n{}\nconst {} {}[] = {{\n{}    {{0, 0, 0, 0, 0}}}};\nconst uint64_t {} = {};\n", lengths,
      symbols.type, symbols.table, rows, symbols.count, symbols.kernels.size());
}

}  // namespace
}  // namespace emission

Outputs emit_c(const EmitterInput& input) {
  using namespace emission;
  const Library& library = input.library;
  const CppOptions& options = input.options.cpp;
  check_library_name(library.name);
  if ((options.compress || options.embed_source) && !input.options.kinds.contains("cpp")) {
    fail(Location{}, "--emit c holds only plain SPIR-V; {} needs --emit cpp",
         options.compress ? "--compress" : "--embed-source");
  }
  const CSymbols symbols = symbols_of(library, input.options.symbols);
  std::vector<OutputFile> files{{library.name + ".c"},
                                {library.name + ".h", c_header(library, symbols)}};
  std::string text = fmt::format("// The kernels of {}. {}\n#include \"{}.h\"\n\n",
                                 literal_of(library.name), kNotice, library.name);
  if (options.portable) {
    add_arrays(symbols, text);
  } else {
    add_assembly(library, symbols, options.bin_file, text, files);
  }
  files[0].bytes = std::move(text += lengths_and_table(symbols));
  return {std::move(files)};
}

}  // namespace shadergen::tool

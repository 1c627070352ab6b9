#include "emit/cpp/embed.hpp"

#include <fmt/ranges.h>
#include <zstd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "emit/cpp/names.hpp"

namespace shadergen::tool::emission {
namespace {

constexpr size_t kLineBytes = 256;

constexpr std::string_view kIfNoAssembler =
    "#if !defined(__GNUC__) && !defined(__clang__) || defined(__wasm__)\n";

constexpr std::string_view kAssemblyStart = R"text(#if defined(__APPLE__)
#define SHADERGEN_ENTER ".pushsection __TEXT,__const\n.private_extern {symbol}\n"
#define SHADERGEN_LEAVE ".popsection\n"
#elif defined(_WIN32) || defined(__CYGWIN__)
#define SHADERGEN_ENTER ".section .rdata,\"dr\"\n"
#define SHADERGEN_LEAVE ".text\n"
#else
#define SHADERGEN_ENTER ".pushsection .rodata.{symbol},\"a\"\n.hidden {symbol}\n"
#define SHADERGEN_LEAVE ".popsection\n"
#endif

#ifdef __cplusplus
extern "C" const unsigned char {symbol}[] __asm__("{symbol}");
#endif
__asm__(SHADERGEN_ENTER ".globl {symbol}\n.balign 8\n{symbol}:\n" SHADERGEN_LEAVE);
)text";

constexpr std::string_view kAssemblyEnd = R"text(
#undef SHADERGEN_ENTER
#undef SHADERGEN_LEAVE
)text";

// One text serves every C++ compiler, so that no user needs a flag and every machine writes the
// same file. Numbers that were C++ as well as assembler would take GCC half as long again.
constexpr std::string_view kEitherWay = R"text({if_no_assembler}#define SHADERGEN_BYTES(text) text,
static const char* const {symbol}_text[] = {{
#else
{assembly_start}#define SHADERGEN_BYTES(text) __asm__(SHADERGEN_ENTER text SHADERGEN_LEAVE);
#endif
)text";

constexpr std::string_view kReadingText = R"text(
{if_no_assembler}}};

// This compiler takes no assembler text, so the numbers are read from it at the first use. With
// --portable the program is smaller, and has nothing to read.
static const unsigned long long& {symbol}_first_word() {{
  alignas(8) static unsigned long long words[{words}];
  static const unsigned long long* const first = [] {{
    unsigned long long* word = words;
    for (const char* at : {symbol}_text) {{
      while (*at != '\0') {{
        if (*at++ != 'x') continue;
        for (; *at >= '0'; ++at) {{
          *word = *word << 4 | static_cast<unsigned>(*at <= '9' ? *at - '0' : *at - 'a' + 10);
        }}
        ++word;
      }}
    }}
    return words;
  }}();
  return *first;
}}
#define {symbol} {symbol}_first_word()
#endif
#undef SHADERGEN_BYTES)text";

constexpr std::string_view kIncbin = R"text(
// The assembler searches the -I folders. Unlike __FILE__, that survives -ffile-prefix-map. Under
// link-time optimisation it runs too late to search them, so compile this file with -fno-lto.
#if __has_include(<{file}>)
__asm__(SHADERGEN_ENTER ".incbin \"{file}\"\n" SHADERGEN_LEAVE);
#else
__asm__(SHADERGEN_ENTER ".incbin \"" __FILE__ "{ending}\"\n" SHADERGEN_LEAVE);
#endif
)text";

constexpr std::string_view kInPlace =
    "  return reinterpret_cast<const shadergen::LibraryInfo&>({symbol});\n";

constexpr std::string_view kUnpacking =
    R"(  // Never freed, so that kernels stay valid while static objects are destroyed.
  static const void* const unpacked = [] {{
    void* bytes = ::operator new({size});
    if (ZSTD_decompress(bytes, {size}, &{symbol}, {packed_size}) != {size}) {{
      ::operator delete(bytes);
#ifdef __cpp_exceptions
      throw std::bad_alloc();
#else
      std::abort();
#endif
    }}
    return bytes;
  }}();
  return *static_cast<const shadergen::LibraryInfo*>(unpacked);
)";

std::string compress(std::string_view bytes) {
  // Variants repeat each other from far apart, so a wide window gains more than a high level.
  constexpr int kLevel = 6;
  constexpr int kWindowLog = 24;
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, kWindowLog);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) fail(Location{}, "zstd failed: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string assembly_start(std::string_view symbol) {
  return fmt::format(kAssemblyStart, fmt::arg("symbol", symbol));
}

std::string assembly_start_or_error(std::string_view symbol) {
  return fmt::format(
      "{}#error \"this compiler takes no assembler text: generate with --portable\"\n#endif\n{}",
      kIfNoAssembler, assembly_start(symbol));
}

// Of the directives that both assemblers have, GCC gets through .quad fastest. Clang is twice as
// fast on hexadecimal as on decimal.
std::string quad_literal(std::string_view bytes) {
  constexpr size_t kMostCharsPerByte = 3;
  std::string numbers(kMostCharsPerByte * (bytes.size() + kLineBytes), '\0');
  char* out = numbers.data();
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    uint64_t value = 0;
    std::memcpy(&value, &bytes[at], std::min(sizeof value, bytes.size() - at));
    out =
        std::ranges::copy(std::string_view(at % kLineBytes == 0 ? "\\n\"\n\".quad 0x" : ",0x"), out)
            .out;
    out = std::to_chars(out, out + 2 * sizeof value, value, 16).ptr;
  }
  return fmt::format("\"{}\\n\"", std::string_view(numbers.data(), out));
}

std::string byte_list(std::string_view bytes) {
  std::string text = "{";
  for (size_t at = 0; at < bytes.size(); at += kLineBytes) {
    const std::string_view line = bytes.substr(at, kLineBytes);
    const auto* first = reinterpret_cast<const unsigned char*>(line.data());
    text += fmt::format("\n{},", fmt::join(first, first + line.size(), ","));
  }
  return text + '}';
}

std::string literal_lines(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at <= bytes.size(); at += kLineBytes) {
    (text += '\n') += literal_of(bytes.substr(at, kLineBytes));
  }
  return text;
}

}  // namespace

std::string array_initializer(std::string_view bytes) {
  constexpr size_t kLongestLiteral = 65'000;  // MSVC's, with its pieces joined
  return bytes.size() <= kLongestLiteral ? literal_lines(bytes) : byte_list(bytes);
}

// Compilers read string literals far faster than numbers, but MSVC limits their length. So the
// bytes are cut into the members of a struct, each at a zero byte that its literal's terminator
// then supplies. Only a piece with no such byte goes as numbers.
std::string as_literals(std::string_view bytes, std::string_view symbol) {
  constexpr size_t kPieceBytes = 16'000;
  const size_t total = bytes.size();
  std::string members;
  std::string values;
  for (size_t index = 0; !bytes.empty(); ++index) {
    std::string_view piece = bytes.substr(0, kPieceBytes);
    const size_t zero = piece.rfind('\0');
    if (zero != std::string_view::npos) piece = piece.substr(0, zero + 1);
    values +=
        zero == std::string_view::npos ? byte_list(piece) : literal_lines(piece.substr(0, zero));
    values += ',';
    members += fmt::format("  unsigned char piece_{}[{}];\n", index, piece.size());
    bytes.remove_prefix(piece.size());
  }
  return fmt::format(
      "alignas(8) static const struct {{\n{1}}} {0} = {{{2}\n}};\n"
      "static_assert(sizeof({0}) == {3});\n",
      symbol, members, values, total);
}

// The bytes are in the text itself, because under link-time optimisation the assembler runs at the
// link, where no path to a file is sure to hold.
std::string as_assembly(std::string_view bytes, std::string_view symbol, bool for_c) {
  // This keeps each literal under the length past which -Wpedantic warns: 4,095 characters in C,
  // and 65,536 in C++. Fewer statements compile sooner.
  const size_t statement_bytes = for_c ? 1280 : 16 << 10;
  const auto form = [&](std::string_view pattern) {
    return fmt::format(fmt::runtime(pattern), fmt::arg("if_no_assembler", kIfNoAssembler),
                       fmt::arg("symbol", symbol),
                       fmt::arg("assembly_start", assembly_start(symbol)),
                       fmt::arg("words", (bytes.size() + 7) / 8));
  };
  // In C, each kernel is an array that the linker must know.
  std::string text = for_c ? assembly_start_or_error(symbol) : form(kEitherWay);
  text.reserve(2 * bytes.size());
  for (size_t at = 0; at < bytes.size(); at += statement_bytes) {
    text += for_c ? "__asm__(SHADERGEN_ENTER " : "SHADERGEN_BYTES(";
    text += quad_literal(bytes.substr(at, statement_bytes));
    text += for_c ? " SHADERGEN_LEAVE);\n" : ")\n";
  }
  if (!for_c) text += form(kReadingText);
  text += kAssemblyEnd;
  return text;
}

// The assembler takes the first file of a name that it finds, and compiler caches do not see the
// file, so the name says what it holds.
std::string as_bin_file(std::string bytes, std::string_view symbol, const std::string& source,
                        std::vector<OutputFile>& files) {
  const std::string ending = fmt::format(".{:016x}.bin", hash(bytes).low);
  files.push_back({source + ending, std::move(bytes)});
  return assembly_start_or_error(symbol) +
         fmt::format(kIncbin, fmt::arg("file", source + ending), fmt::arg("ending", ending)) +
         std::string(kAssemblyEnd);
}

std::vector<OutputFile> embed(const Library& library, std::string tables,
                              const CppOptions& options) {
  const std::string outer = namespace_of(library);
  const std::string symbol = fmt::format("shadergen_{}_{}", word_of(outer), scope_of(library));
  const std::string source = library.name + ".cpp";
  const size_t size = tables.size();
  if (options.compress) tables = compress(tables);

  std::string text = fmt::format("// The kernels of {}. {}\n\n", literal_of(library.name), kNotice);
  if (options.compress) text += "#include <zstd.h>\n\n#include <cstdlib>\n#include <new>\n\n";
  const size_t packed_size = tables.size();
  // The bytes go first: whoever sees the new NAME.cpp must find the bytes that it names.
  std::vector<OutputFile> files;
  text += options.portable   ? as_literals(tables, symbol)
          : options.bin_file ? as_bin_file(std::move(tables), symbol, source, files)
                             : as_assembly(tables, symbol);
  const std::string body = fmt::format(fmt::runtime(options.compress ? kUnpacking : kInPlace),
                                       fmt::arg("symbol", symbol), fmt::arg("size", size),
                                       fmt::arg("packed_size", packed_size));
  text += fmt::format(
      "\nnamespace shadergen {{\nstruct LibraryInfo;\n}}\n\n"
      "namespace {0} {{\ninline namespace {1} {{\n\n"
      "const shadergen::LibraryInfo& library() {{\n{2}}}\n\n"
      "}}  // namespace {1}\n}}  // namespace {0}\n",
      outer, scope_of(library), body);

  files.push_back({source, std::move(text)});
  return files;
}

}  // namespace shadergen::tool::emission

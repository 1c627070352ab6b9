#include "emit/embed.hpp"

#include <fmt/ranges.h>
#include <zstd.h>

#include <memory>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "emit/names.hpp"

namespace shadergen::tool::emission {
namespace {

constexpr std::string_view kIncluded =
    R"text(// Compiler caches do not see {file}, so here is its hash.
static_assert(sizeof("{hash}") > 0);

#if !defined(__GNUC__) && !defined(__clang__) || defined(__wasm__)
#error "this compiler has no .incbin: generate the portable form"
#elif defined(__APPLE__)
#define SHADERGEN_ENTER ".pushsection __TEXT,__const\n.private_extern {symbol}\n"
#define SHADERGEN_LEAVE ".popsection\n"
#elif defined(_WIN32) || defined(__CYGWIN__)
#define SHADERGEN_ENTER ".section .rdata,\"dr\"\n"
#define SHADERGEN_LEAVE ".text\n"
#else
#define SHADERGEN_ENTER ".pushsection .rodata.{symbol},\"a\"\n.hidden {symbol}\n"
#define SHADERGEN_LEAVE ".popsection\n"
#endif

// The assembler searches the -I folders. Unlike __FILE__, that survives
// -ffile-prefix-map.
#if __has_include(<{file}>)
#define SHADERGEN_FILE "{file}"
#else
#define SHADERGEN_FILE __FILE__ "{ending}"
#endif

__asm__(SHADERGEN_ENTER
        ".globl {symbol}\n"
        ".balign 8\n"
        "{symbol}:\n"
        ".incbin \"" SHADERGEN_FILE "\"\n" SHADERGEN_LEAVE);
extern "C" const unsigned char {symbol}[] __asm__("{symbol}");

#undef SHADERGEN_ENTER
#undef SHADERGEN_LEAVE
#undef SHADERGEN_FILE
)text";

constexpr std::string_view kInPlace =
    "  return reinterpret_cast<const shadergen::LibraryInfo&>({symbol});\n";

constexpr std::string_view kUnpacking =
    R"(  // Never freed, so that kernels stay valid while static objects are destroyed.
  static const void* const unpacked = [] {{
    void* bytes = ::operator new({size});
    if (ZSTD_decompress(bytes, {size}, &{symbol}, {packed_size}) != {size}) {{
      ::operator delete(bytes);
      throw std::bad_alloc();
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

}  // namespace

// Compilers read string literals far faster than numbers, but MSVC limits their length. So the
// bytes are cut into the members of a struct, each at a zero byte that its literal's terminator
// then supplies. Only a piece with no such byte goes as numbers.
std::string as_literals(std::string_view bytes, std::string_view symbol) {
  constexpr size_t kPieceBytes = 16'000;
  constexpr size_t kLineBytes = 256;
  const size_t total = bytes.size();
  std::string members;
  std::string values;
  for (size_t index = 0; !bytes.empty(); ++index) {
    std::string_view piece = bytes.substr(0, kPieceBytes);
    const size_t zero = piece.rfind('\0');
    if (zero == std::string_view::npos) {
      values += "{";
      for (size_t at = 0; at < piece.size(); at += kLineBytes) {
        const std::string_view line = piece.substr(at, kLineBytes);
        const auto* first = reinterpret_cast<const unsigned char*>(line.data());
        values += fmt::format("\n{},", fmt::join(first, first + line.size(), ","));
      }
      values += "}";
    } else {
      piece = piece.substr(0, zero + 1);
      for (size_t at = 0; at <= zero; at += kLineBytes) {
        (values += '\n') += literal_of(piece.substr(at, std::min(kLineBytes, zero - at)));
      }
    }
    values += ',';
    members += fmt::format("  unsigned char piece_{}[{}];\n", index, piece.size());
    bytes.remove_prefix(piece.size());
  }
  return fmt::format(
      "alignas(8) static const struct {{\n{1}}} {0} = {{{2}\n}};\n"
      "static_assert(sizeof({0}) == {3});\n",
      symbol, members, values, total);
}

std::string as_included(std::string_view bytes, std::string_view symbol, std::string_view source,
                        std::string_view ending) {
  return fmt::format(kIncluded, fmt::arg("file", fmt::format("{}{}", source, ending)),
                     fmt::arg("ending", ending), fmt::arg("symbol", symbol),
                     fmt::arg("hash", hash(bytes).hex()));
}

std::vector<OutputFile> embed(const Library& library, std::string blob, const CppOptions& options) {
  const std::string outer = namespace_of(library);
  const std::string symbol = fmt::format("shadergen_{}_{}", word_of(outer), scope_of(library));
  const std::string source = library.name + ".cpp";
  // The assembler takes the first file of this name, and two namespaces may share a library's name.
  const std::string ending =
      outer == identifier_of(library.name) ? ".bin" : fmt::format(".{}.bin", word_of(outer));
  const size_t size = blob.size();
  if (options.compress) blob = compress(blob);

  std::string text = fmt::format("// The kernels of {}. {}\n\n", literal_of(library.name), kNotice);
  if (options.compress) text += "#include <zstd.h>\n\n#include <new>\n\n";
  text += options.portable ? as_literals(blob, symbol) : as_included(blob, symbol, source, ending);
  const std::string body = fmt::format(fmt::runtime(options.compress ? kUnpacking : kInPlace),
                                       fmt::arg("symbol", symbol), fmt::arg("size", size),
                                       fmt::arg("packed_size", blob.size()));
  text += fmt::format(
      "\nnamespace shadergen {{\nstruct LibraryInfo;\n}}\n\n"
      "namespace {0} {{\ninline namespace {1} {{\n\n"
      "const shadergen::LibraryInfo& library() {{\n{2}}}\n\n"
      "}}  // namespace {1}\n}}  // namespace {0}\n",
      outer, scope_of(library), body);

  std::vector<OutputFile> files;
  // The bytes go first: whoever sees the new NAME.cpp must find the bytes that it names.
  if (!options.portable) files.push_back({source + ending, std::move(blob)});
  files.push_back({source, std::move(text)});
  return files;
}

}  // namespace shadergen::tool::emission

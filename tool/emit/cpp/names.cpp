#include "emit/cpp/names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/distinct_names.hpp"
#include "base/text.hpp"

namespace shadergen::tool::emission {
namespace {

constexpr std::string_view kKeywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq std shadergen";

// Of compilers, the C library, <windows.h> and Xlib.
constexpr std::string_view kMacros =
    "linux unix i386 errno stdin stdout stderr assert NULL EOF BUFSIZ NAN INFINITY HUGE_VAL M_E "
    "M_PI EDOM ERANGE CHAR_BIT INT_MAX INT_MIN UINT_MAX SIZE_MAX FLT_MAX FLT_MIN FLT_EPSILON "
    "RAND_MAX BIG_ENDIAN LITTLE_ENDIAN BYTE_ORDER NDEBUG near far small interface IN OUT OPTIONAL "
    "CONST VOID TRUE FALSE ERROR DELETE ABSOLUTE RELATIVE DIFFERENCE OPAQUE TRANSPARENT DOMAIN "
    "OVERFLOW UNDERFLOW None Bool True False Status Always";

bool is_taken_by_cpp(std::string_view word) {
  static const std::unordered_set<std::string_view> taken = [] {
    std::unordered_set<std::string_view> all;
    for (const std::string_view list : {kKeywords, kMacros}) {
      for (const std::string_view entry : split(list, " ")) all.insert(entry);
    }
    return all;
  }();
  return taken.contains(word);
}

}  // namespace

std::string word_of(std::string_view name) {
  std::string word;
  for (const char c : name) {
    if (static_cast<unsigned char>(c) >= 0x80) {
      word += fmt::format("x{:02x}", static_cast<unsigned char>(c));
    } else {
      word += is_word_char(c) ? c : '_';
    }
  }
  return word;
}

std::string identifier_of(std::string_view name) {
  std::string word = word_of(name);
  if (word.empty()) return "none";
  if (is_digit(word[0])) return '_' + word;
  if (word.starts_with("__")) return 'x' + word;
  return is_taken_by_cpp(word) ? word + '_' : word;
}

std::string namespace_of(const Library& library) {
  std::string_view wanted = library.cpp_namespace.empty() ? library.name : library.cpp_namespace;
  if (wanted.starts_with("::")) wanted.remove_prefix(2);
  std::string result;
  for (const std::string_view part : split(wanted, "::")) {
    const bool outermost = result.empty();
    if (!outermost) result += "::";
    result += outermost && part == "shadergen" ? std::string(part) : identifier_of(part);
  }
  return result;
}

std::string scope_of(const Library& library) { return "from_" + word_of(library.name); }

std::string namespace_of(const LibraryOp& op, const Library& library) {
  const std::string identifier = identifier_of(op.name);
  return identifier == "library" || identifier == scope_of(library) ? identifier + '_' : identifier;
}

std::string literal_of(std::string_view bytes) {
  std::string literal = "\"";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if (byte >= ' ' && byte <= '~') {
      if (byte == '"' || byte == '\\' || byte == '?') literal += '\\';
      literal += bytes[i];
      continue;
    }
    // An octal escape ends after three digits, or at what is not a digit.
    const bool digit_follows = i + 1 < bytes.size() && is_digit(bytes[i + 1]);
    literal += '\\';
    for (const int shift : {6, 3, 0}) {
      if (digit_follows || shift == 0 || byte >> shift != 0) {
        literal += static_cast<char>('0' + (byte >> shift & 7));
      }
    }
  }
  return literal += '"';
}

std::string Scope::claim(std::string_view name) {
  const std::string stem = identifier_of(name);
  std::string identifier = stem;
  const char* joint = is_digit(stem.back()) ? "_" : "";
  for (int n = 2; !taken_.insert(identifier).second; ++n) {
    identifier = fmt::format("{}{}{}", stem, joint, n);
  }
  return identifier;
}

std::vector<std::string> Scope::claim_all(const std::vector<std::string_view>& names) {
  std::vector<std::string> identifiers(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    std::string identifier = identifier_of(names[i]);
    if (identifier == names[i] && taken_.insert(identifier).second) {
      identifiers[i] = std::move(identifier);
    }
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (!identifiers[i].empty()) continue;
    const bool in_use = identifier_of(names[i]) == names[i];
    identifiers[i] = claim(std::string(names[i]) + (in_use ? "_" : ""));
  }
  return identifiers;
}

// It goes into #include lines and into the assembler's strings, which have no common escapes.
void check_library_name(std::string_view name) {
  const auto allowed = [](char c) { return is_word_char(c) || c == '-' || c == '.' || c == '+'; };
  if (name.empty() || name[0] == '.' || !std::ranges::all_of(name, allowed)) {
    fail(Location{}, "a library's name takes ASCII letters, digits and _ - . + only, unlike {}",
         literal_of(name));
  }
}

void check_names(const Library& library) {
  DistinctNames ops("ops");
  DistinctNames kernels("kernels");
  for (const LibraryOp& op : library.ops) {
    for (const LibraryKernel& kernel : op.kernels) {
      kernels.add(kernel.name, identifier_of(kernel.name), kernel.defined_at);
    }
    ops.add(op.name, namespace_of(op, library), op.defined_at);
  }
}

}  // namespace shadergen::tool::emission

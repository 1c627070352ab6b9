#include "execute/arrays/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "execute/arrays/numbers.hpp"
#include "shadergen/kernel.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kMaxDimensions = 64;  // NumPy's own limit

[[noreturn]] void fail_header() { fail(Location{}, "has a damaged .npy header"); }

// The header is a Python dict. This cuts a dict's or a tuple's inside at its own commas and colons.
std::vector<std::string_view> pieces_of(std::string_view text, std::string_view brackets) {
  text = trim(text);
  if (text.size() < 2 || text.front() != brackets[0] || text.back() != brackets[1]) fail_header();
  std::vector<std::string_view> pieces;
  size_t start = 1;
  size_t depth = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    const char c = text[i];
    if (depth == 0 && (c == ',' || c == ':' || i + 1 == text.size())) {
      const std::string_view piece = trim(text.substr(start, i - start));
      if (!piece.empty()) pieces.push_back(piece);
      start = i + 1;
    } else if (c == '\'' || c == '"') {
      i = text.find(c, i + 1);
      if (i == std::string_view::npos) fail_header();
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if ((c == ')' || c == ']' || c == '}') && depth-- == 0) {
      fail_header();
    }
  }
  if (start != text.size()) fail_header();
  return pieces;
}

// A header is Latin-1 before version 3, and UTF-8 from then on.
std::string utf8_from_latin1(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) {
    if (c >= 0x80) result += static_cast<char>(0xc0 | c >> 6);
    result += static_cast<char>(c >= 0x80 ? c & 0xbf : c);
  }
  return result;
}

struct Dtype {
  Scalar scalar = Scalar::none;
  uint64_t bytes = 0;  // 0 for a record, whose size the data tells
  bool big_endian = false;
};

Dtype dtype_of(std::string_view descr) {
  if (descr.starts_with('[')) {
    if (descr.find("'>") != std::string_view::npos ||
        descr.find("'|O'") != std::string_view::npos) {
      fail(Location{}, "has records with big-endian or object fields");
    }
    return {};
  }
  const std::string_view text = trim(descr, "'\"");
  const std::string_view code = trim_left(text, "<>|=");
  const uint64_t bytes = code.empty() ? 0 : number_as<uint64_t>(code.substr(1)).value_or(0);
  if (bytes != 0 && code[0] == 'V') return {Scalar::none, bytes};
  const Scalar scalar = code == "b1" ? Scalar::u8
                        : bytes == 0 ? Scalar::none
                                     : find_scalar(code[0], bytes);
  if (scalar == Scalar::none || scalar == Scalar::boolean || scalar == Scalar::e4m3) {
    fail(Location{}, "has the dtype {}, which no kernel can read", descr.substr(0, 40));
  }
  return {scalar, bytes, text[0] == '>' && bytes > 1};
}

std::string in_c_order(const Array& array, size_t item) {
  std::vector<uint64_t> strides;  // in the file, where the first axis runs fastest
  strides.reserve(array.shape.size());
  uint64_t stride = item;
  for (const uint64_t length : array.shape)
    strides.push_back(std::exchange(stride, stride * length));
  std::string result(array.bytes.size(), '\0');
  std::vector<uint64_t> index(array.shape.size());
  uint64_t from = 0;
  for (size_t to = 0; to < result.size(); to += item) {
    std::memcpy(&result[to], &array.bytes[from], item);
    for (size_t axis = index.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < array.shape[axis]) break;
      from -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return result;
}

}  // namespace

Array parse_npy(std::string_view file) {
  if (file.starts_with("PK"))
    fail(Location{}, "is an .npz archive; save the one array with numpy.save");
  if (!file.starts_with(kNpyMagic) || file.size() < 12) fail(Location{}, "is not a .npy file");
  const int version = static_cast<uint8_t>(file[6]);
  if (version < 1 || version > 3)
    fail(Location{}, "has .npy version {}, and 1 to 3 are known", version);
  const size_t start = version == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, &file[8], start - 8);
  if (length > file.size() - start) fail_header();

  const std::vector<std::string_view> entries = pieces_of(file.substr(start, length), "{}");
  const auto value_of = [&](std::string_view key) {
    for (size_t i = 0; i + 1 < entries.size(); i += 2) {
      if (trim(entries[i], "'\"") == key) return entries[i + 1];
    }
    fail_header();
  };
  const std::string_view descr = value_of("descr");
  Array array{.descr = version < 3 ? utf8_from_latin1(descr) : std::string(descr)};
  for (const std::string_view piece : pieces_of(value_of("shape"), "()")) {
    const auto number = number_as<uint64_t>(trim_right(piece, "L"));  // as Python 2 wrote them
    if (!number || array.shape.size() == kMaxDimensions) fail_header();
    array.shape.push_back(*number);
  }
  const std::string_view order = value_of("fortran_order");
  if (order != "True" && order != "False") fail_header();

  const Dtype dtype = dtype_of(array.descr);
  array.scalar = dtype.scalar;
  const std::string_view data = file.substr(start + length);
  const uint64_t item =
      dtype.bytes != 0 ? dtype.bytes
                       : std::max<uint64_t>(data.size() / std::max<uint64_t>(array.count(), 1), 1);
  if (const uint64_t needed = apply(Operator::product, array.count(), item, 0);
      needed != data.size()) {
    fail(Location{}, "should hold {} bytes for {}, but holds {}", needed, array.type_text(),
         data.size());
  }
  array.bytes = data;
  if (dtype.big_endian) {
    for (size_t at = 0; at < data.size(); at += item)
      std::reverse(&array.bytes[at], &array.bytes[at + item]);
    std::ranges::replace(array.descr, '>', '<');
  }
  const bool transposed = order == "True" && array.shape.size() > 1;
  if (transposed) array.bytes = in_c_order(array, item);
  array.was_reordered = transposed || dtype.big_endian;
  return array;
}

Array read_npy(const fs::path& path) {
  const std::optional<std::string> file = try_read_file(path);
  if (!file) fail(Location{}, "cannot be read");
  return parse_npy(*file);
}

std::string to_npy(const Array& array) {
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", array.descr,
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  const bool plain =
      header.size() < 65000 && std::ranges::all_of(header, [](char c) { return (c & 0x80) == 0; });
  const size_t start = plain ? 10 : 12;
  header.append(63 - (start + header.size()) % 64, ' ') += '\n';
  const auto length = static_cast<uint32_t>(header.size());
  std::string file = std::string(kNpyMagic) + (plain ? '\1' : '\3') + '\0';
  file.append(reinterpret_cast<const char*>(&length), start - 8);
  return file + header + array.bytes;
}

}  // namespace shadergen::tool

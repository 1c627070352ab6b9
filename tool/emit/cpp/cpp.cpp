#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "emit/cpp/embed.hpp"
#include "emit/cpp/names.hpp"
#include "emit/cpp/op_header.hpp"
#include "emit/cpp/table_writer.hpp"
#include "emit/cpp/tables.hpp"
#include "emit/emitter.hpp"

namespace shadergen::tool {
namespace {

// The text of runtime/include/shadergen's header-only part.
constexpr std::pair<std::string_view, std::string_view> kViewHeaders[] = {
#include "view_headers.inc"
};

constexpr std::string_view kBaseHeader = R"(// What the headers of {quoted} share. {notice}
// A build system need only watch this one, as it holds a hash of the others: {hash}
#pragma once

#include "{name}/shadergen/arguments.hpp"

static_assert(shadergen::kFormatVersion == {version}, "another version of shadergen wrote this file");

namespace {outer} {{
inline namespace {scope} {{

// Every op and kernel by name, with its SPIR-V and its interface.
const shadergen::LibraryInfo& library();

}}  // namespace {scope}
}}  // namespace {outer}
)";

// NAME.hpp and NAME.base.hpp, and under NAME/ a header for each op and a copy of the view headers.
std::vector<OutputFile> headers_of(const Library& library,
                                   const std::vector<emission::Signatures>& signatures) {
  using namespace emission;
  const std::string& name = library.name;

  std::vector<OutputFile> files;
  for (const auto& [file, text] : kViewHeaders) {
    files.push_back({fmt::format("{}/shadergen/{}", name, file), std::string(text)});
  }
  std::string all = fmt::format("// Every op of {}. {}\n#pragma once\n\n#include \"{}.base.hpp\"\n",
                                literal_of(name), kNotice, name);
  for (size_t i = 0; i < library.ops.size(); ++i) {
    const LibraryOp& op = library.ops[i];
    if (op.kernels.empty()) continue;
    files.push_back(
        {fmt::format("{}/{}.hpp", name, word_of(op.name)),
         fmt::format("// The op {}. {}\n#pragma once\n\n#include \"../{}.base.hpp\"\n\n{}",
                     literal_of(op.name), kNotice, name, declare_op(library, i, signatures[i]))});
    all += fmt::format("#include \"{}\"\n", files.back().path);
  }
  files.push_back({name + ".hpp", std::move(all)});

  Hash headers;
  for (const OutputFile& file : files) headers = combine(headers, hash(file.bytes));
  files.push_back(
      {name + ".base.hpp",
       fmt::format(kBaseHeader, fmt::arg("quoted", literal_of(name)), fmt::arg("notice", kNotice),
                   fmt::arg("hash", headers.hex()), fmt::arg("name", name),
                   fmt::arg("version", kFormatVersion), fmt::arg("outer", namespace_of(library)),
                   fmt::arg("scope", scope_of(library)))});
  return files;
}

Outputs cpp_files(const EmitterInput& input, bool with_code) {
  using namespace emission;
  const Library& library = input.library;
  check_library_name(library.name);
  check_names(library);
  const std::vector<Signatures> signatures = signatures_of(library);
  std::vector<OutputFile> files = headers_of(library, signatures);
  if (with_code) {
    const CppOptions& options = input.options.cpp;
    std::ranges::move(embed(library, tables_of(library, signatures, options.embed_source), options),
                      std::back_inserter(files));
  }
  // The first file is the depfile's target.
  std::ranges::stable_sort(files, {}, [&](const OutputFile& file) {
    return std::pair(file.path != library.name + ".cpp", file.path != library.name + ".hpp");
  });
  return {std::move(files)};
}

}  // namespace

std::string kernel_tables(const Library& library) {
  return emission::tables_of(library, emission::signatures_of(library), false);
}

Outputs emit_cpp(const EmitterInput& input) { return cpp_files(input, true); }

Outputs emit_hpp(const EmitterInput& input) {
  return input.options.kinds.contains("cpp") ? Outputs{} : cpp_files(input, false);
}

}  // namespace shadergen::tool

#include "compile/optimize/debug_lines.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "platform/bare/file_system.hpp"
#include "spirv/encode.hpp"
#include "spirv/operands.hpp"

namespace shadergen::tool {
namespace {

using spirv::Id;
using spirv::Op;

// An instruction holds at most 65,535 words.
constexpr size_t kTextBytesPerInstruction = 250'000;

// Only the file's name goes in, so that the module is the same in every checkout.
void append_source(Words& out, const Source& source, Id file, spirv::OpSource original) {
  spirv::append_with_text(out, Op::OpString, {file}, path_text(fs::path(source.path).filename()));
  const std::string_view text = source.text;
  spirv::append_with_text(out, Op::OpSource,
                          {spirv::word(original.source_language()), original.version(), file},
                          text.substr(0, kTextBytesPerInstruction));
  for (size_t at = kTextBytesPerInstruction; at < text.size(); at += kTextBytesPerInstruction) {
    spirv::append_with_text(out, Op::OpSourceContinued, {},
                            text.substr(at, kTextBytesPerInstruction));
  }
}

}  // namespace

Words relocate_lines(const Words& module, const LineOrigin& origin_of) {
  using FileAndLine = std::pair<Id, uint32_t>;
  spirv::Header header = spirv::header_of(module);
  const Id first_new_id = header.bound;
  std::map<Id, std::string_view> strings;
  std::set<Id> old_files;
  spirv::OpSource original;
  std::vector<const Source*> files;  // their ids follow the module's own
  std::map<FileAndLine, FileAndLine> moved;
  for (const spirv::Instruction instruction : spirv::Instructions(module)) {
    if (const auto text = instruction.as<spirv::OpString>()) strings[text.result()] = text.string();
    if (const auto source = instruction.as<spirv::OpSource>()) {
      original = source;
      old_files.insert(source.file());
    }
    const auto line = instruction.as<spirv::OpLine>();
    if (!line || moved.contains({line.file(), line.line()})) continue;
    old_files.insert(line.file());
    const Position origin = origin_of(strings[line.file()], line.line());
    const uint32_t index = spirv::word(std::ranges::find(files, origin.source) - files.begin());
    if (index == files.size()) files.push_back(origin.source);
    moved[{line.file(), line.line()}] = {first_new_id + index, origin.locate().line};
  }

  header.bound += spirv::word(files.size());
  Words out = spirv::encode(header);
  for (const spirv::Instruction instruction : spirv::Instructions(module)) {
    const Op op = instruction.op();
    if (const auto old = instruction.as<spirv::OpLine>()) {
      constexpr uint32_t kNoColumn = 0;
      const auto [file, line] = moved[{old.file(), old.line()}];
      spirv::append(out, Op::OpLine, {file, line, kNoColumn});
    } else if (op == Op::OpString && old_files.contains(instruction.result())) {
      for (Id id = first_new_id; const Source* file : std::exchange(files, {})) {
        append_source(out, *file, id++, original);
      }
    } else if (op != Op::OpSource && op != Op::OpSourceContinued) {
      spirv::append(out, instruction);
    }
  }
  return out;
}

}  // namespace shadergen::tool

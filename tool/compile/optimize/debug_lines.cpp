#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>

#include "compile/optimize/instructions.hpp"
#include "compile/optimize/spirv.hpp"

namespace shadergen::tool {
namespace {

// An instruction holds at most 65,535 words.
constexpr size_t kTextBytesPerInstruction = 250'000;

void append_with_text(Words& out, spv::Op op, const Words& operands, std::string_view text) {
  const size_t start = out.size();
  out.push_back(0);
  out.insert(out.end(), operands.begin(), operands.end());
  const size_t text_at = out.size();
  out.resize(text_at + text.size() / 4 + 1);
  std::memcpy(&out[text_at], text.data(), text.size());
  out[start] =
      static_cast<uint32_t>(out.size() - start) << spv::WordCountShift | static_cast<uint32_t>(op);
}

// Only the file's name goes in, so that the module is the same in every checkout.
void append_source(Words& out, const Source& source, uint32_t id, Words language_and_version) {
  append_with_text(out, spv::Op::OpString, {id},
                   std::filesystem::path(source.path).filename().string());
  const std::string_view text = source.text;
  language_and_version.push_back(id);
  append_with_text(out, spv::Op::OpSource, language_and_version,
                   text.substr(0, kTextBytesPerInstruction));
  for (size_t at = kTextBytesPerInstruction; at < text.size(); at += kTextBytesPerInstruction) {
    append_with_text(out, spv::Op::OpSourceContinued, {},
                     text.substr(at, kTextBytesPerInstruction));
  }
}

}  // namespace

Words relocate_lines(const Words& module, const LineOrigin& origin_of) {
  std::map<uint32_t, std::string_view> strings;
  std::set<uint32_t> old_files;
  Words language_and_version{0, 0};
  std::vector<const Source*> files;  // their ids follow the module's own
  std::map<std::pair<uint32_t, uint32_t>, std::pair<uint32_t, uint32_t>> moved;
  const uint32_t first_id = module[kIdBoundWord];
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    if (op == spv::Op::OpString) strings[words[1]] = literal_string(words.subspan(2));
    if (op == spv::Op::OpSource) {
      language_and_version = {words[1], words[2]};
      if (words.size() > 3) old_files.insert(words[3]);
    }
    if (op != spv::Op::OpLine || moved.contains({words[1], words[2]})) return;
    old_files.insert(words[1]);
    const Position origin = origin_of(strings[words[1]], words[2]);
    const auto index =
        static_cast<uint32_t>(std::ranges::find(files, origin.source) - files.begin());
    if (index == files.size()) files.push_back(origin.source);
    moved[{words[1], words[2]}] = {first_id + index, origin.locate().line};
  });

  Words out(module.begin(), module.begin() + kHeaderWords);
  out[kIdBoundWord] += static_cast<uint32_t>(files.size());
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    if (op == spv::Op::OpLine) {
      const auto [file, line] = moved[{words[1], words[2]}];
      out.insert(out.end(), {words[0], file, line, 0});
    } else if (op == spv::Op::OpString && old_files.contains(words[1])) {
      for (uint32_t id = first_id; const Source* file : std::exchange(files, {})) {
        append_source(out, *file, id++, language_and_version);
      }
    } else if (op != spv::Op::OpSource && op != spv::Op::OpSourceContinued) {
      out.insert(out.end(), words.begin(), words.end());
    }
  });
  return out;
}

}  // namespace shadergen::tool

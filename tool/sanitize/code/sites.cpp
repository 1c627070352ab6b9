#include "sanitize/code/sites.hpp"

#include <map>

#include "base/text.hpp"

namespace shadergen::tool::sanitize {
namespace {

// For SPIR-V 1.0, glslang puts its options before the text that it embeds.
void drop_preamble(std::string& text) {
  constexpr std::string_view kEnd = "#line 1\n";
  const size_t end = text.find(kEnd);
  if (text.starts_with("// OpModuleProcessed") && end != std::string::npos) {
    text.erase(0, end + kEnd.size());
  }
}

// Whether the line is part of a `const` declaration that starts in the first column.
bool declares_constant(const Source& file, uint32_t line) {
  const std::string_view text = file.text;
  size_t start = file.offset_of_line(line);
  if (start >= text.size()) return false;
  while (start > 1 && is_space(text[start])) start = text.rfind('\n', start - 2) + 1;
  return text.substr(start).starts_with("const ");
}

// Of NonSemantic.Shader.DebugInfo.100, which glslang's -gV writes in place of OpLine.
constexpr uint32_t kDebugSource = 35;
constexpr uint32_t kDebugLine = 103;

spirv::OpExtInst debug_instruction(const spirv::Module& module, spirv::Instruction instruction) {
  const auto extended = instruction.as<spirv::OpExtInst>();
  const std::string_view set = module[extended.set()].as<spirv::OpExtInstImport>().name();
  return set.starts_with("NonSemantic.Shader.DebugInfo.") ? extended : spirv::OpExtInst{};
}

}  // namespace

Sites::Sites(const spirv::Module& module) : files_(1), functions_{"the module"} {
  std::map<spirv::Id, uint32_t> numbers;
  const auto file_of = [&](spirv::Id name) {
    const auto [found, is_new] = numbers.emplace(name, spirv::word(files_.size()));
    if (is_new) files_.push_back({std::string(module[name].as<spirv::OpString>().string()), ""});
    return found->second;
  };
  uint32_t continued = 0;
  Entry entry{.word = spirv::Header::kWords};
  // Where a statement first uses a constant that is derived from a specialisation constant, glslang
  // goes back to the line of its declaration, and may stay there for the rest of the statement.
  const auto move_to = [&](uint32_t file, uint32_t line, uint32_t column) {
    const bool goes_back = entry.line != 0 && (file != entry.file || line < entry.line);
    if (goes_back && declares_constant(files_[file], line)) return;
    entry.file = file;
    entry.line = line;
    entry.column = column;
  };
  entries_.reserve(module.instructions().size());
  for (const spirv::Instruction instruction : module.instructions()) {
    entry.op = instruction.op();
    if (const auto source = instruction.as<spirv::OpSource>()) {
      continued = file_of(source.file());
      files_[continued].text = source.source();
      drop_preamble(files_[continued].text);
    } else if (const auto more = instruction.as<spirv::OpSourceContinued>()) {
      files_[continued].text += more.continued_source();
    } else if (const auto line = instruction.as<spirv::OpLine>()) {
      move_to(file_of(line.file()), line.line(), line.column());
    } else if (const auto debug = debug_instruction(module, instruction)) {
      const spirv::WordSpan ids = debug.arguments();
      if (debug.instruction() == kDebugSource && ids.size() > 1) {
        files_[file_of(ids[0])].text = module[ids[1]].as<spirv::OpString>().string();
      } else if (debug.instruction() == kDebugLine) {
        move_to(file_of(spirv::OpExtInst{module[ids[0]]}.arguments().front()),
                module.constant_value(ids[1]), module.constant_value(ids[3]));
      }
    } else if (entry.op == spirv::Op::OpNoLine || entry.op == spirv::Op::OpFunctionEnd) {
      entry.line = 0;
    } else if (entry.op == spirv::Op::OpFunction) {
      // glslang adds the parameters' types to a name.
      const std::string_view name = module.name(instruction.result());
      entry.function = spirv::word(functions_.size());
      functions_.push_back(name.empty() ? fmt::format("function %{}", instruction.result())
                                        : std::string(name.substr(0, name.find('('))));
    }
    entries_.push_back(entry);
    entry.word += spirv::word(instruction.words().size());
  }
}

Site Sites::operator[](uint32_t site) const {
  const Entry& entry = entries_[site];
  Site result{.function = functions_[entry.function],
              .instruction = fmt::format("{} at word {}", name_of(entry.op), entry.word)};
  if (entry.line == 0) return result;
  const Source& file = files_[entry.file];
  const size_t start = file.offset_of_line(entry.line);
  result.where = {file.path, entry.line, entry.column};
  if (start < file.text.size()) {
    // glslang gives no column, so the line's first word stands in.
    const size_t offset =
        entry.column != 0 ? start + entry.column - 1 : file.text.find_first_not_of(" \t", start);
    result.where = file.locate(std::min(offset, file.text.size()), entry.line);
  }
  return result;
}

std::string Sites::key(uint32_t site) const {
  const Entry& entry = entries_[site];
  return entry.line == 0 ? fmt::format("word {}", entry.word)
                         : fmt::format("{}:{}", files_[entry.file].path, entry.line);
}

bool Sites::allows(uint32_t site, Kind kind) const {
  constexpr std::string_view kMarker = "sanitize: allow ";
  const std::string line = (*this)[site].where.line_text;
  const size_t at = line.find(kMarker);
  return at != std::string::npos && line.find(name_of(kind), at) != std::string::npos;
}

}  // namespace shadergen::tool::sanitize

#include "frontend/wgsl/lower/writer.hpp"

namespace shadergen::tool::wgsl {

using spv::Op;

Writer::Writer() {
  for (Section* section : {&names_, &decorations_, &declarations_}) section->reserve(512);
  for (Section* section : {&functions_, &body_}) section->reserve(4096);
}

void Writer::put(Section& section, Op op, Words first, Words rest) {
  ++instructions_;
  section.push_back(word(1 + first.size() + rest.size()) << 16 | word(op));
  for (const uint32_t operand : first) section.push_back(operand);
  for (const uint32_t operand : rest) section.push_back(operand);
}

void Writer::put_text(Section& section, Op op, Words before, std::string_view text, Words after) {
  const size_t start = section.size();
  put(section, op, before);
  const size_t first = section.size();
  section.resize(first + text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i) {
    section[first + i / 4] |= uint32_t{static_cast<unsigned char>(text[i])} << (i % 4 * 8);
  }
  section.insert(section.end(), after.begin(), after.end());
  section[start] = word(section.size() - start) << 16 | word(op);
}

void Writer::name(Id id, std::string_view text) { put_text(names_, Op::OpName, {id}, text); }

void Writer::name_member(Id structure, uint32_t index, std::string_view text) {
  put_text(names_, Op::OpMemberName, {structure, index}, text);
}

Id Writer::source_file(std::string_view path) {
  const Id file = fresh();
  put_text(sources_, Op::OpString, {file}, path);
  // Debian 12's SPIRV-Tools is older than the number that stands for WGSL.
  put(sources_, Op::OpSource, {word(spv::SourceLanguage::Unknown), 0, file});
  return file;
}

void Writer::decorate(Id id, spv::Decoration decoration, Words operands) {
  put(decorations_, Op::OpDecorate, {id, word(decoration)}, operands);
}

void Writer::decorate_member(Id structure, uint32_t index, spv::Decoration decoration,
                             Words operands) {
  put(decorations_, Op::OpMemberDecorate, {structure, index, word(decoration)}, operands);
}

Id Writer::declare(Op op, Id type, Words operands) {
  const Id id = fresh();
  if (type != 0) {
    put(declarations_, op, {type, id}, operands);
  } else {
    put(declarations_, op, {id}, operands);
  }
  return id;
}

Id Writer::declare_once(Op op, Words operands) {
  std::vector<uint32_t> key(operands.begin(), operands.end());
  key.push_back(word(op));
  Id& id = unique_[std::move(key)];
  if (id == 0) id = declare(op, 0, operands);
  return id;
}

void Writer::begin_function(Id id, Id result, Id signature) {
  put(functions_, Op::OpFunction, {result, id, 0, signature});
}

Id Writer::parameter(Id type) {
  const Id id = fresh();
  put(functions_, Op::OpFunctionParameter, {type, id});
  return id;
}

void Writer::begin_body() {
  block_ = fresh();
  put(functions_, Op::OpLabel, {block_});
}

Id Writer::variable(Id pointer_type) {
  const Id id = fresh();
  put(functions_, Op::OpVariable, {pointer_type, id, word(spv::StorageClass::Function)});
  return id;
}

void Writer::end_function() {
  effect(Op::OpFunctionEnd);
  functions_.insert(functions_.end(), body_.begin(), body_.end());
  body_.clear();
}

Id Writer::value(Op op, Id type, Words operands) {
  const Id id = fresh();
  put(body_, op, {type, id}, operands);
  return id;
}

Id Writer::extended(uint32_t instruction, Id type, Words operands) {
  const Id id = fresh();
  put(body_, Op::OpExtInst, {type, id, glsl_, instruction}, operands);
  return id;
}

void Writer::effect(Op op, Words operands) { put(body_, op, operands); }

void Writer::enter(const Label& label) {
  block_ = label.id;
  effect(Op::OpLabel, {label.id});
}

void Writer::terminate(Op op, Words operands) {
  effect(op, operands);
  block_ = 0;
}

void Writer::branch(Label& target) {
  if (!reachable()) return;
  target.reached = true;
  terminate(Op::OpBranch, {target.id});
}

void Writer::branch(Id condition, Label& if_true, Label& if_false) {
  if_true.reached = if_false.reached = true;
  terminate(Op::OpBranchConditional, {condition, if_true.id, if_false.id});
}

std::vector<uint32_t> Writer::finish(Id entry_point, Words inputs, Words local_size) {
  constexpr uint32_t kVersion = 0x00010300;
  Section all{spv::MagicNumber, kVersion, 0, bound_, 0};
  for (const auto capability : capabilities_) put(all, Op::OpCapability, {word(capability)});
  put_text(all, Op::OpExtInstImport, {glsl_}, "GLSL.std.450");
  put(all, Op::OpMemoryModel,
      {word(spv::AddressingModel::Logical), word(spv::MemoryModel::GLSL450)});
  put_text(all, Op::OpEntryPoint, {word(spv::ExecutionModel::GLCompute), entry_point}, "main",
           inputs);
  put(all, Op::OpExecutionMode, {entry_point, word(spv::ExecutionMode::LocalSize)}, local_size);
  for (const Section* section : {&sources_, &names_, &decorations_, &declarations_, &functions_}) {
    all.insert(all.end(), section->begin(), section->end());
  }
  return all;
}

}  // namespace shadergen::tool::wgsl

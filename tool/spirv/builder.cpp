#include "spirv/builder.hpp"

#include "spirv/encode.hpp"

namespace shadergen::tool::spirv {

Builder::Builder() {
  for (Words* section : {&names_, &decorations_, &declarations_}) section->reserve(512);
  for (Words* section : {&functions_, &body_}) section->reserve(4096);
}

void Builder::put(Words& section, Op op, WordSpan first, WordSpan rest) {
  ++instructions_;
  append(section, op, first, rest);
}

void Builder::put_text(Words& section, Op op, WordSpan before, std::string_view text,
                       WordSpan after) {
  ++instructions_;
  append_with_text(section, op, before, text, after);
}

void Builder::execution_mode(Id entry_point, ExecutionMode mode, WordSpan operands) {
  put(modes_, Op::OpExecutionMode, {entry_point, word(mode)}, operands);
}

void Builder::name(Id id, std::string_view text) { put_text(names_, Op::OpName, {id}, text); }

void Builder::name_member(Id structure, uint32_t index, std::string_view text) {
  put_text(names_, Op::OpMemberName, {structure, index}, text);
}

Id Builder::source_file(std::string_view path) {
  const Id file = new_id();
  put_text(sources_, Op::OpString, {file}, path);
  // Debian 12's SPIRV-Tools is older than the number that stands for WGSL.
  constexpr uint32_t kLanguageVersion = 0;
  put(sources_, Op::OpSource, {word(SourceLanguage::Unknown), kLanguageVersion, file});
  return file;
}

void Builder::decorate(Id id, Decoration decoration, WordSpan operands) {
  put(decorations_, Op::OpDecorate, {id, word(decoration)}, operands);
}

void Builder::decorate_member(Id structure, uint32_t index, Decoration decoration,
                              WordSpan operands) {
  put(decorations_, Op::OpMemberDecorate, {structure, index, word(decoration)}, operands);
}

Id Builder::declare(Op op, Id type, WordSpan operands) {
  const Id id = new_id();
  if (type != 0) {
    put(declarations_, op, {type, id}, operands);
  } else {
    put(declarations_, op, {id}, operands);
  }
  return id;
}

Id Builder::declare_once(Op op, WordSpan operands) {
  Words key(operands.begin(), operands.end());
  key.push_back(word(op));
  Id& id = unique_[std::move(key)];
  if (id == 0) id = declare(op, 0, operands);
  return id;
}

void Builder::begin_function(Id id, Id result, Id signature) {
  put(functions_, Op::OpFunction, {result, id, word(FunctionControl::None), signature});
}

Id Builder::parameter(Id type) {
  const Id id = new_id();
  put(functions_, Op::OpFunctionParameter, {type, id});
  return id;
}

void Builder::begin_body() {
  block_ = new_id();
  put(functions_, Op::OpLabel, {block_});
}

Id Builder::variable(Id pointer_type) {
  const Id id = new_id();
  put(functions_, Op::OpVariable, {pointer_type, id, word(StorageClass::Function)});
  return id;
}

void Builder::end_function() {
  effect(Op::OpFunctionEnd);
  functions_.insert(functions_.end(), body_.begin(), body_.end());
  body_.clear();
}

Id Builder::value(Op op, Id type, WordSpan operands) {
  const Id id = new_id();
  put(body_, op, {type, id}, operands);
  return id;
}

Id Builder::extended(GLSLstd450 instruction, Id type, WordSpan operands) {
  const Id id = new_id();
  put(body_, Op::OpExtInst, {type, id, glsl_, word(instruction)}, operands);
  return id;
}

void Builder::effect(Op op, WordSpan operands) { put(body_, op, operands); }

void Builder::enter(const Label& label) {
  block_ = label.id;
  effect(Op::OpLabel, {label.id});
}

void Builder::terminate(Op op, WordSpan operands) {
  effect(op, operands);
  block_ = 0;
}

void Builder::branch(Label& target) {
  if (!reachable()) return;
  target.reached = true;
  terminate(Op::OpBranch, {target.id});
}

void Builder::branch(Id condition, Label& if_true, Label& if_false) {
  if_true.reached = if_false.reached = true;
  terminate(Op::OpBranchConditional, {condition, if_true.id, if_false.id});
}

Words Builder::finish(ExecutionModel model, Id entry_point, WordSpan interface) {
  Words all =
      encode({.magic_number = kMagicNumber, .version = make_version(1, 3), .bound = bound_});
  for (const auto capability : capabilities_) put(all, Op::OpCapability, {word(capability)});
  for (const auto extension : extensions_) put_text(all, Op::OpExtension, {}, extension);
  put_text(all, Op::OpExtInstImport, {glsl_}, "GLSL.std.450");
  put(all, Op::OpMemoryModel, {word(AddressingModel::Logical), word(MemoryModel::GLSL450)});
  put_text(all, Op::OpEntryPoint, {word(model), entry_point}, "main", interface);
  for (const Words* section :
       {&modes_, &sources_, &names_, &decorations_, &declarations_, &functions_}) {
    all.insert(all.end(), section->begin(), section->end());
  }
  return all;
}

}  // namespace shadergen::tool::spirv

#include <algorithm>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/check.hpp"
#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

namespace {

bool is_passed_as_lvalue(const Type* type) {
  return type->is(TypeKind::pointer) || type->is_handle();
}

spirv::Capability half_access(AddressSpace space) {
  if (space == AddressSpace::storage) return spirv::Capability::StorageBuffer16BitAccess;
  return space == AddressSpace::uniform ? spirv::Capability::UniformAndStorageBuffer16BitAccess
                                        : spirv::Capability::StoragePushConstant16;
}

}  // namespace

std::vector<EntryPoint> lower(const CheckedProgram& checked, const Options& options) {
  const Program& program = checked.program();
  Lowerer::SharedState shared{program, options, {}, std::vector<Id>(program.decls.size())};
  const std::string& text = program.source.text;
  for (uint32_t i = 0; options.debug_lines && i < text.size(); ++i) {
    if (i == 0 || text[i - 1] == '\n') shared.line_starts.push_back(i);
  }
  std::vector<EntryPoint> all;
  all.reserve(program.entries.size());
  for (const CheckedEntryPoint& entry : program.entries)
    all.push_back(Lowerer(shared, entry).run());
  return all;
}

Lowerer::Lowerer(SharedState& shared, const CheckedEntryPoint& entry)
    : shared_(shared),
      program_(shared.program),
      entry_(entry),
      offset_(program_.decls[entry.function].offset),
      types_(program_.types.size()) {}

EntryPoint Lowerer::run() {
  if (shared_.options.debug_lines) file_ = out_.source_file(program_.source.path);
  for (const DeclId id : entry_.uses) {
    if (program_.decls[id].kind == DeclKind::override) override_declaration(id);
    if (program_.decls[id].kind == DeclKind::variable) global_variable(id);
  }
  const std::vector<uint32_t> local_size =
      stage() == Stage::compute ? declare_workgroup_size() : std::vector<uint32_t>();
  main_ = out_.new_id();
  if (stage() == Stage::compute)
    out_.execution_mode(main_, spirv::ExecutionMode::LocalSize, local_size);
  if (stage() == Stage::fragment) out_.execution_mode(main_, spirv::ExecutionMode::OriginUpperLeft);
  main_function();
  for (; !unwritten_.empty(); unwritten_.pop_front()) function(unwritten_.front());
  if (kill_ != 0) kill_function();

  // A barrier orders only coherent memory, and coherence costs speed where there is none.
  for (const DeclId id : entry_.uses) {
    const Decl& decl = program_.decls[id];
    if (decl.kind != DeclKind::variable) continue;
    using enum spirv::MemorySemantics;
    const auto memory = decl.space == AddressSpace::storage ? UniformMemory : ImageMemory;
    if (decl.resource_access() == Access::read_write && (fenced_memory_ & word(memory)) != 0) {
      out_.decorate(lvalues_[id].variable, spirv::Decoration::Coherent);
    }
  }
  check_size();
  shared_.instructions += out_.instructions();
  for (const auto& [builtin, id] : inputs_) stage_variables_.push_back(id);
  const spirv::ExecutionModel model = stage() == Stage::compute  ? spirv::ExecutionModel::GLCompute
                                      : stage() == Stage::vertex ? spirv::ExecutionModel::Vertex
                                                                 : spirv::ExecutionModel::Fragment;
  return {std::string(program_.name(program_.decls[entry_.function])),
          out_.finish(model, main_, stage_variables_), std::move(facts_), model};
}

void Lowerer::check_size() const {
  if (shared_.instructions + out_.instructions() > limit::kInstructions) {
    program_.fail(offset_, "the program needs more than the limit of {} SPIR-V instructions",
                  limit::kInstructions);
  }
}

Id Lowerer::declare_variable(Id pointee, spirv::StorageClass storage, Id initializer) {
  if (++variables_ > limit::kSpirvVariables) {
    program_.fail(offset_, "the program needs more than the limit of {} SPIR-V variables",
                  limit::kSpirvVariables);
  }
  const Id pointer = pointer_type(pointee, storage);
  return initializer != 0 ? out_.declare(Op::OpVariable, pointer, {word(storage), initializer})
                          : out_.declare(Op::OpVariable, pointer, {word(storage)});
}

void Lowerer::global_variable(DeclId id) {
  const Decl& decl = program_.decls[id];
  const Layout layout = layout_of(decl.space);
  offset_ = decl.offset;
  Id pointee = 0;
  if (layout == Layout::none) {
    pointee = type(decl.type);
  } else {
    const Member whole{program_.name(decl), decl.type};
    pointee = decl.type->is(TypeKind::structure)
                  ? structure_type(decl.type->name, decl.type->members, layout)
                  : structure_type(fmt::format("{}_block", whole.name), {&whole, 1}, layout);
    out_.decorate(pointee, spirv::Decoration::Block);
    if (decl.type->has_f16) out_.require(half_access(decl.space));
  }
  const Expr& init = program_.exprs[decl.init];
  const bool starts_constant = decl.space == AddressSpace::private_ && init.is_constant();
  const Id variable = declare_variable(pointee, storage_class(decl.space),
                                       starts_constant ? constant({decl.type, init.at}).id : 0);
  lvalues_[id] = {variable, decl.space, decl.type};
  out_.name(variable, program_.name(decl));
  if (decl.space < AddressSpace::uniform || decl.space == AddressSpace::immediate) return;
  out_.decorate(variable, spirv::Decoration::DescriptorSet, {decl.group});
  out_.decorate(variable, spirv::Decoration::Binding, {decl.binding});
  const Access access = decl.resource_access();
  if (access == Access::read) out_.decorate(variable, spirv::Decoration::NonWritable);
  if (access == Access::write) out_.decorate(variable, spirv::Decoration::NonReadable);
}

void Lowerer::main_function() {
  const Decl& entry = program_.decls[entry_.function];
  const Id nothing = type(no_type());
  out_.name(main_, program_.name(entry));
  out_.begin_function(main_, nothing, out_.declare_once(Op::OpTypeFunction, {nothing}));
  out_.begin_body();
  mark_line(entry.offset);
  for (const DeclId used : entry_.uses) initialise(used);
  if (!shared_.options.trusted) zero_workgroup_memory();
  for (const DeclId parameter : program_[entry.children]) {
    bind(parameter, entry_argument(program_.decls[parameter]));
  }
  declare_outputs();
  function_body(entry);
  outputs_.clear();
}

// Computes what depends on overrides and is no specialisation constant.
void Lowerer::initialise(DeclId id) {
  const Decl& decl = program_.decls[id];
  const auto found = lvalues_.find(id);
  if (found == lvalues_.end() || program_.exprs[decl.init].is_constant()) return;
  const LValue variable = found->second;
  store(variable, decl.kind == DeclKind::override ? given_or_default(decl, shared_.values[id])
                                                  : value(decl.init));
}

void Lowerer::zero_workgroup_memory() {
  Operand invocation;
  Operand invocations;
  for (const DeclId id : entry_.uses) {
    if (program_.decls[id].space != AddressSpace::workgroup) continue;
    if (invocation.id == 0) {
      invocation = input(spirv::BuiltIn::LocalInvocationIndex, numeric(Scalar::u32));
      const auto [x, y, z] = workgroup_size_;
      invocations = apply(Tok::star, apply(Tok::star, x, y), z);
    }
    offset_ = program_.decls[id].offset;
    zero(lvalues_[id], invocation, invocations);
  }
  if (invocation.id != 0) barrier(spirv::MemorySemantics::WorkgroupMemory);
}

// The innermost elements of nested arrays are shared out among the invocations.
void Lowerer::zero(const LValue& lvalue, Operand invocation, Operand invocations) {
  check_size();
  const Type* whole = lvalue.type;
  if (!whole->has_array) {
    return if_then(apply(Tok::equal, invocation, u32(0)),
                   [&] { store(lvalue, constant({whole})); });
  }
  if (whole->is(TypeKind::structure)) {
    for (uint32_t i = 0; i < whole->part_count(); ++i) {
      zero(lvalue.part({i, true}), invocation, invocations);
    }
    return;
  }
  uint32_t inner = 1;
  for (const Type* t = whole->element; t->is(TypeKind::array); t = t->element) inner *= t->count;
  const Operand length = length_of(whole);
  const Operand total = inner > 1 ? apply(Tok::star, length, u32(inner)) : length;
  counted_loop(invocation, total, invocations, [&](Operand index) {
    LValue element = lvalue;
    for (uint32_t span = inner; element.type->element->is(TypeKind::array);) {
      element.descend({apply(Tok::slash, index, u32(span)), false});
      index = apply(Tok::percent, index, u32(span));
      span /= element.type->count;
    }
    element.descend({index, false});
    store(element, constant({element.type}));
  });
}

Operand Lowerer::input(spirv::BuiltIn builtin, const Type* of) {
  Id& variable = inputs_[builtin];
  if (variable == 0) {
    variable = declare_variable(type(of), spirv::StorageClass::Input);
    out_.decorate(variable, spirv::Decoration::BuiltIn, {word(builtin)});
  }
  return op(Op::OpLoad, of, {variable});
}

Operand Lowerer::entry_argument(const Decl& parameter) {
  if (parameter.type->decl != 0) {
    const auto members = program_[program_.decls[parameter.type->decl].children];
    return compose(parameter.type,
                   [&](uint32_t i) { return entry_argument(program_.decls[members[i]]); });
  }
  if (stage() != Stage::compute) return stage_input(parameter);
  const spirv::BuiltIn builtin = parameter.builtin->spirv;
  if (parameter.builtin->extension != nullptr) out_.require(spirv::Capability::GroupNonUniform);
  const bool global = builtin == spirv::BuiltIn::GlobalInvocationId;
  if (parameter.type->is(TypeKind::vector) || (!global && builtin != spirv::BuiltIn::WorkgroupId)) {
    return input(builtin, parameter.type);
  }
  const Operand position = input(builtin, numeric(Scalar::u32, 3));
  const Operand groups = input(spirv::BuiltIn::NumWorkgroups, position.type);
  Operand index = extract(position, 2);
  for (const uint32_t axis : {1U, 0U}) {
    index = apply(Tok::star, index, extract(groups, axis));
    if (global) index = apply(Tok::star, index, workgroup_size_[axis]);
    index = apply(Tok::plus, index, extract(position, axis));
  }
  return index;
}

// For a pointer argument, the call passes the indices and the bounds of its lvalue. It passes the
// variable too if that is a local one.
Operand Lowerer::call(const Expr& expr) {
  const DeclId callee = program_.exprs[expr.left].decl;
  std::vector<Id> operands{0};
  std::vector<uint32_t> shape{callee};
  std::vector<LValue> lvalues;
  for (const ExprId arg : program_[expr.args]) {
    if (!is_passed_as_lvalue(program_.exprs[arg].type)) {
      operands.push_back(value(arg));
      continue;
    }
    LValue& passed = lvalues.emplace_back(lvalue(arg));
    const bool own = passed.space == AddressSpace::function;
    if (own) operands.push_back(passed.variable);
    if (passed.buffer != nullptr) operands.insert(operands.end(), {passed.start, passed.size});
    shape.insert(shape.end(),
                 {own ? 0 : passed.variable, passed.root->id, word(passed.steps.size())});
    const Type* whole = passed.root;
    for (LValue::Step& step : passed.steps) {
      if (!whole->is(TypeKind::structure)) {
        operands.push_back(step.known ? u32(step.index).id : step.index);
        step = {0, false};
      }
      shape.push_back(step.index);
      whole = whole->part(step.index);
    }
  }
  if (operands.size() - 1 > limit::kParameters) {
    program_.fail(expr.offset,
                  "with the indices behind its pointers, the call has more arguments than "
                  "the limit of {}",
                  limit::kParameters);
  }
  Id& id = instances_[std::move(shape)];
  if (id == 0) {
    id = out_.new_id();
    unwritten_.push_back({id, callee, std::move(lvalues)});
  }
  operands[0] = id;
  return op(Op::OpFunctionCall, expr.type, operands);
}

void Lowerer::function(Instance& instance) {
  const Decl& decl = program_.decls[instance.function];
  std::vector<Id> signature{type(decl.type)};
  std::vector<Id*> receivers;
  auto next_lvalue = instance.lvalues.begin();
  for (const DeclId id : program_[decl.children]) {
    const auto takes = [&](Id of, Id& receiver) {
      signature.push_back(of);
      receivers.push_back(&receiver);
    };
    if (!is_passed_as_lvalue(program_.decls[id].type)) {
      takes(type(program_.decls[id].type), shared_.values[id]);
      continue;
    }
    LValue& passed = lvalues_[id] = std::move(*next_lvalue++);
    if (passed.space == AddressSpace::function) {
      takes(pointer_type(type(passed.root), spirv::StorageClass::Function), passed.variable);
    }
    if (passed.buffer != nullptr) {
      for (Id* bound : {&passed.start, &passed.size}) takes(type(numeric(Scalar::u32)), *bound);
    }
    for (LValue::Step& step : passed.steps) {
      if (!step.known) takes(type(numeric(Scalar::u32)), step.index);
    }
  }
  out_.name(instance.id, program_.name(decl));
  out_.begin_function(instance.id, signature[0], out_.declare_once(Op::OpTypeFunction, signature));
  for (size_t i = 0; i < receivers.size(); ++i) *receivers[i] = out_.parameter(signature[i + 1]);
  out_.begin_body();
  for (const DeclId id : program_[decl.children]) {
    const Type* of = program_.decls[id].type;
    if (!is_passed_as_lvalue(of)) bind(id, {shared_.values[id], of});
    // The parameter may see less of a buffer than the caller does.
    if (of->is(TypeKind::pointer) && of->element->is(TypeKind::buffer) && of->element->count != 0) {
      lvalues_[id].size = u32(word(of->element->size));
    }
  }
  function_body(decl);
}

void Lowerer::function_body(const Decl& function) {
  // Counted so that the size limit also bounds the time spent on code that yields no instruction.
  shared_.instructions += function.exprs.count / 4;
  statement(function.body);
  if (out_.reachable()) out_.terminate(Op::OpReturn);
  out_.end_function();
}

}  // namespace shadergen::tool::wgsl

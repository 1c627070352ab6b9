#include "spirv/module.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"

namespace shadergen::tool::spirv {
namespace {

constexpr Id kMaxBound = 4'194'303;  // SPIR-V's own limit

}  // namespace

Id annotation_target(Instruction instruction) {
  switch (instruction.op()) {
    case Op::OpName:
      return OpName{instruction}.target();
    case Op::OpMemberName:
      return OpMemberName{instruction}.type();
    case Op::OpDecorate:
      return OpDecorate{instruction}.target();
    case Op::OpMemberDecorate:
      return OpMemberDecorate{instruction}.structure_type();
    default:
      return 0;
  }
}

Module::Module(WordSpan words) : header_(header_of(words)) {
  if (words.size() < Header::kWords || header_.magic_number != kMagicNumber ||
      bound() > kMaxBound) {
    fail(Location{}, "the module is not SPIR-V");
  }
  instructions_.reserve(words.size() / 3);
  size_t read = Header::kWords;
  for (const Instruction instruction : Instructions(words)) {
    instructions_.push_back(instruction);
    read += instruction.words().size();
  }
  if (read != words.size()) fail(Location{}, "the module is cut short");
  code_start_ =
      std::ranges::find(instructions_, Op::OpFunction, &Instruction::op) - instructions_.begin();
  definitions_.resize(bound());
  for (const Instruction declaration : declarations()) index(declaration);
  std::ranges::stable_sort(annotations_, {}, &Annotation::target);
}

void Module::index(Instruction declaration) {
  if (const Id target = annotation_target(declaration)) {
    // The names of members are many, and seldom asked for.
    if (declaration.op() != Op::OpMemberName) annotations_.push_back({target, declaration});
    return;
  }
  const Id id = declaration.result();
  const Id type = declaration.result_type();
  // An instruction newer than the grammar is taken to have a type, which must then be declared.
  if (id == 0 || id >= bound() || (type != 0 && !(*this)[type])) return;
  definitions_[id] = declaration;
  if (const auto variable = declaration.as<OpVariable>()) variables_.push_back(variable);
}

std::span<const Module::Annotation> Module::annotations(Id id) const {
  const auto found = std::ranges::equal_range(annotations_, id, {}, &Annotation::target);
  return {found.begin(), found.end()};
}

std::string_view Module::name(Id id) const {
  for (const Annotation& annotation : annotations(id)) {
    if (const auto named = annotation.instruction.as<OpName>()) return named.name();
  }
  return {};
}

std::optional<uint32_t> Module::decoration(Id id, Decoration which) const {
  for (const Annotation& annotation : annotations(id)) {
    const auto decorate = annotation.instruction.as<OpDecorate>();
    if (decorate && decorate.decoration() == which) return decorate.parameters().front();
  }
  return std::nullopt;
}

std::string_view Module::member_name(Id structure, uint32_t member) const {
  for (const Instruction declaration : declarations()) {
    const auto named = declaration.as<OpMemberName>();
    if (named && named.type() == structure && named.member() == member) return named.name();
  }
  return {};
}

std::optional<uint32_t> Module::member_decoration(Id structure, uint32_t member,
                                                  Decoration which) const {
  for (const Annotation& annotation : annotations(structure)) {
    const auto decorate = annotation.instruction.as<OpMemberDecorate>();
    if (decorate && decorate.member() == member && decorate.decoration() == which)
      return decorate.parameters().front();
  }
  return std::nullopt;
}

size_t Module::members_decorated(Id structure, Decoration which) const {
  return std::ranges::count_if(annotations(structure), [&](const Annotation& annotation) {
    const auto decorate = annotation.instruction.as<OpMemberDecorate>();
    return decorate && decorate.decoration() == which;
  });
}

Instruction Module::without_arrays(Instruction type) const {
  while (type.op() == Op::OpTypeArray || type.op() == Op::OpTypeRuntimeArray) {
    type = (*this)[OpTypeRuntimeArray{type}.element_type()];
  }
  return type;
}

}  // namespace shadergen::tool::spirv

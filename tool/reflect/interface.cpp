#include "reflect/interface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace shadergen::tool {

bool operator==(const Field& a, const Field& b) {
  const auto layout = [](const Field& v) {
    return std::tie(v.name, v.type_name, v.shape, v.scalar, v.row_major, v.offset, v.size, v.count,
                    v.stride, v.parts);
  };
  return layout(a) == layout(b);
}

const Field* Binding::unsized_array() const {
  const Field* last = block ? &*block : nullptr;
  while (last != nullptr && last->shape == Shape::structure && !last->parts.empty()) {
    last = &last->parts.back();
  }
  return last != nullptr && last->shape == Shape::array && last->count == 0 ? last : nullptr;
}

uint64_t Interface::by_default(uint32_t step) const {
  if (steps[step].op == Operator::literal) return steps[step].a;
  std::vector<uint64_t> defaults(constants.size());
  std::ranges::transform(constants, defaults.begin(), &SpecConstant::default_bits);
  std::vector<uint64_t> values(steps.size());
  evaluate(steps, defaults, values);
  return values[step];
}

std::vector<uint32_t> Interface::constants_behind(uint32_t step) const {
  std::vector<bool> read(step + 1, false);
  read[step] = true;
  std::vector<uint32_t> found;
  for (uint32_t i = step + 1; i-- > 0;) {
    if (!read[i] || steps[i].op == Operator::literal) continue;
    if (steps[i].op == Operator::constant) {
      found.push_back(steps[i].a);
    } else {
      for (const uint32_t operand : {steps[i].a, steps[i].b, steps[i].c}) read[operand] = true;
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::string> Interface::names_behind(uint32_t step) const {
  std::vector<std::string> names;
  for (const uint32_t index : constants_behind(step)) names.push_back(constants[index].name);
  return names;
}

uint64_t Interface::min_bytes(const Binding& binding) const {
  if (binding.sized_by != 0) return by_default(binding.sized_by);
  return binding.block ? binding.block->size : 0;
}

std::string type_text(const Field& field) {
  const std::string_view scalar = facts(field.scalar).name;
  switch (field.shape) {
    case Shape::scalar:
      return std::string(scalar);
    case Shape::vector:
      return fmt::format("vec{}<{}>", field.count, scalar);
    case Shape::matrix:
      return field.row_major
                 ? fmt::format("row_major mat{}x{}<{}>", field.parts[0].count, field.count, scalar)
                 : fmt::format("mat{}x{}<{}>", field.count, field.parts[0].count, scalar);
    case Shape::array:
      return field.count == 0
                 ? fmt::format("array<{}>", type_text(field.parts[0]))
                 : fmt::format("array<{}, {}>", type_text(field.parts[0]), field.count);
    default:
      return field.type_name.empty() ? "struct" : field.type_name;
  }
}

std::string default_text(const SpecConstant& constant) {
  const uint64_t bits = constant.default_bits;
  const int spare = 64 - 8 * facts(constant.scalar).bytes;
  switch (constant.scalar) {
    case Scalar::boolean:
      return bits != 0 ? "true" : "false";
    case Scalar::f16:
      return fmt::to_string(float{std::bit_cast<Half>(static_cast<uint16_t>(bits))});
    case Scalar::bf16:
      return fmt::to_string(float{std::bit_cast<BFloat16>(static_cast<uint16_t>(bits))});
    case Scalar::f32:
      return fmt::to_string(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case Scalar::f64:
      return fmt::to_string(std::bit_cast<double>(bits));
    default:
      return facts(constant.scalar).kind == 'i'
                 ? fmt::to_string(static_cast<int64_t>(bits << spare) >> spare)
                 : fmt::to_string(bits);
  }
}

}  // namespace shadergen::tool

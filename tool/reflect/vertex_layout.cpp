#include "reflect/vertex_layout.hpp"

#include <algorithm>
#include <map>

namespace shadergen::tool {
namespace {

// The VkFormat of one component, and how far on that of one more is.
struct FormatRun {
  Scalar scalar;
  uint32_t first;
  uint32_t step;
};

constexpr FormatRun kFormatRuns[] = {
    {Scalar::u16, 74, 7},  {Scalar::i16, 75, 7},  {Scalar::f16, 76, 7},
    {Scalar::u32, 98, 3},  {Scalar::i32, 99, 3},  {Scalar::f32, 100, 3},
    {Scalar::u64, 110, 3}, {Scalar::i64, 111, 3}, {Scalar::f64, 112, 3}};

// VK_FORMAT_UNDEFINED for a scalar that no vertex input can have.
uint32_t vk_format(Scalar scalar, uint32_t components) {
  const auto run = std::ranges::find(kFormatRuns, scalar, &FormatRun::scalar);
  return run != std::end(kFormatRuns) ? run->first + (components - 1) * run->step : 0;
}

Field packed(Shape shape, Field part, uint32_t count) {
  return {.shape = shape,
          .scalar = part.scalar,
          .size = count * part.size,
          .count = count,
          .stride = part.size,
          .parts = {part}};
}

// `component` counts in 32 bits.
uint32_t components_before(const StageVariable& input) {
  return facts(input.scalar).bytes == 8 ? input.component / 2 : input.component;
}

}  // namespace

Field StageVariable::field() const {
  Field whole{.scalar = scalar, .size = facts(scalar).bytes};
  if (rows > 1) whole = packed(Shape::vector, std::move(whole), rows);
  if (columns > 1) whole = packed(Shape::matrix, std::move(whole), columns);
  if (elements > 0) whole = packed(Shape::array, std::move(whole), elements);
  whole.name = name;
  return whole;
}

uint32_t StageVariable::locations() const {
  return std::max(elements, 1U) * columns * (rows * facts(scalar).bytes > 16 ? 2 : 1);
}

VertexLayout vertex_layout(const Interface& interface) {
  VertexLayout layout{{.type_name = "Vertex", .shape = Shape::structure}};
  if (interface.stage != Stage::vertex) return layout;
  // Inputs that share a location by `component` also share an attribute.
  std::map<uint32_t, std::vector<const StageVariable*>> sharing;
  for (const StageVariable& input : interface.inputs) {
    const uint32_t vectors = std::max(input.elements, 1U) * input.columns;
    for (uint32_t i = 0; i < vectors; ++i)
      sharing[input.location + i * (input.locations() / vectors)].push_back(&input);
  }
  const auto stands_alone = [&](const StageVariable& input) {
    return input.component == 0 &&
           std::all_of(sharing.lower_bound(input.location),
                       sharing.lower_bound(input.location + input.locations()),
                       [](const auto& entry) { return entry.second.size() == 1; });
  };
  uint32_t end = 0;
  uint32_t alignment = 1;
  for (const auto& [location, inputs] : sharing) {
    const Scalar scalar = inputs[0]->scalar;
    const uint32_t bytes = facts(scalar).bytes;
    const uint32_t start = (end + bytes - 1) / bytes * bytes;
    uint32_t components = 0;
    for (const StageVariable* input : inputs) {
      components = std::max(components, components_before(*input) + input->rows);
      Field member = input->field();
      if (member.shape == Shape::array && !stands_alone(*input)) {
        // Its elements do not lie side by side, so each is a member.
        member = Field(member.parts[0]);
        member.name = input->name + '_' + std::to_string(location - input->location);
      } else if (location != input->location) {
        continue;
      }
      member.offset = start + components_before(*input) * bytes;
      layout.vertex.parts.push_back(std::move(member));
    }
    layout.attributes.push_back({location, vk_format(scalar, components), start});
    end = start + components * bytes;
    alignment = std::max(alignment, bytes);
  }
  std::ranges::stable_sort(layout.vertex.parts, {}, &Field::offset);
  layout.vertex.size = (end + alignment - 1) / alignment * alignment;
  return layout;
}

}  // namespace shadergen::tool

#include "describe/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace shadergen::tool {
namespace {

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("  {:<16}{}\n", label, text);
}

std::string wrapped(std::string_view label, const std::vector<std::string>& words) {
  constexpr size_t kWidth = 80;
  std::string text;
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty() && line.size() + word.size() >= kWidth) {
      text += labelled(std::exchange(label, ""), std::exchange(line, ""));
    }
    (line += line.empty() ? "" : " ") += word;
  }
  return text + labelled(label, line.empty() ? "none" : line);
}

std::string set_by(const std::vector<std::string>& constants) {
  return constants.empty() ? "" : fmt::format(" (set by {})", fmt::join(constants, ", "));
}

std::string size_text(const Interface& interface, uint32_t step) {
  return fmt::to_string(interface.by_default(step)) + set_by(interface.names_behind(step));
}

// A row for each member and each gap. An array of structs shows its first element.
void add_layout(const Field& block, uint32_t start, uint32_t size, size_t depth,
                std::string& text) {
  const auto row = [&](uint32_t offset, const std::string& bytes, const std::string& what) {
    text += fmt::format("    {:>6} {:>6}  {:{}}{}\n", start + offset, bytes, "", 2 * depth, what);
  };
  uint32_t end = 0;
  const auto gap_until = [&](uint32_t offset) {
    if (offset > end) row(end, fmt::to_string(offset - end), "(padding)");
  };
  for (const Field& member : block.parts) {
    gap_until(member.offset);
    end = member.offset + member.size;
    std::string what = fmt::format("{}: {}", member.name, type_text(member));
    const Field* inner = &member;
    uint32_t inner_size = member.size;
    for (; inner->shape == Shape::array || inner->shape == Shape::matrix;
         inner = inner->parts.data()) {
      inner_size = inner->stride;
      if (!inner->count_set_by.empty()) {
        what += fmt::format(", length {}{}", inner->count, set_by(inner->count_set_by));
      }
      what += fmt::format(", stride {}", inner->stride);
      if (const uint32_t used = inner->parts[0].size; used < inner->stride) {
        what += fmt::format(" with {} of padding", inner->stride - used);
      }
    }
    row(member.offset, member.size == 0 ? "..." : fmt::to_string(member.size), what);
    if (inner->shape == Shape::structure)
      add_layout(*inner, start + member.offset, inner_size, depth + 1, text);
  }
  gap_until(size);
}

std::string layout_text(const Field& block) {
  std::string text = "    offset   size\n";
  add_layout(block, 0, block.size, 0, text);
  return text;
}

std::string binding_text(const Interface& interface, const Binding& binding) {
  std::string text = fmt::format("{}: {}", binding.name, name_of(binding.kind));
  if (binding.count != 1) text += binding.count == 0 ? "[]" : fmt::format("[{}]", binding.count);
  if (binding.kind == BindingKind::input_attachment) text += fmt::format(" {}", binding.attachment);
  if (is_image(binding.kind)) text += fmt::format(", {}", name_of(binding.image_shape));
  if (binding.format != Format::unknown) {
    text += fmt::format(", {}", facts(binding.format).name);
  } else if (!binding.block && binding.scalar != Scalar::none) {
    text += fmt::format(", any {} format", facts(binding.scalar).name);
  }
  text += fmt::format(", {}", name_of(binding.access));
  if (binding.sized_by != 0) text += ", least bytes " + size_text(interface, binding.sized_by);
  if (!binding.aliases.empty())
    text += fmt::format(", also named {}", fmt::join(binding.aliases, ", "));
  return labelled(fmt::format("binding {}.{}", binding.set, binding.binding), text) +
         (binding.block ? layout_text(*binding.block) : "");
}

std::string variable_text(std::string_view side, const StageVariable& variable) {
  std::string text = fmt::format("{}: {}", variable.name, type_text(variable.field()));
  if (variable.component != 0) text += fmt::format(", from component {}", variable.component);
  if (variable.blend_source != 0) text += ", second blend source";
  if (variable.interpolation != Interpolation::perspective)
    text += fmt::format(", {}", name_of(variable.interpolation));
  if (variable.sampling != Sampling::center)
    text += fmt::format(", {}", name_of(variable.sampling));
  if (variable.per_vertex) text += ", per vertex";
  if (variable.per_patch) text += ", per patch";
  return labelled(fmt::format("{} {}", side, variable.location), text);
}

std::string stage_text(const Interface& interface) {
  std::string text = labelled("stage", name_of(interface.stage));
  for (const StageVariable& input : interface.inputs) text += variable_text("input", input);
  for (const StageVariable& output : interface.outputs) text += variable_text("output", output);
  return text + wrapped("built-ins", interface.built_ins);
}

std::string product_text(const std::string& m, const std::string& n, const std::string& k,
                         const auto& types) {
  return fmt::format("{}x{}x{} {} * {} + {} = {}", m, n, k, facts(types.a).name,
                     facts(types.b).name, facts(types.c).name, facts(types.result).name);
}

}  // namespace

std::string describe(const LibraryKernel& kernel) {
  const Interface& interface = kernel.module->interface;
  const auto size = [&](uint32_t step) { return size_text(interface, step); };
  const auto [x, y, z] = interface.workgroup_size;
  std::string text = kernel.name + '\n';
  text += labelled("module", fmt::format("{} bytes, for Vulkan {}", kernel.module->spirv.size() * 4,
                                         version_text(interface.vulkan_version)));
  text += wrapped("features", interface.features);
  if (interface.stage != Stage::compute) text += stage_text(interface);
  if (has_workgroups(interface.stage)) {
    text += labelled("workgroup", fmt::format("{} x {} x {}", size(x), size(y), size(z)));
    text += labelled("shared bytes", size(interface.shared_bytes));
  }
  if (kernel.subgroup_size != 0)
    text += labelled("subgroup size", fmt::to_string(kernel.subgroup_size));
  for (const MatrixProduct& product : interface.matrix_products) {
    text += labelled("matrix product",
                     product_text(size(product.m), size(product.n), size(product.k), product));
  }
  for (const SpecConstant& constant : interface.constants) {
    text +=
        labelled(fmt::format("constant {}", constant.id),
                 fmt::format("{}: {}{}", constant.name, facts(constant.scalar).name,
                             constant.required ? ", no default" : " = " + default_text(constant)));
  }
  for (const Binding& binding : interface.bindings) text += binding_text(interface, binding);
  if (interface.push) {
    text += labelled("push constants",
                     fmt::format("{} bytes{}", interface.push->size,
                                 set_by(interface.names_behind(interface.push_sized_by)))) +
            layout_text(*interface.push);
  }
  return text;
}

std::string describe(const DeviceInfo& device) {
  // By VkPhysicalDeviceType.
  constexpr std::string_view kTypes[] = {"other", "integrated GPU", "discrete GPU", "virtual GPU",
                                         "CPU"};
  const VkPhysicalDeviceLimits& limits = device.limits();
  const auto type = static_cast<size_t>(device.properties.deviceType);
  std::string text = fmt::format("{}: {} ({})\n", device.index, device.name,
                                 kTypes[type < std::size(kTypes) ? type : 0]);
  text += labelled("chosen", device.turned_down.empty() ? "yes" : "no: " + device.turned_down);
  text += labelled("driver", fmt::format("{}, Vulkan {}", device.driver,
                                         version_text(device.properties.apiVersion)));
  text += labelled("memory", fmt::format("{} MiB", device.memory_bytes >> 20));
  text += labelled("workgroup",
                   fmt::format("up to {} threads, within {}", limits.maxComputeWorkGroupInvocations,
                               fmt::join(limits.maxComputeWorkGroupSize, " x ")));
  text += labelled("workgroups",
                   fmt::format("up to {}", fmt::join(limits.maxComputeWorkGroupCount, " x ")));
  text += labelled("shared bytes", fmt::to_string(limits.maxComputeSharedMemorySize));
  text += labelled("push bytes", fmt::to_string(limits.maxPushConstantsSize));
  text +=
      labelled("subgroup size", fmt::format("{}, and {} to {} on request", device.subgroup_size,
                                            device.min_subgroup_size, device.max_subgroup_size));
  for (const MatrixShape& shape : device.matrix_shapes) {
    text +=
        labelled("matrix product", product_text(fmt::to_string(shape.m), fmt::to_string(shape.n),
                                                fmt::to_string(shape.k), shape));
  }
  return text + wrapped("features", device.features);
}

}  // namespace shadergen::tool

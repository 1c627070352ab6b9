#include <nlohmann/json.hpp>

#include "base/hash.hpp"
#include "emit/emitter.hpp"
#include "reflect/vertex_layout.hpp"

// docs/header.md describes every key.
namespace shadergen::tool {
namespace {

using ManifestJson = nlohmann::ordered_json;

ManifestJson field_json(const Field& field) {
  ManifestJson json;
  if (!field.name.empty()) json["name"] = field.name;
  json["type"] = type_text(field);
  json["offset"] = field.offset;
  json["size"] = field.size;
  if (field.shape == Shape::matrix || field.shape == Shape::array) {
    json["count"] = field.count;
    if (!field.count_set_by.empty()) json["count_constants"] = field.count_set_by;
    json["stride"] = field.stride;
    json["element"] = field_json(field.parts[0]);
  } else if (field.shape == Shape::structure) {
    for (const Field& member : field.parts) json["members"].push_back(field_json(member));
  }
  return json;
}

ManifestJson size_json(const Interface& interface, uint32_t step) {
  return {{"default", interface.by_default(step)}, {"constants", interface.names_behind(step)}};
}

ManifestJson binding_json(const Interface& interface, const Binding& binding) {
  ManifestJson json = {{"name", binding.name},          {"set", binding.set},
                       {"binding", binding.binding},    {"count", binding.count},
                       {"kind", name_of(binding.kind)}, {"access", name_of(binding.access)}};
  if (!binding.aliases.empty()) json["aliases"] = binding.aliases;
  if (binding.scalar != Scalar::none) json["scalar"] = facts(binding.scalar).name;
  if (binding.format != Format::unknown) json["format"] = facts(binding.format).name;
  if (is_image(binding.kind)) json["shape"] = name_of(binding.image_shape);
  if (binding.kind == BindingKind::input_attachment) json["attachment"] = binding.attachment;
  if (binding.block) json["block"] = field_json(*binding.block);
  if (binding.sized_by != 0) json["min_bytes"] = size_json(interface, binding.sized_by);
  return json;
}

ManifestJson constant_json(const SpecConstant& constant) {
  // JSON has no number for an infinity or a NaN.
  ManifestJson value = ManifestJson::parse(default_text(constant), nullptr, false);
  if (value.is_discarded()) value = default_text(constant);
  return {{"name", constant.name},
          {"id", constant.id},
          {"type", facts(constant.scalar).name},
          {"default", constant.required ? ManifestJson() : value}};
}

ManifestJson slot_json(const CrossSlot& slot) {
  return {{"name", slot.name}, {"kind", slot.kind}, {"index", slot.index}, {"space", slot.space}};
}

ManifestJson list_json(const auto& items, const auto& json_of) {
  ManifestJson list = ManifestJson::array();
  for (const auto& item : items) list.push_back(json_of(item));
  return list;
}

ManifestJson variable_json(const StageVariable& variable) {
  ManifestJson json = {{"name", variable.name},
                       {"type", type_text(variable.field())},
                       {"location", variable.location},
                       {"locations", variable.locations()},
                       {"component", variable.component},
                       {"interpolation", name_of(variable.interpolation)},
                       {"sampling", name_of(variable.sampling)}};
  if (variable.blend_source != 0) json["blend_source"] = variable.blend_source;
  if (variable.per_vertex) json["per_vertex"] = true;
  if (variable.per_patch) json["per_patch"] = true;
  return json;
}

void add_stage_interface(const Interface& interface, ManifestJson& json) {
  json["inputs"] = list_json(interface.inputs, variable_json);
  json["outputs"] = list_json(interface.outputs, variable_json);
  json["built_ins"] = interface.built_ins;
  if (interface.stage != Stage::vertex) return;
  const VertexLayout layout = vertex_layout(interface);
  json["vertex_stride"] = layout.vertex.size;
  json["vertex_attributes"] = list_json(layout.attributes, [](const VertexAttribute& attribute) {
    return ManifestJson{{"location", attribute.location},
                        {"format", attribute.format},
                        {"offset", attribute.offset}};
  });
}

ManifestJson kernel_json(const LibraryKernel& kernel) {
  const Interface& interface = kernel.module->interface;
  const auto size = [&](uint32_t step) { return size_json(interface, step); };
  ManifestJson json = {{"name", kernel.name}, {"choices", ManifestJson::object()}};
  for (const Choice& choice : kernel.choices) {
    std::visit([&](const auto& value) { json["choices"][choice.axis] = value; }, choice.value);
  }
  json["stage"] = name_of(interface.stage);
  json["entry_point"] = interface.entry_point;
  json["source_entry_point"] = interface.source_entry_point;
  json["spirv_bytes"] = bytes_of(std::span(kernel.module->spirv)).size();
  json["spirv_hash"] = hash(bytes_of(std::span(kernel.module->spirv))).hex();
  json["vulkan_version"] = version_text(interface.vulkan_version);
  json["features"] = interface.features;
  json["subgroup_size"] = kernel.subgroup_size;
  json["workgroup_size"] = list_json(interface.workgroup_size, size);
  json["shared_bytes"] = size(interface.shared_bytes);
  json["bindings"] = list_json(
      interface.bindings, [&](const Binding& binding) { return binding_json(interface, binding); });
  json["push"] = interface.push ? field_json(*interface.push) : ManifestJson();
  json["constants"] = list_json(interface.constants, constant_json);
  json["matrix_products"] = list_json(interface.matrix_products, [&](const MatrixProduct& product) {
    return ManifestJson{{"m", size(product.m)},
                        {"n", size(product.n)},
                        {"k", size(product.k)},
                        {"a", facts(product.a).name},
                        {"b", facts(product.b).name},
                        {"c", facts(product.c).name},
                        {"result", facts(product.result).name}};
  });
  if (interface.stage != Stage::compute) add_stage_interface(interface, json);
  return json;
}

// `index` is the kernel's place in the library.
void add_other_languages(const EmitterInput& input, const LibraryKernel& kernel, size_t index,
                         ManifestJson& json) {
  for (const CrossTarget& target : {kMsl, kHlsl}) {
    if (!input.options.kinds.contains(target.kind)) continue;
    const CrossCompiled& result = input.in_language(target.language)[index];
    json[target.kind] = {{"file", target.file_of(kernel)},
                         {"entry_point", result.entry_point},
                         {"slots", list_json(result.slots, slot_json)}};
  }
}

}  // namespace

Outputs emit_json(const EmitterInput& input) {
  size_t index = 0;
  const auto with_languages = [&](const LibraryKernel& kernel) {
    ManifestJson json = kernel_json(kernel);
    add_other_languages(input, kernel, index++, json);
    return json;
  };
  const auto op_json = [&](const LibraryOp& op) {
    return ManifestJson{{"name", op.name}, {"kernels", list_json(op.kernels, with_languages)}};
  };
  const Library& library = input.library;
  const ManifestJson json = {
      {"format", 1}, {"name", library.name}, {"ops", list_json(library.ops, op_json)}};
  Outputs outputs;
  outputs.files.push_back(
      {library.name + ".json",
       json.dump(1, ' ', false, ManifestJson::error_handler_t::replace) + '\n'});
  return outputs;
}

}  // namespace shadergen::tool

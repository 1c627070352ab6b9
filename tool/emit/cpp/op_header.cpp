#include "emit/cpp/op_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "emit/cpp/choices.hpp"
#include "emit/cpp/structs.hpp"

namespace shadergen::tool::emission {
namespace {

constexpr std::string_view kLookUps =
    R"(inline const shadergen::OpInfo& info() {{ return {scope}::library().ops[{index}]; }}

// A variant that was not generated does not compile.
template <Choice choice = Choice{{}}>
auto get() {{
  return shadergen::detail::get<kVariants, choice, {arguments}>(info());
}}

// These two choose at run time. A miss throws an Error that lists the variants.
template <typename A = Arguments>
shadergen::TypedKernel<A> find(const Choice& choice) {{
  return shadergen::detail::find<A>(info(), kVariants, choice);
}}

template <typename A = Arguments>
shadergen::TypedKernel<A> named(std::string_view name) {{
  return shadergen::detail::named<A>(info(), kVariants, name);
}}
)";

std::string numbered(std::string_view name, size_t index) {
  return index == 0 ? std::string(name) : fmt::format("{}{}", name, index + 1);
}

bool is_wrapper(const Field& field) {
  return field.shape == Shape::structure && field.parts.size() == 1 && field.parts[0].offset == 0;
}

std::string storage_element(const Parameter& parameter, Structs& structs) {
  const Binding& binding = *parameter.binding;
  if (parameter.mixed) return "";
  if (!binding.aliases.empty()) {
    return std::string(binding.scalar == Scalar::none ? "" : cpp_type(binding.scalar));
  }
  const Field* field = &*binding.block;
  while (is_wrapper(*field)) field = field->parts.data();
  if (field->shape == Shape::array) return structs.element_of(*field);
  const std::string whole = structs.type_of(*field);
  // Members and then an array have no one element type, but the struct shows their layout.
  return binding.unsized_array() == nullptr ? whole : "";
}

std::string parameter_type(const Parameter& parameter, Structs& structs) {
  const Binding& binding = *parameter.binding;
  switch (passing_of(binding)) {
    case Passing::storage:
      return fmt::format("shadergen::Storage<{}>", storage_element(parameter, structs));
    case Passing::uniform: {
      const Field& block = *binding.block;
      const bool bare = is_wrapper(block) && block.parts[0].name == binding.name;
      return fmt::format("shadergen::Uniform<{}>", structs.type_of(bare ? block.parts[0] : block));
    }
    case Passing::texture:
      return "shadergen::Texture";
    default:
      return "shadergen::Resource";
  }
}

std::string declare_constants(const Signature& signature, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(signature.constants.size());
  for (const SpecConstant* constant : signature.constants) names.push_back(constant->name);
  const std::vector<std::string> members = Scope().claim_all(names);
  std::string text = fmt::format("struct {} {{\n", name);
  for (size_t i = 0; i < members.size(); ++i) {
    const SpecConstant& constant = *signature.constants[i];
    text += fmt::format("  shadergen::Constant<{}> {}{{}};{}\n", cpp_type(constant.scalar),
                        members[i], constant.required ? "  // has no default" : "");
  }
  return text +
         fmt::format("}};\nstatic_assert(sizeof({}) == {} * sizeof(shadergen::ConstantValue));\n\n",
                     name, members.size());
}

// In the order of Stage's bits.
constexpr std::string_view kStageEnumerators[] = {
    "vertex",       "tess_control", "tess_evaluation", "geometry", "fragment",    "compute",
    "task",         "mesh",         "ray_generation",  "any_hit",  "closest_hit", "miss",
    "intersection", "callable"};
static_assert(std::size(kStageEnumerators) == std::size(kStageNames));

std::string declare_stage(Stage stage) {
  if (stage == Stage::compute) return "";
  return fmt::format("  static constexpr shadergen::Stage kStage = shadergen::Stage::{};\n",
                     kStageEnumerators[std::countr_zero(static_cast<uint32_t>(stage))]);
}

// `Vertex` and `kVertexAttributes`, numbered like the struct of arguments that they go with.
std::string declare_vertex(const VertexLayout& layout, size_t index, const std::string& type,
                           Structs& structs) {
  const std::string defined = structs.sized_struct_of(layout.vertex, type);
  std::string text = fmt::format(
      "// The location, VkFormat and offset of each input in a {}.\n"
      "inline constexpr std::array<shadergen::VertexAttribute, {}> {}{{{{\n",
      defined, layout.attributes.size(), numbered("kVertexAttributes", index));
  for (const VertexAttribute& attribute : layout.attributes) {
    text += fmt::format("    {{{}, {}, {}}},\n", attribute.location, attribute.format,
                        attribute.offset);
  }
  return text + "}};\n\n";
}

std::string declare_arguments(const Signature& signature, size_t index, Structs& structs,
                              Scope& types) {
  std::vector<std::string_view> names;
  names.reserve(signature.parameters.size());
  for (const Parameter& parameter : signature.parameters) names.push_back(parameter.binding->name);
  const std::string name = numbered("Arguments", index);
  Scope scope({"push", "spec", "pass", "take", "kIndex", name});
  if (signature.stage != Stage::compute) scope.reserve("kStage");
  const std::vector<std::string> members = scope.claim_all(names);

  std::string text;
  std::string body;
  for (size_t i = 0; i < members.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    body += fmt::format("  {} {}{{}};", parameter_type(parameter, structs), members[i]);
    if (passing_of(*parameter.binding) == Passing::resource) {
      body += fmt::format("  // {}{}", name_of(parameter.binding->kind),
                          parameter.binding->count == 1 ? "" : "s, through shadergen::list_of");
    }
    body += '\n';
  }
  if (signature.push != nullptr) {
    body += fmt::format("  {} push{{}};\n", structs.struct_of(*signature.push, "Push"));
  }
  if (!signature.constants.empty()) {
    const std::string spec = types.claim(numbered("Spec", index));
    text = declare_constants(signature, spec);
    body += fmt::format("  {} spec{{}};\n", spec);
  }
  return text +
         fmt::format(
             "struct {} {{\n{}\n{}  static constexpr std::size_t kIndex = {};\n"
             "  void pass(const auto& take) const {{\n    take({{{}}}, {}, {});\n  }}\n}};\n\n",
             name, body, declare_stage(signature.stage), index, fmt::join(members, ", "),
             signature.push != nullptr ? "shadergen::bytes_of(push)" : "{}",
             signature.constants.empty() ? "{}" : "shadergen::bytes_of(spec)");
}

}  // namespace

std::string declare_op(const Library& library, size_t index, const Signatures& signatures) {
  const LibraryOp& op = library.ops[index];
  Scope types({"Choice", "kVariants", "info", "get", "find", "named", "push", "spec", "pass",
               "kIndex", scope_of(library)});
  Structs structs(types);
  std::vector<std::string> names;
  for (const Signature& signature : signatures.all) {
    names.push_back(numbered("Arguments", names.size()));
    types.reserve(names.back());
    structs.survey(signature.vertices.vertex);
    if (signature.push != nullptr) structs.survey(*signature.push);
    for (const Parameter& parameter : signature.parameters) {
      types.reserve(identifier_of(parameter.binding->name));
      if (parameter.binding->block) structs.survey(*parameter.binding->block);
    }
  }
  std::string arguments;
  // These come first, so that they keep their names if a shader has a struct `Vertex` too.
  std::vector<std::string> vertex_names(signatures.all.size());
  for (size_t i = 0; i < signatures.all.size(); ++i) {
    const VertexLayout& layout = signatures.all[i].vertices;
    if (layout.attributes.empty()) continue;
    vertex_names[i] = numbered("Vertex", i);
    arguments += declare_vertex(layout, i, vertex_names[i], structs);
  }
  const std::string choices = declare_choices(op, signatures, types);
  for (size_t i = 0; i < signatures.all.size(); ++i) {
    arguments += declare_arguments(signatures.all[i], i, structs, types);
  }
  return fmt::format(
      "namespace {0}::{1} {{\n\n{2}{3}{4}{5}\n}}  // namespace {0}::{1}\n", namespace_of(library),
      namespace_of(op, library), choices, structs.definitions(), arguments,
      fmt::format(kLookUps, fmt::arg("scope", scope_of(library)), fmt::arg("index", index),
                  fmt::arg("arguments", fmt::to_string(fmt::join(names, ", ")))));
}

}  // namespace shadergen::tool::emission

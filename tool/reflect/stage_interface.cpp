#include "reflect/stage_interface.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "reflect/scalar.hpp"

namespace shadergen::tool::reflection {
namespace {

using spirv::Decoration;
using spirv::Id;
using spirv::Instruction;
using spirv::StorageClass;

// Far more than any device has. It bounds the work on nested arrays of structs.
constexpr uint32_t kMaxLocations = 1 << 16;

// Whether the variable is an array with an element for each vertex or primitive.
bool is_per_vertex(const spirv::Module& module, Stage stage, spirv::OpVariable variable) {
  if (module.decoration(variable.result(), Decoration::PerVertexKHR)) return true;
  const Id inner = module.without_arrays(module.pointee(variable)).result();
  if (module.decoration(variable.result(), Decoration::Patch) ||
      module.members_decorated(inner, Decoration::Patch) != 0) {
    return false;
  }
  if (stage == Stage::tess_control) return true;
  return variable.storage_class() == StorageClass::Input
             ? stage == Stage::tess_evaluation || stage == Stage::geometry
             : stage == Stage::mesh;
}

// `decoration` gives one of a variable's or a member's decorations.
void qualify(StageVariable& variable, const auto& decoration) {
  variable.location = decoration(Decoration::Location).value_or(variable.location);
  variable.component = decoration(Decoration::Component).value_or(0);
  variable.blend_source = decoration(Decoration::Index).value_or(0);
  if (decoration(Decoration::Flat)) variable.interpolation = Interpolation::flat;
  if (decoration(Decoration::NoPerspective)) variable.interpolation = Interpolation::linear;
  if (decoration(Decoration::Centroid)) variable.sampling = Sampling::centroid;
  if (decoration(Decoration::Sample)) variable.sampling = Sampling::sample;
  variable.per_patch |= decoration(Decoration::Patch).has_value();
}

// Takes structs and blocks apart, down to numbers, vectors, matrices and arrays of those.
class Flattener {
 public:
  Flattener(const spirv::Module& module, StepBuilder& sizes, std::vector<StageVariable>& to)
      : module_(module), sizes_(sizes), to_(to) {}

  // Returns the location after its last.
  uint32_t add(StageVariable variable, Instruction type) {
    if (variable.location >= kMaxLocations || to_.size() >= kMaxLocations) refuse(variable);
    if (const auto structure = type.as<spirv::OpTypeStruct>()) return members(variable, structure);
    const auto array = type.as<spirv::OpTypeArray>();
    if (!array || module_.without_arrays(type).op() != spirv::Op::OpTypeStruct)
      return leaf(std::move(variable), type);
    const std::string name = variable.name;
    for (uint32_t i = 0, count = sizes_.default_of(array.length()); i < count; ++i) {
      variable.name = fmt::format("{}[{}]", name, i);
      variable.location = add(variable, module_[array.element_type()]);
    }
    return variable.location;
  }

 private:
  [[noreturn]] static void refuse(const StageVariable& variable) {
    fail(Location{}, "'{}' goes past the limit of {} locations", variable.name, kMaxLocations);
  }

  uint32_t members(StageVariable whole, spirv::OpTypeStruct type) {
    for (uint32_t i = 0; i < type.member_types().size(); ++i) {
      StageVariable member = whole;
      member.name +=
          fmt::format("{}{}", whole.name.empty() ? "" : ".", module_.member_name(type.result(), i));
      qualify(member,
              [&](Decoration which) { return module_.member_decoration(type.result(), i, which); });
      whole.location = add(std::move(member), module_[type.member_types()[i]]);
    }
    return whole.location;
  }

  uint32_t leaf(StageVariable variable, Instruction type) {
    while (const auto array = type.as<spirv::OpTypeArray>()) {
      const uint64_t count =
          uint64_t{std::max(variable.elements, 1U)} * sizes_.default_of(array.length());
      if (count > kMaxLocations) refuse(variable);
      variable.elements = static_cast<uint32_t>(count);
      type = module_[array.element_type()];
    }
    if (const auto matrix = type.as<spirv::OpTypeMatrix>()) {
      variable.columns = matrix.column_count();
      type = module_[matrix.column_type()];
    }
    if (const auto vector = type.as<spirv::OpTypeVector>())
      variable.rows = vector.component_count();
    variable.scalar = scalar_of(module_, type.result());
    const StageVariable& added = to_.emplace_back(std::move(variable));
    return added.location + added.locations();
  }

  const spirv::Module& module_;
  StepBuilder& sizes_;
  std::vector<StageVariable>& to_;
};

std::string subgroup_stage_feature(Stage stage) {
  std::string name = "subgroupShaderStage";
  for (const std::string_view part : split(name_of(stage), " ")) {
    (name += to_upper(part[0])) += part.substr(1);
  }
  return name;
}

}  // namespace

void add_stage_variables(const spirv::Module& module, StepBuilder& sizes, Interface& interface) {
  for (const spirv::OpVariable variable : module.global_variables()) {
    const bool is_input = variable.storage_class() == StorageClass::Input;
    if (!is_input && variable.storage_class() != StorageClass::Output) continue;
    Instruction type = module.pointee(variable);
    if (module.decoration(variable.result(), Decoration::BuiltIn) ||
        module.members_decorated(module.without_arrays(type).result(), Decoration::BuiltIn) != 0) {
      continue;
    }
    StageVariable whole{.name = std::string(module.name(variable.result()))};
    qualify(whole, [&](Decoration which) { return module.decoration(variable.result(), which); });
    const auto array = type.as<spirv::OpTypeArray>();
    whole.per_vertex = array && is_per_vertex(module, interface.stage, variable);
    if (whole.per_vertex) type = module[array.element_type()];
    Flattener(module, sizes, is_input ? interface.inputs : interface.outputs).add(whole, type);
  }
  for (std::vector<StageVariable>* side : {&interface.inputs, &interface.outputs}) {
    std::ranges::stable_sort(*side, {}, [](const StageVariable& variable) {
      return std::tuple(variable.location, variable.component, variable.blend_source);
    });
  }
}

std::vector<std::string> built_ins_in_use(const spirv::Module& module, const Usage& usage) {
  std::set<std::string> names;
  const auto add = [&](std::optional<uint32_t> built_in) {
    if (built_in) names.emplace(name_of(spirv::BuiltIn{*built_in}));
  };
  for (const spirv::OpVariable variable : module.global_variables()) {
    if (usage.access(variable.result()) != Access::unused)
      add(module.decoration(variable.result(), Decoration::BuiltIn));
  }
  // A block such as gl_PerVertex declares more members than the code uses.
  for (const Instruction instruction : module.code()) {
    const auto chain = instruction.as<spirv::OpAccessChain>();
    const auto variable = module[chain.base()].as<spirv::OpVariable>();
    if (!variable) continue;
    const Instruction type = module.pointee(variable);
    const size_t depth = type.op() == spirv::Op::OpTypeArray ? 1 : 0;
    if (chain.indexes().size() <= depth) continue;
    add(module.member_decoration(module.without_arrays(type).result(),
                                 module.constant_value(chain.indexes()[depth]),
                                 Decoration::BuiltIn));
  }
  return {names.begin(), names.end()};
}

void add_stage_features(const spirv::Module& module, const Usage& usage, Interface& interface) {
  const Stage stage = interface.stage;
  std::vector<std::string>& features = interface.features;
  if (std::ranges::count(features, "subgroupBasic") != 0)
    features.push_back(subgroup_stage_feature(stage));
  if (stage == Stage::task) features.emplace_back("taskShader");
  if (stage == Stage::mesh) features.emplace_back("meshShader");
  if (std::ranges::count(interface.outputs, 1U, &StageVariable::blend_source) != 0)
    features.emplace_back("dualSrcBlend");
  // Vulkan goes by the declaration, whether or not the code writes.
  const auto may_be_written = [&](spirv::OpVariable variable) {
    return module.decoration(variable.result(), Decoration::Binding) &&
           usage.access(variable.result()) != Access::unused && usage.is_writable(variable);
  };
  if (stage <= Stage::fragment && std::ranges::any_of(module.global_variables(), may_be_written)) {
    features.emplace_back(stage == Stage::fragment ? "fragmentStoresAndAtomics"
                                                   : "vertexPipelineStoresAndAtomics");
  }
}

}  // namespace shadergen::tool::reflection

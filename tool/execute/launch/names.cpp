#include "execute/launch/names.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "execute/formula/functions.hpp"

namespace shadergen::tool {
namespace {

// These are never a field's value, whatever the field is called.
const lang::ScopePtr& built_in_names() {
  static const lang::ScopePtr scope = [] {
    lang::Bindings names = formula::math_names();
    for (const ScalarFacts& type : kScalars) {
      if (scalar_named(type.name) != Scalar::none) names.emplace_back(type.name, type.name);
    }
    for (const FormatFacts& format : std::span(kFormats).subspan(1))
      names.emplace_back(format.name, format.name);
    return lang::nested_scope(nullptr, std::move(names));
  }();
  return scope;
}

void add_numbers(const std::string& field, const lang::Value& value, std::vector<Number>& to) {
  if (value.is(lang::Value::Kind::sequence)) {
    for (const lang::Value& item : items_of(value)) add_numbers(field, item, to);
  } else if (value.is_number()) {
    to.push_back(value.is_whole() ? Number(value.integer()) : Number(value.real()));
  } else {
    fail(Location{}, "'{}' sets a field of the kernel, so it needs numbers, not {}", field,
         to_repr(value));
  }
}

// A dict sets the members that it names.
void add_values(const std::string& field, const lang::Value& value, std::vector<FieldValue>& to) {
  if (!value.is(lang::Value::Kind::dict))
    return add_numbers(field, value, to.emplace_back(FieldValue{field}).numbers);
  for (const auto& [member, part] : value.dict().entries)
    add_values(fmt::format("{}.{}", field, to_text(member)), part, to);
}

// In the order in which they are to be set, so that "spec.N" wins over "N".
std::vector<FieldValue> field_values(lang::Bindings values, const auto& is_field) {
  std::ranges::stable_partition(
      values, [](const auto& entry) { return !entry.first.starts_with("spec."); });
  std::vector<FieldValue> fields;
  for (const auto& [name, value] : values) {
    if (is_field(name, value)) add_values(name, value, fields);
  }
  return fields;
}

// The kernel's specialisation constants, in a dispatch with the values in `scope` and then
// `fields`.
std::vector<uint64_t> constants_in(const KernelInfo& kernel, const lang::Scope& scope,
                                   const std::vector<FieldValue>& fields) {
  NamedArguments named(kernel);
  try {
    for (const auto& [name, numbers] : constant_values(kernel, values_in(scope)))
      named.set(name, numbers);
    for (const auto& [name, numbers] : fields) {
      if (constant_named(kernel, name) != nullptr) named.set(name, numbers);
    }
  } catch (const shadergen::Error& error) {
    fail(Location{}, "{}", error.what());
  }
  std::vector<uint64_t> bits;
  for (const ConstantInfo& constant : kernel.constants)
    bits.push_back(detail::bits_of(constant, named.call().constants));
  return bits;
}

// What the kernel computes under a name, with those constants.
int64_t computed_in(const LoadedKernel& kernel, const std::string& name, const lang::Scope& scope,
                    const std::vector<FieldValue>& fields) {
  const std::vector<std::string>& names = kernel.computed.names;
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(Location{},
         "{} computes no global uint or bool named '{}' from its specialisation constants{}",
         kernel.info().name.view(), name,
         did_you_mean(name, std::vector<std::string_view>(names.begin(), names.end())));
  }
  std::vector<uint64_t> values(kernel.computed.steps.size());
  evaluate(kernel.computed.steps, constants_in(kernel.info(), scope, fields), values);
  return static_cast<int64_t>(values[kernel.computed.results[found - names.begin()]]);
}

using ComputedValues = std::map<std::string, int64_t>;

// The function `computed`. It notes its first answer for each name while `answers` lives.
lang::Value computed_function(const SharedKernel& kernel, const std::weak_ptr<lang::Scope>& scope,
                              const std::vector<FieldValue>& fields,
                              const std::weak_ptr<ComputedValues>& answers) {
  return lang::Value::function([=](const lang::Arguments& arguments) {
    if (arguments.positional.size() != 1) fail(Location{}, "'computed' takes a name");
    const std::string name = to_text(arguments.positional[0]);
    const int64_t value = computed_in(*kernel, name, *scope.lock(), fields);
    if (const auto noted = answers.lock()) noted->emplace(name, value);
    return lang::Value(value);
  });
}

}  // namespace

lang::ScopePtr kernel_scope(const DeviceInfo& device, const LibraryKernel& kernel,
                            const Variant& variant, uint32_t subgroup_size) {
  const uint32_t required = kernel.subgroup_size != 0 ? kernel.subgroup_size : subgroup_size;
  const lang::Value size =
      device.fixes_subgroup_size(kernel.module->interface.vulkan_version)
          ? lang::Value(required != 0 ? required : device.subgroup_size)
          : lang::Value::undefined(
                "DEVICE_SUBGROUP_SIZE is not known, as this device varies it in "
                "kernels built for Vulkan 1.3; use --target-env vulkan1.2");
  const lang::ScopePtr outer = lang::nested_scope(
      built_in_names(),
      {{"DEVICE_SUBGROUP_SIZE", size},
       {"DEVICE_IS_CPU", device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU},
       {"ENTRY", kernel.module->interface.source_entry_point}});
  return lang::nested_scope(outer, deep_copy(variant.params));
}

lang::Bindings values_in(const lang::Scope& scope) {
  if (&scope == built_in_names().get()) return {};
  lang::Bindings values = values_in(*scope.parent);
  for (const auto& [name, value] : scope.variables) {
    if (!value.is(lang::Value::Kind::function)) define(values, name, value);
  }
  return values;
}

std::string_view root_of(std::string_view path) { return path.substr(0, path.find_first_of(".[")); }

std::string value_text(const lang::Value& value) {
  return value.is_whole() ? fmt::to_string(value.integer()) : replace_all(to_text(value), " ", "");
}

bool agrees(const Variant& variant, const lang::Bindings& values) {
  return std::ranges::all_of(values, [&](const auto& entry) {
    const lang::Value* own = find(variant.params, entry.first);
    return own == nullptr || value_text(*own) == value_text(entry.second);
  });
}

void derive(const NamedFormulas& formulas, const lang::ScopePtr& scope,
            const lang::Bindings& given) {
  lang::Budget budget;
  for (const auto& [name, formula] : formulas) {
    const lang::Value* own = find(given, name);
    define(scope->variables, name, own != nullptr ? *own : (*formula)(scope, budget));
  }
}

void derive(const LaunchSpec& spec, const SharedKernel& kernel, const lang::ScopePtr& scope,
            const lang::Bindings& given, const std::vector<FieldValue>& fields) {
  // The scope holds the functions, so they must not hold it.
  const std::weak_ptr<lang::Scope> outer = scope;
  const auto answers = std::make_shared<ComputedValues>();
  // A spec's own name comes first, as it does before the other built-in ones.
  if (scope->find("computed") == nullptr)
    define(scope->variables, "computed", computed_function(kernel, outer, fields, answers));
  for (const TensorFormula& helper : spec.helpers) {
    if (helper.indices.empty()) continue;
    define(scope->variables, helper.name,
           lang::Value::function([&helper, outer](const lang::Arguments& arguments) {
             if (arguments.positional.size() != helper.indices.size())
               fail(Location{}, "'{}' takes {} arguments", helper.name, helper.indices.size());
             const lang::ScopePtr own = lang::nested_scope(outer.lock());
             for (size_t i = 0; i < helper.indices.size(); ++i)
               define(own->variables, helper.indices[i], arguments.positional[i]);
             return (*helper.body)(own);
           }));
  }
  derive(spec.derived, scope, given);
  for (const auto& [name, early] : *answers) {
    const int64_t value = computed_in(*kernel, name, *scope, fields);
    if (value == early) continue;
    fail(spec.derived[0].second->where(),
         "computed(\"{}\") gave {}, but later entries of 'derive' make it {}; move them before it",
         name, early, value);
  }
}

Axes axes_of(const NamedFormulas& tried, const lang::ScopePtr& scope) {
  Axes axes;
  lang::Budget budget;
  for (const auto& [name, formula] : tried) {
    const lang::Value values = (*formula)(scope, budget);
    axes.push_back(values.is_number() ? lang::Items{values} : items_of(values));
  }
  return axes;
}

uint64_t count_points(const Axes& axes) {
  uint64_t count = 1;
  for (const lang::Items& axis : axes) count = apply(Operator::product, count, axis.size(), 0);
  return count;
}

std::vector<size_t> point_at(const Axes& axes, uint64_t index) {
  std::vector<size_t> point(axes.size());
  for (size_t axis = point.size(); axis-- > 0; index /= axes[axis].size())
    point[axis] = index % axes[axis].size();
  return point;
}

std::set<std::string_view> roots_in(const KernelInfo& kernel) {
  const std::vector<std::string_view> fields = NamedArguments(kernel).fields();
  std::set<std::string_view> roots(fields.begin(), fields.end());
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind == BindingKind::uniform_buffer) roots.insert(binding.name.view());
  }
  return roots;
}

std::vector<FieldValue> constant_values(const KernelInfo& kernel, lang::Bindings values) {
  const auto is_constant = [&](const std::string& name, const lang::Value& value) {
    return value.is(lang::Value::Kind::dict) ? name == "spec"
                                             : constant_named(kernel, name) != nullptr;
  };
  return field_values(std::move(values), is_constant);
}

Dispatch dispatch_with_values(const SharedKernel& kernel, const lang::Scope& scope) {
  const std::vector<std::string_view> fields = NamedArguments(kernel->info()).fields();
  const std::set<std::string_view> roots = roots_in(kernel->info());
  const auto is_field = [&](const std::string& name, const lang::Value& value) {
    const std::string_view root = root_of(name);
    const bool has_members = root != name || value.is(lang::Value::Kind::dict);
    return has_members ? roots.contains(root) || root == "push" || root == "spec"
                       : std::ranges::count(fields, name) != 0;
  };
  return {kernel, field_values(values_in(scope), is_field)};
}

bool is_read_in(const spec::YamlNode& node, std::string_view name) {
  const auto in_item = [&](const spec::YamlPtr& item) { return is_read_in(*item, name); };
  return mentions(node.text, name) || std::ranges::any_of(node.items, in_item) ||
         std::ranges::any_of(node.entries, in_item, &spec::YamlEntry::value);
}

}  // namespace shadergen::tool

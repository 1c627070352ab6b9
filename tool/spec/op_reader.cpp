#include "spec/op_reader.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "base/text.hpp"
#include "spec/axes.hpp"
#include "spec/formula.hpp"
#include "spec/yaml_checks.hpp"
#include "template/dialects/shader_text.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool {
namespace {

using namespace spec;
using lang::Bindings;
using lang::Value;

constexpr size_t kKeptBytesPerStep = 32;

std::vector<std::string> read_extensions(const YamlNode& owner,
                                         std::vector<std::string> names = {}) {
  const YamlNode* node = owner.find("requires");
  if (node == nullptr) return names;
  for (const YamlNode* name : as_list(*node, "requires")) {
    if (!is_identifier(name->text)) fail(name->where(), "this is not the name of an extension");
    names.push_back(name->text);
  }
  return names;
}

std::string read_level(const YamlNode& node) {
  if (node.text.size() != 1 || node.text.find_first_of("012s") != 0) {
    fail(node.where(), "'optimize' must be 0, 1, 2 or s");
  }
  return node.text;
}

std::vector<const Axis*> addresses_of(const std::vector<Axis>& axes) {
  std::vector<const Axis*> addresses;
  addresses.reserve(axes.size());
  for (const Axis& axis : axes) addresses.push_back(&axis);
  return addresses;
}

void add_words(const YamlNode& node, std::set<std::string, std::less<>>& to) {
  lang::spend(1 + node.text.size() / 4);
  for (const std::string_view word : identifiers_in(node.text)) to.emplace(word);
  for (const YamlPtr& item : node.items) add_words(*item, to);
  for (const YamlEntry& entry : node.entries) {
    add_words(*entry.key, to);
    add_words(*entry.value, to);
  }
}

// Setting a parameter means looking through the others.
void set_parameter(Bindings& params, std::string_view name, Value value) {
  lang::spend(params.size() / 16);
  define(params, name, std::move(value));
}

void spend_on(const Variant& variant) {
  size_t bytes = 0;
  for (const auto& param : variant.params) bytes += sizeof(param) + param.first.size();
  for (const AxisChoice& choice : variant.choices) bytes += sizeof(choice) + choice.axis.size();
  for (const std::string& name : variant.required_extensions)
    bytes += sizeof(std::string) + name.size();
  lang::spend(bytes / kKeptBytesPerStep);
}

class OpReader {
 public:
  OpReader(const YamlEntry& entry, const Bindings& overrides, Overriding overriding,
           size_t& combinations, lang::Budget& budget)
      : body_(*entry.value),
        overrides_(overrides),
        overriding_(overriding),
        combinations_(combinations),
        budget_(budget) {
    op_.name = as_text(*entry.key, "an op's name");
    op_.defined_at = entry.key->where();
    check_name(op_.name, op_.defined_at);
  }

  Op read() {
    check_keys(body_, op_keys(), fmt::format("the op '{}'", op_.name));
    read_settings();
    const YamlNode* listed = either_key(body_, "variants", "shader_variants");
    const std::vector<const YamlNode*> entries =
        listed != nullptr ? as_list(*listed, "variants") : std::vector<const YamlNode*>{};
    if (listed != nullptr && entries.empty()) fail(op_.defined_at, "the list of variants is empty");
    if (entries.empty()) {
      add_variants({op_.name, op_.defined_at, defaults_, {}, extensions_, level_, stage_},
                   addresses_of(axes_), YamlNode());
    }
    for (const YamlNode* entry : entries) read_variant(*entry, entries.size() > 1);
    check_defines();
    complete_choices();
    return std::move(op_);
  }

 private:
  void read_settings() {
    if (const YamlNode* source = body_.find("source")) op_.source = as_text(*source, "source");
    if (const YamlNode* dialect = body_.find("dialect")) {
      op_.dialect = parse_dialect(dialect->text, dialect->where());
    }
    if (const YamlNode* params =
            either_key(body_, "params", "parameter_names_with_default_values")) {
      for (const YamlEntry& entry : as_map(*params, "params")) {
        defaults_.emplace_back(as_parameter_name(*entry.key), entry.value->value());
      }
    }
    for (const auto& [name, value] : overrides_) {
      define(defaults_, name, value);
      op_.outranked.insert(name);
    }
    if (const YamlNode* forall = either_key(body_, "forall", "generate_variant_forall")) {
      axes_ = read_axes(*forall);
    }
    if (const YamlNode* derive = body_.find("derive")) {
      for (const YamlEntry& entry : as_map(*derive, "derive")) {
        const std::string name = as_parameter_name(*entry.key);
        derived_.emplace_back(name, std::make_unique<Formula>(*entry.value, budget_));
      }
    }
    if (const YamlNode* where = body_.find("where")) {
      if (!where->scalar.is_text() && !where->scalar.is(Value::Kind::boolean)) {
        fail(op_.defined_at, "'where' must be one expression; join conditions with 'and'");
      }
      where_.emplace(*where, budget_);
    }
    if (const YamlNode* defines = body_.find("defines")) defines_ = as_list(*defines, "defines");
    for (const YamlNode* name : defines_)
      op_.defines.push_back(as_text(*name, "an entry of defines"));
    extensions_ = read_extensions(body_);
    if (const YamlNode* level = body_.find("optimize")) level_ = read_level(*level);
    if (const YamlNode* stage = body_.find("stage")) stage_ = as_text(*stage, "stage");
    if (const YamlNode* prelude = body_.find("prelude")) {
      for (const YamlNode* name : as_list(*prelude, "prelude"))
        op_.preludes.emplace_back(as_text(*name, "an entry of prelude"), name->where());
    }
    for (const auto& [key, value] : body_.entries) {
      if (key->text == "tune") op_.tune = value;
      if (key->text == "test") op_.test = value;
      if (key->text == "tune" || key->text == "test" || key->text == "where" ||
          key->text == "defines") {
        add_words(*value, op_.read_by_spec);
      } else if (key->text == "derive") {
        for (const YamlEntry& entry : value->entries) add_words(*entry.value, op_.read_by_spec);
      }
    }
    op_.has_only_test = op_.test && body_.entries.size() == 1;
  }

  // Those that a variant may set.
  std::vector<std::string_view> parameter_names(const std::vector<Axis>& own_axes) const {
    std::vector<std::string_view> known{"NAME", "VK_VERSION", "SUBGROUP_SIZE"};
    for (const auto& parameter : defaults_) known.push_back(parameter.first);
    for (const std::vector<Axis>* axes : {&axes_, &own_axes}) {
      for (const Axis& axis : *axes)
        known.insert(known.end(), axis.names.begin(), axis.names.end());
    }
    for (const std::string& name : op_.defines) known.push_back(trim_left(name, "$"));
    lang::spend(known.size() / 16);
    return known;
  }

  void read_variant(const YamlNode& entry, bool one_of_several) {
    const YamlNode* name = entry.kind == YamlNode::Kind::scalar ? &entry : entry.find("NAME");
    const YamlNode* forall = either_key(entry, "forall", "generate_variant_forall");
    const std::vector<Axis> own_axes = forall != nullptr ? read_axes(*forall) : std::vector<Axis>{};
    std::vector<const Axis*> axes = addresses_of(forall != nullptr ? own_axes : axes_);
    std::vector<std::string_view> keys = parameter_names(own_axes);
    // A parameter of the same name takes the key.
    const auto setting = [&](const char* key) {
      return std::ranges::count(keys, key) == 0 ? entry.find(key) : nullptr;
    };
    const YamlNode* level = setting("optimize");
    const YamlNode* stage = setting("stage");
    keys.insert(keys.end(), {"forall", "generate_variant_forall", "requires", "optimize", "stage"});
    if (name != &entry) check_keys(entry, keys, "a variant");
    if (name == nullptr) fail(entry.where(), "a variant needs a NAME");
    Variant base{
        as_text(*name, "NAME"), name->where(), defaults_, {}, read_extensions(entry, extensions_)};
    base.optimize = level != nullptr ? read_level(*level) : level_;
    base.stage = stage != nullptr ? as_text(*stage, "stage") : stage_;
    if (one_of_several) base.choices.push_back({"variant", base.name, ""});
    for (const auto& [key, value] : entry.entries) {
      if (value.get() == forall || key->text == "requires") continue;
      if (level != nullptr && key->text == "optimize") continue;
      if (stage != nullptr && key->text == "stage") continue;
      if (is_overridden(key->text)) continue;
      set_parameter(base.params, key->text, value->value());
      // The variant's own value takes the place of an axis.
      const auto replaced = [&](const Axis* axis) {
        return !axis->is_combination && axis->names[0] == key->text;
      };
      if (std::erase_if(axes, replaced) != 0)
        base.choices.push_back({key->text, value->value(), ""});
    }
    add_variants(base, axes, entry);
  }

  bool is_overridden(const std::string& name) const {
    return overriding_ != Overriding::params && find(overrides_, name) != nullptr;
  }

  void take_point(Variant& variant, const Axis& axis, const Axis::Point& point) const {
    for (size_t i = 0; i < axis.names.size(); ++i) {
      const std::string& name = axis.names[i];
      if (is_overridden(name)) continue;
      set_parameter(variant.params, name, point.values[i]);
      // Of two axes that set one parameter, the later counts.
      if (name != "variant") {
        std::erase_if(variant.choices, [&](const AxisChoice& old) { return old.axis == name; });
      }
      variant.choices.push_back({name, point.values[i], i == 0 ? point.suffix : ""});
    }
    if (!point.suffix.empty()) variant.name += '_' + point.suffix;
  }

  void note_axes(const std::vector<const Axis*>& axes, const YamlNode& own) {
    for (const Axis* axis : axes) {
      const auto noted = std::ranges::find(op_.axes, axis->names, &ParameterAxis::names);
      lang::spend(op_.axes.size() / 16);
      if (noted == op_.axes.end()) {
        op_.axes.push_back({axis->names, axis->points.size(), axis->defined_at});
      } else {
        noted->points = std::max(noted->points, axis->points.size());
      }
    }
    std::erase_if(op_.outranked, [&](const std::string& name) {
      const auto sets = [&](const Axis* axis) {
        return std::ranges::count(axis->names, name) != 0;
      };
      return is_overridden(name) || (own.find(name) == nullptr && std::ranges::none_of(axes, sets));
    });
  }

  void add_variants(const Variant& base, std::vector<const Axis*> axes, const YamlNode& own) {
    std::erase_if(axes, [&](const Axis* axis) {
      return std::ranges::all_of(axis->names,
                                 [&](const auto& name) { return is_overridden(name); });
    });
    note_axes(axes, own);
    size_t count = 1;
    for (const Axis* axis : axes) count = std::min(count * axis->points.size(), kMaxVariants + 1);
    combinations_ += count;
    if (combinations_ > kMaxVariants) {
      fail(base.defined_at, "the axes multiply to more than the limit of {} variants",
           kMaxVariants);
    }
    for (size_t index = 0; index < count; ++index) {
      Variant variant = base;
      // The last axis changes fastest.
      for (size_t stride = count; const Axis* axis : axes) {
        stride /= axis->points.size();
        take_point(variant, *axis, axis->points[index / stride % axis->points.size()]);
      }
      define(variant.params, "NAME", variant.name);
      define(variant.params, "VARIANT_NAME", base.name);
      const bool kept = derive_and_test(variant);
      spend_on(variant);
      // The variants of one base all have the same parameters.
      if (index == 0) {
        for (const auto& parameter : variant.params) op_.parameters.insert(parameter.first);
      }
      if (!kept) continue;
      check_name(variant.name, variant.defined_at);
      variant.params.shrink_to_fit();
      variant.choices.shrink_to_fit();
      op_.variants.push_back(std::move(variant));
    }
  }

  bool derive_and_test(Variant& variant) const {
    if (derived_.empty() && !where_) return true;
    const lang::ScopePtr scope = lang::nested_scope(nullptr, deep_copy(std::move(variant.params)));
    try {
      for (const auto& [name, formula] : derived_) {
        set_parameter(scope->variables, name, (*formula)(scope, budget_));
      }
      const bool kept = !where_ || (*where_)(scope, budget_).truthy();
      variant.params = std::move(scope->variables);
      for (AxisChoice& choice : variant.choices) {
        lang::spend(derived_.size() / 16);
        const auto sets_it = [&](const auto& derived) { return derived.first == choice.axis; };
        if (choice.axis != "variant" && std::ranges::any_of(derived_, sets_it)) {
          choice.value = *find(variant.params, choice.axis);
        }
      }
      return kept;
    } catch (Error& error) {
      error.add_note({.text = fmt::format("in variant {}", variant.name)});
      throw;
    }
  }

  // A variant with axes of its own still has a value for those of its siblings.
  void complete_choices() {
    std::vector<std::string> axes;
    for (const Variant& variant : op_.variants) {
      lang::spend(variant.choices.size() * axes.size() / 16);
      for (const AxisChoice& choice : variant.choices) {
        if (std::ranges::count(axes, choice.axis) == 0) axes.push_back(choice.axis);
      }
    }
    for (Variant& variant : op_.variants) {
      if (variant.choices.size() == axes.size()) continue;
      lang::spend(axes.size() * (1 + (variant.choices.size() + variant.params.size()) / 16));
      for (const std::string& axis : axes) {
        if (std::ranges::count(variant.choices, axis, &AxisChoice::axis) != 0) continue;
        const Value* value = find(variant.params, axis);
        if (value == nullptr || value->is(Value::Kind::none)) continue;
        variant.choices.push_back({axis, *value, ""});
      }
    }
  }

  void check_defines() const {
    for (const YamlNode* entry : defines_) {
      const std::string_view name = trim_left(entry->text, "$");
      if (op_.parameters.contains(name)) continue;
      fail(entry->where(), "no variant has a parameter '{}'{}", name,
           did_you_mean(name, {op_.parameters.begin(), op_.parameters.end()}));
    }
  }

  const YamlNode& body_;
  const Bindings& overrides_;
  Overriding overriding_;
  size_t& combinations_;  // of all the ops so far
  lang::Budget& budget_;
  Op op_;
  Bindings defaults_;
  std::vector<Axis> axes_;
  std::vector<std::pair<std::string, std::unique_ptr<Formula>>> derived_;
  std::optional<Formula> where_;
  std::vector<const YamlNode*> defines_;
  std::vector<std::string> extensions_;
  std::string level_;
  std::string stage_;
};

}  // namespace

const std::vector<std::string_view>& op_keys() {
  static const std::vector<std::string_view> keys{"source",
                                                  "dialect",
                                                  "params",
                                                  "forall",
                                                  "variants",
                                                  "derive",
                                                  "where",
                                                  "defines",
                                                  "requires",
                                                  "optimize",
                                                  "prelude",
                                                  "stage",
                                                  "tune",
                                                  "test",
                                                  "parameter_names_with_default_values",
                                                  "generate_variant_forall",
                                                  "shader_variants"};
  return keys;
}

Op spec::read_op(const YamlEntry& entry, const Bindings& overrides, Overriding overriding,
                 size_t& combinations, lang::Budget& budget) {
  return OpReader(entry, overrides, overriding, combinations, budget).read();
}

}  // namespace shadergen::tool

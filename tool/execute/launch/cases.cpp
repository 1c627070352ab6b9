#include "execute/launch/cases.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "execute/launch/names.hpp"

namespace shadergen::tool {
namespace {

// Of a larger space of `try`, the first half of this many are looked at, and then a random spread.
constexpr uint64_t kMostPointsTried = 4000;

uint64_t point_to_try(uint64_t turn, uint64_t count) {
  if (count <= kMostPointsTried || turn < kMostPointsTried / 2) return turn;
  return hash(fmt::to_string(turn)).low % count;
}

// Where the value comes from that a message names in quotes.
Location origin_of_value(const TestSpec& test, const std::string& message) {
  for (const auto& [name, formula] : test.launch.derived) {
    if (message.find(fmt::format("'{}'", name)) != std::string::npos) return formula->where();
  }
  const spec::YamlNode* cases = test.node->find("cases");
  return (cases != nullptr ? cases : test.node)->where();
}

// Why the device cannot run it, or "".
std::string lack_of(const Launch& launch, const TestSpec& test, const DeviceInfo& device) {
  try {
    for (const Dispatch& dispatch : launch.bare_dispatches()) {
      std::string lack =
          why_unsupported(device, dispatch.info(), dispatch.arguments().call().constants);
      if (!lack.empty()) return lack;
    }
  } catch (const shadergen::Error& error) {
    fail(origin_of_value(test, error.what()), "{}", error.what());
  } catch (Error& error) {
    const Diagnostic& fault = error.diagnostics()[0];
    if (fault.where.file.empty()) error.move_to(origin_of_value(test, fault.text));
    throw;
  }
  return "";
}

// The kernel's parameters, then the names of the problem that it lacks, then the case's.
lang::ScopePtr scope_of(const Case& one, const DeviceInfo& device,
                        const lang::Bindings& overrides) {
  const Variant& variant = *one.kernel->job->variant;
  const lang::ScopePtr scope =
      lang::nested_scope(kernel_scope(device, *one.kernel->kernel, variant, one.subgroup_size));
  for (const auto& [name, value] : one.spec->problem) {
    if (find(variant.params, name) == nullptr) define(scope->variables, name, deep_copy(value));
  }
  for (const auto* given : {one.values, &overrides}) {
    for (const auto& [name, value] : *given) define(scope->variables, name, deep_copy(value));
  }
  return scope;
}

}  // namespace

std::string Case::values_text() const {
  constexpr size_t kFew = 6;
  std::vector<std::string> parts;
  for (const auto& [name, value] : *values) {
    if (values->size() <= kFew || spec->cases.size() == 1 || spec->varying.contains(name))
      parts.push_back(fmt::format("{}={}", name, replace_all(to_text(value), " ", "")));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

Hash Case::seed(uint64_t given) const {
  return combine({0, given}, hash(to_repr(dict_of(*values))));
}

std::vector<Case> cases_of(const BuiltKernel& kernel, Catalogue& catalogue) {
  std::vector<Case> cases;
  for (const TestSpec& section : catalogue.sections(*kernel.job->owner)) {
    for (size_t i = 0; i < section.cases.size(); ++i) {
      if (agrees(*kernel.job->variant, section.cases[i]))
        cases.push_back({&kernel, &section, section.first_case + i, &section.cases[i]});
    }
  }
  return cases;
}

std::optional<Launch> launch_of(const Case& one, Catalogue& catalogue, const DeviceInfo& device,
                                const lang::Bindings& overrides,
                                const std::vector<FieldValue>& fields) {
  const LaunchSpec& spec = one.spec->launch;
  const lang::ScopePtr outer = scope_of(one, device, overrides);
  NamedFormulas tried = one.spec->tried;
  std::erase_if(tried,
                [&](const auto& entry) { return find(outer->variables, entry.first) != nullptr; });
  const Axes axes = axes_of(tried, outer);
  std::string first_lack;
  const uint64_t count = count_points(axes);
  for (uint64_t turn = 0; turn < std::min(count, kMostPointsTried); ++turn) {
    Launch launch{&spec, catalogue.load(*one.kernel, one.subgroup_size), nullptr,
                  lang::nested_scope(outer)};
    const std::vector<size_t> point = point_at(axes, point_to_try(turn, count));
    for (size_t axis = 0; axis < axes.size(); ++axis)
      define(launch.scope->variables, tried[axis].first, axes[axis][point[axis]]);
    derive(spec, launch.kernel, launch.scope, overrides, fields);
    if (spec.where && !(*spec.where)(launch.scope).truthy()) continue;
    if (spec.prepare) {
      const lang::ScopePtr own = lang::nested_scope(launch.scope);
      derive(spec.prepare->set, own);
      launch.prepare_kernel =
          catalogue.load(catalogue.companion(*spec.prepare, *own), one.subgroup_size);
    }
    const std::string lack = lack_of(launch, *one.spec, device);
    if (lack.empty()) return launch;
    if (first_lack.empty()) first_lack = lack;
    // No constant gives a device a feature.
    const auto is_there = [&](const Text& feature) {
      return std::ranges::binary_search(device.features, feature.view());
    };
    if (!std::ranges::all_of(launch.kernel->info().features, is_there)) break;
  }
  if (!first_lack.empty()) throw Unsupported(first_lack);
  if (count <= kMostPointsTried) return std::nullopt;
  throw Unsupported(fmt::format("none of {} values from 'try' passes 'where'; set some in the case",
                                kMostPointsTried));
}

Launch reference_launch_of(const Case& one, const Launch& tested, Catalogue& catalogue,
                           const DeviceInfo& device) {
  const CompanionSpec& spec = *one.spec->reference_kernel;
  const lang::ScopePtr scope = lang::nested_scope(tested.scope);
  derive(spec.set, scope);
  const BuiltKernel& kernel = catalogue.companion(spec, *scope);
  const std::vector<TestSpec>& sections = catalogue.sections(*kernel.job->owner);
  if (!spec.grid && !sections.empty()) {
    lang::Bindings values = *one.values;
    std::erase_if(values,
                  [&](const auto& entry) { return !agrees(*kernel.job->variant, {entry}); });
    for (const TestSpec& section : sections) {
      if (auto launch =
              launch_of({&kernel, &section, 0, &values}, catalogue, device, scope->variables))
        return *launch;
    }
    fail(spec.where, "this case fails the 'where' of the reference, {}", kernel.kernel->name);
  }
  Launch launch{.spec = tested.spec,
                .kernel = catalogue.load(kernel, 0),
                .scope = lang::nested_scope(tested.scope, deep_copy(kernel.job->variant->params)),
                .grid = spec.grid ? &*spec.grid : nullptr,
                .is_borrowed = true};
  derive(spec.set, launch.scope);
  if (const std::string lack = lack_of(launch, *one.spec, device); !lack.empty())
    throw Unsupported(lack);
  return launch;
}

}  // namespace shadergen::tool

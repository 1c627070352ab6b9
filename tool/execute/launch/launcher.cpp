#include "execute/launch/launcher.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "execute/launch/names.hpp"

namespace shadergen::tool {
namespace {

// By its name, its number, or its set and number. Null if there is none.
const BindingInfo* find_binding(const KernelInfo& kernel, std::string_view name) {
  if (is_digit(name[0])) return &NamedArguments(kernel).binding(name);
  return detail::find_named(kernel.bindings, name);
}

[[noreturn]] void fail_binding(const KernelInfo& kernel, const std::string& name,
                               const Location& where) {
  std::vector<std::string_view> known;
  for (const BindingInfo& binding : kernel.bindings) known.push_back(binding.name.view());
  const std::string nearest = did_you_mean(name, known);
  if (std::ranges::none_of(kernel.bindings, writes, &BindingInfo::access) &&
      !kernel.bindings.empty())
    fail(where, "{} has no binding named '{}', and writes to none at all", kernel.name.view(),
         name);
  fail(where, "{} has no binding or address named '{}'{}", kernel.name.view(), name,
       nearest.empty() ? fmt::format("; it has {}", fmt::join(known, ", ")) : nearest);
}

// Null for a tensor that is reached by its address.
const BindingInfo* binding_for(const TensorSpec& tensor, const Launch& launch) {
  for (const SharedKernel& kernel : {launch.kernel, launch.prepare_kernel}) {
    if (!kernel) continue;
    if (const BindingInfo* binding = find_binding(kernel->info(), tensor.binding)) return binding;
    if (takes_address(kernel->info(), tensor.binding)) return nullptr;
  }
  fail_binding(launch.kernel->info(), tensor.binding, tensor.where);
}

lang::ScopePtr prepare_scope(const Launch& launch) {
  const lang::ScopePtr scope = lang::nested_scope(launch.scope);
  derive(launch.spec->prepare->set, scope);
  return scope;
}

void set_grid(Dispatch& dispatch, const GridSpec& grid, const lang::ScopePtr& scope,
              const DeviceInfo& device) {
  const std::vector<uint64_t> counts = counts_of(*grid.counts, scope);
  if (counts.size() > 3) fail(grid.counts->where(), "a dispatch has at most three counts");
  std::ranges::copy(counts, dispatch.size.begin());
  dispatch.in_groups = !grid.in_threads;
  if (!grid.fold || !(*grid.fold)(scope).truthy()) return;
  if (counts.size() != 1) fail(grid.fold->where(), "only a single count can be folded");
  const Groups folded = device.folded(dispatch.groups()[0]);
  dispatch.size = {folded.x, folded.y, folded.z};
  dispatch.in_groups = true;
}

std::optional<SamplerOptions> sampler_for(const BindingInfo& binding, const LaunchSpec& spec) {
  const auto found = std::ranges::find(spec.samplers, binding.name.view(), &SamplerSpec::binding);
  return found != spec.samplers.end() ? std::optional(found->options) : std::nullopt;
}

}  // namespace

std::vector<const TensorSpec*> Launch::tensors(std::optional<TensorRole> role) const {
  std::vector<const TensorSpec*> kept;
  for (const TensorSpec& tensor : spec->tensors) {
    if (is_borrowed && tensor.role != TensorRole::output &&
        find_binding(kernel->info(), tensor.binding) == nullptr &&
        !takes_address(kernel->info(), tensor.binding))
      continue;
    if (tensor.role == role.value_or(tensor.role) &&
        (!tensor.condition || (*tensor.condition)(scope).truthy()))
      kept.push_back(&tensor);
  }
  return kept;
}

std::vector<Dispatch> Launch::bare_dispatches() const {
  std::vector<Dispatch> dispatches;
  if (prepare_kernel)
    dispatches.push_back(dispatch_with_values(prepare_kernel, *prepare_scope(*this)));
  dispatches.push_back(dispatch_with_values(kernel, *scope));
  return dispatches;
}

Work Launch::work(const Workload& workload) const {
  const auto amount = [&](const spec::Formula& formula) {
    const lang::Value value = formula(scope);
    if (!value.is_number() || !std::isfinite(value.real()) || value.real() < 0)
      fail(formula.where(), "expected a number from 0 up, not {}", to_repr(value));
    return value.real();
  };
  return {spec->bytes ? amount(*spec->bytes) : bytes_moved_by(workload.dispatches.back()),
          spec->flops ? amount(*spec->flops) : 0};
}

FormulaInputs Launcher::formula_inputs(const Launch& launch) const {
  FormulaInputs inputs{.scope = launch.scope, .helpers = launch.spec->helpers};
  for (const auto& [name, values] : inputs_) inputs.tensors[name] = &values;
  return inputs;
}

const Array& Launcher::values_for(const TensorSpec& tensor, const TensorType& type,
                                  const Launch& launch) {
  const auto given = inputs_.find(tensor.name);
  if (given == inputs_.end()) {
    Array values =
        initial_values(tensor, type, formula_inputs(launch), combine(seed_, hash(tensor.name)).low);
    return inputs_[tensor.name] = std::move(values);
  }
  Array& values = given->second;
  const Array wanted{.scalar = type.scalar, .shape = type.shape};
  if (values.count() != wanted.count() || values.scalar == Scalar::none) {
    fail(tensor.where, "'{}' is {} for {}, and was given {}", tensor.name, wanted.type_text(),
         launch.kernel->info().name.view(), values.type_text());
  }
  values.shape = type.shape;
  return values = converted(values, type.scalar);
}

void Launcher::add_tensor(const TensorSpec& tensor, const Launch& launch) {
  const BindingInfo* binding = binding_for(tensor, launch);
  if (watch_ != nullptr && tensor.values.body) {
    if (const auto file = file_named_by(tensor.values, formula_inputs(launch)))
      watch_->add_data_file(path_in_spec(tensor.where, *file));
  }
  const TensorType type = type_of(tensor, binding, formula_inputs(launch));
  if (const auto known = tensors_.find(tensor.name); known != tensors_.end()) {
    if (known->second.type == type) return;
    if (tensor.role != TensorRole::scratch) {
      fail(tensor.where,
           "'{}' has another shape or type in {} than before; name what decides them under "
           "'problem'",
           tensor.name, launch.kernel->info().name.view());
    }
    tensors_.erase(known);
  }
  const Array plain{.scalar = type.scalar, .shape = type.shape};
  if (const uint64_t bytes = apply(Operator::product, plain.count(), facts(type.scalar).bytes, 0);
      bytes > device_.max_allocation_bytes) {
    fail(tensor.where, "'{}' takes {} bytes, and the limit is {}", tensor.name, bytes,
         device_.max_allocation_bytes);
  }
  const Array* values =
      tensor.role == TensorRole::input ? &values_for(tensor, type, launch) : nullptr;
  tensors_.emplace(tensor.name,
                   Made{type, make_tensor(tensor, binding, type, values, formula_inputs(launch))});
}

void Launcher::complete(Dispatch& dispatch, const Launch& launch, const GridSpec& grid,
                        const lang::ScopePtr& scope) const {
  const KernelInfo& kernel = dispatch.info();
  // A tensor may be listed as both an input and an output.
  std::set<std::string_view> seen;
  for (const TensorSpec* spec : launch.tensors()) {
    if (!seen.insert(spec->name).second) continue;
    const SharedArray& array = tensor(spec->name).bound;
    if (const BindingInfo* binding = find_binding(kernel, spec->binding)) {
      dispatch.bind(*binding, {array, sampler_for(*binding, *launch.spec)});
    } else if (takes_address(kernel, spec->binding)) {
      dispatch.addresses.emplace_back(spec->binding, array);
    }
  }
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind != BindingKind::sampler) continue;
    if (const auto sampler = sampler_for(binding, *launch.spec))
      dispatch.bind(binding, {.sampler = sampler});
  }
  dispatch.bind_default_samplers();
  if (const auto unbound = dispatch.unbound(); !unbound.empty()) {
    fail(grid.counts->where(),
         "no tensor is given for {} of {}; list each under 'inputs' or 'outputs'",
         fmt::to_string(fmt::join(unbound, ", ")), kernel.name.view());
  }
  if (const auto unset = dispatch.unset_fields(); !unset.empty()) {
    const bool any_address = std::ranges::any_of(
        unset, [&](const std::string& name) { return takes_address(kernel, name); });
    fail(grid.counts->where(), "nothing sets {} of {}; give each a value under 'derive'{}",
         fmt::to_string(fmt::join(unset, ", ")), kernel.name.view(),
         any_address ? ", or for an address a tensor under 'inputs' or 'outputs'" : "");
  }
  set_grid(dispatch, grid, scope, device_);
}

Workload Launcher::workload(const Launch& launch) {
  for (const SamplerSpec& sampler : launch.spec->samplers) {
    const BindingInfo* binding =
        detail::find_named(launch.kernel->info().bindings, sampler.binding);
    if (binding == nullptr) fail_binding(launch.kernel->info(), sampler.binding, sampler.where);
  }
  for (const TensorSpec* spec : launch.tensors()) add_tensor(*spec, launch);
  Workload workload{launch.bare_dispatches()};
  if (launch.prepare_kernel)
    complete(workload.dispatches[0], launch, *launch.spec->prepare->grid, prepare_scope(launch));
  complete(workload.dispatches.back(), launch, launch.grid ? *launch.grid : launch.spec->grid,
           launch.scope);
  for (const TensorSpec* output : launch.tensors(TensorRole::output))
    workload.wanted.push_back(tensor(output->name).bound);
  return workload;
}

}  // namespace shadergen::tool

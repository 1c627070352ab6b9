#include "execute/launch/launcher.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace shadergen::tool {
namespace {

constexpr std::uint64_t kMaxTensorElements = std::uint64_t{1} << 31;

std::vector<Number> numbers_of(const lang::Value& value) {
  std::vector<Number> numbers;
  for (const lang::Value& item :
       value.is(lang::Value::Kind::sequence) ? items_of(value) : lang::Items{value}) {
    numbers.push_back(item.is_whole() ? Number(item.integer()) : Number(item.real()));
  }
  return numbers;
}

std::vector<std::uint64_t> counts_of(const spec::Formula& formula, const lang::ScopePtr& scope) {
  const lang::Value value = formula(scope);
  std::vector<std::uint64_t> counts;
  for (const lang::Value& item :
       value.is(lang::Value::Kind::sequence) ? items_of(value) : lang::Items{value}) {
    if (!item.is_whole() || item.integer() < 1) {
      fail(formula.where(), "expected whole numbers from 1 up, not {}", to_repr(value));
    }
    counts.push_back(static_cast<std::uint64_t>(item.integer()));
  }
  return counts;
}

bool takes_address(const KernelInfo& kernel, std::string_view name) {
  const FieldInfo* field =
      kernel.push.empty() ? nullptr : detail::find_named(kernel.push[0].parts, name);
  return field != nullptr && field->size == sizeof(VkDeviceAddress);
}

Format format_of(const TensorSpec& tensor, const BindingInfo& binding,
                 const lang::ScopePtr& scope) {
  if (!tensor.type) {
    if (binding.format != Format::unknown) return binding.format;
    fail(tensor.where, "give the format of '{}' as its type", tensor.name);
  }
  const std::string name = to_text((*tensor.type)(scope));
  const auto* found = std::ranges::find(kFormats, name, &FormatFacts::name);
  if (found == std::end(kFormats) || found->channels == 0) {
    fail(tensor.where, "'{}' is not a format; expected one such as rgba16f or r32i", name);
  }
  return static_cast<Format>(found - kFormats);
}

Scalar scalar_of(const TensorSpec& tensor, const BindingInfo* binding,
                 const lang::ScopePtr& scope) {
  if (!tensor.type) {
    if (binding != nullptr && binding->scalar != Scalar::none) return binding->scalar;
    fail(tensor.where, "give the type of '{}'", tensor.name);
  }
  const std::string name = to_text((*tensor.type)(scope));
  if (const Scalar scalar = scalar_named(name); scalar != Scalar::none) return scalar;
  fail(tensor.where, "'{}' is not a type; expected one such as i8 or f32", name);
}

// A spec may give an image more or fewer sizes than it has axes, if the odd ones are 1.
std::vector<std::uint64_t> image_shape(std::vector<std::uint64_t> sizes, const BindingInfo& binding,
                                       Format format) {
  const std::size_t axes = image_axes(binding.image_shape).size();
  while (sizes.size() < axes) sizes.insert(sizes.begin(), 1);
  while (sizes.size() > axes && std::ranges::count(sizes, 1) != 0)
    sizes.erase(std::ranges::find(sizes, 1));
  sizes.push_back(facts(format).channels);
  return sizes;
}

std::pair<double, double> range_of(const TensorSpec& tensor, Scalar type,
                                   const lang::ScopePtr& scope) {
  if (!tensor.range) return {facts(type).kind == 'f' ? -1 : 0, 1};
  const lang::Value range = (*tensor.range)(scope);
  const lang::Items ends = range.is(lang::Value::Kind::sequence) ? items_of(range) : lang::Items{};
  if (ends.size() != 2 || !ends[0].is_number() || !ends[1].is_number() ||
      !std::isfinite(ends[1].real() - ends[0].real())) {
    fail(tensor.range->where(), "a range is [lowest, highest]");
  }
  return {ends[0].real(), ends[1].real()};
}

Grid grid_of(Device& device, const GridSpec& grid, const NamedArguments& arguments,
             const lang::ScopePtr& scope) {
  std::vector<std::uint64_t> counts = counts_of(*grid.counts, scope);
  if (grid.fold && (*grid.fold)(scope).truthy()) {
    if (counts.size() != 1) fail(grid.fold->where(), "only a single count can be folded");
    const std::uint64_t each =
        grid.in_threads ? device.prepare(arguments.kernel(), arguments.call().constants)[0] : 1;
    return device.info().folded((counts[0] - 1) / each + 1);
  }
  if (counts.size() > 3) fail(grid.counts->where(), "a dispatch has at most three counts");
  counts.resize(3, 1);
  return grid.in_threads ? Grid(Threads(counts[0], counts[1], counts[2]))
                         : Grid(Groups(counts[0], counts[1], counts[2]));
}

}  // namespace

NamedArguments arguments_for(const KernelInfo& kernel, const lang::Scope& scope) {
  NamedArguments arguments(kernel);
  for (const std::string_view field : arguments.fields()) {
    if (const lang::Value* value = scope.find(field)) arguments.set(field, numbers_of(*value));
  }
  return arguments;
}

std::vector<const Dispatch*> LaunchDispatches::in_order() const {
  if (prepare) return {&*prepare, &main};
  return {&main};
}

void Launcher::make_tensor(const TensorSpec& tensor, const Launch& launch,
                           const lang::ScopePtr& scope) {
  const BindingInfo* binding = nullptr;
  bool by_address = false;
  for (const KernelInfo* kernel : {launch.kernel, launch.prepare_kernel}) {
    if (kernel == nullptr) continue;
    if (binding == nullptr) binding = detail::find_named(kernel->bindings, tensor.name);
    by_address = by_address || takes_address(*kernel, tensor.name);
  }
  if (binding == nullptr && !by_address) {
    fail(tensor.where, "{} has no binding or address named '{}'", launch.kernel->name.view(),
         tensor.name);
  }

  const std::vector<std::uint64_t> shape = counts_of(*tensor.shape, scope);
  const std::uint64_t count = Array{.shape = shape}.count();
  if (count > kMaxTensorElements) {
    fail(tensor.where, "'{}' has more than the limit of {} elements", tensor.name,
         kMaxTensorElements);
  }
  const bool image = binding != nullptr && is_image(binding->kind);
  const Format format = image ? format_of(tensor, *binding, scope) : Format::unknown;
  const Scalar type = image ? facts(format).stored : scalar_of(tensor, binding, scope);
  if (const auto known = tensors_.find(tensor.name); known != tensors_.end()) {
    const Tensor& old = known->second;
    if (old.shape == shape && old.type == type && !old.array->buffer() == image) return;
    if (tensor.role != TensorRole::scratch) {
      fail(tensor.where,
           "'{}' has another shape or type in {} than before; name what decides them under "
           "'problem'",
           tensor.name, launch.kernel->name.view());
    }
    tensors_.erase(known);
  }

  Array array;
  try {
    array = zeros(type, image ? image_shape(shape, *binding, format) : shape,
                  device_.info().max_allocation_bytes);
  } catch (const Error& error) {
    fail(tensor.where, "'{}' {}", tensor.name, error.diagnostics()[0].text);
  }
  const bool poisoned = tensor.role != TensorRole::input;
  if (!poisoned) {
    if (array.scalar == Scalar::none) fail(tensor.where, "give 8-bit floats the type u8");
    const auto [low, high] = range_of(tensor, array.scalar, scope);
    fill_random(array, low, high, /*seed=*/tensors_.size() + 1);
  }
  try {
    const DeviceArrayOptions options{
        .raw = tensor.type != nullptr, .format = format, .poisoned = poisoned};
    SharedArray uploaded =
        binding != nullptr
            ? std::make_shared<DeviceArray>(device_, *binding, std::move(array), options)
            : std::make_shared<DeviceArray>(device_, std::move(array), poisoned);
    tensors_.emplace(tensor.name, Tensor{shape, type, std::move(uploaded)});
  } catch (Error& error) {
    error.move_to(tensor.where);
    throw;
  }
}

void Launcher::make_tensors(const Launch& launch, const lang::ScopePtr& scope) {
  for (const TensorSpec& tensor : launch.spec->tensors) make_tensor(tensor, launch, scope);
}

Dispatch Launcher::make_dispatch(const KernelInfo& kernel, const std::vector<TensorSpec>& tensors,
                                 const GridSpec& grid, const lang::ScopePtr& scope) const {
  Dispatch dispatch(arguments_for(kernel, *scope));
  for (const TensorSpec& tensor : tensors) {
    const SharedArray& shared = tensors_.at(tensor.name).array;
    if (const BindingInfo* binding = detail::find_named(kernel.bindings, tensor.name)) {
      // A tensor may be listed as both an input and an output.
      if (dispatch.bound_count(*binding) == 0) dispatch.bind(*binding, shared);
    } else if (takes_address(kernel, tensor.name)) {
      dispatch.bind_address(tensor.name, shared);
    }
  }
  if (const auto unset = dispatch.arguments.unset_fields(); !unset.empty()) {
    fail(grid.counts->where(),
         "nothing sets {} of {}; give each a value under 'problem' or 'derive'",
         fmt::to_string(fmt::join(unset, ", ")), kernel.name.view());
  }
  dispatch.grid = grid_of(device_, grid, dispatch.arguments, scope);
  return dispatch;
}

LaunchDispatches Launcher::make_dispatches(const Launch& launch,
                                           const lang::ScopePtr& scope) const {
  const std::vector<TensorSpec>& tensors = launch.spec->tensors;
  LaunchDispatches dispatches{make_dispatch(*launch.kernel, tensors, launch.spec->grid, scope)};
  if (const std::optional<PrepareSpec>& prepare = launch.spec->prepare) {
    const lang::ScopePtr own = lang::nested_scope(scope);
    lang::Budget budget;
    for (const auto& [name, formula] : prepare->set)
      define(own->variables, name, (*formula)(own, budget));
    dispatches.prepare = make_dispatch(*launch.prepare_kernel, tensors, prepare->grid, own);
  }
  return dispatches;
}

}  // namespace shadergen::tool

#include "execute/tune/rig.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "execute/compare.hpp"
#include "execute/driver_crash.hpp"
#include "shadergen/timing.hpp"

namespace shadergen::tool::tune {
namespace {

constexpr std::uint64_t kMaxTensorElements = std::uint64_t{1} << 31;
// The reference has rounding errors too, and a candidate may trade a few bits for speed.
constexpr Tolerance kAgainstAKernel{.widening = 4};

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

Format format_of(const TensorRecipe& recipe, const BindingInfo& binding,
                 const lang::ScopePtr& scope) {
  if (!recipe.type) {
    if (binding.format != Format::unknown) return binding.format;
    fail(recipe.where, "give the format of '{}' as its type", recipe.name);
  }
  const std::string name = to_text((*recipe.type)(scope));
  const auto* found = std::ranges::find(kFormats, name, &FormatFacts::name);
  if (found == std::end(kFormats) || found->channels == 0) {
    fail(recipe.where, "'{}' is not a format; expected one such as rgba16f or r32i", name);
  }
  return static_cast<Format>(found - kFormats);
}

Scalar scalar_of(const TensorRecipe& recipe, const BindingInfo* binding,
                 const lang::ScopePtr& scope) {
  if (!recipe.type) {
    if (binding != nullptr && binding->scalar != Scalar::none) return binding->scalar;
    fail(recipe.where, "give the type of '{}'", recipe.name);
  }
  const std::string name = to_text((*recipe.type)(scope));
  if (const Scalar scalar = scalar_named(name); scalar != Scalar::none) return scalar;
  fail(recipe.where, "'{}' is not a type; expected one such as i8 or f32", name);
}

// A recipe may give an image more or fewer sizes than it has axes, if the odd ones are 1.
std::vector<std::uint64_t> image_shape(std::vector<std::uint64_t> sizes, const BindingInfo& binding,
                                       Format format) {
  const std::size_t axes = image_axes(binding.image_shape).size();
  while (sizes.size() < axes) sizes.insert(sizes.begin(), 1);
  while (sizes.size() > axes && std::ranges::count(sizes, 1) != 0)
    sizes.erase(std::ranges::find(sizes, 1));
  sizes.push_back(facts(format).channels);
  return sizes;
}

std::pair<double, double> range_of(const TensorRecipe& recipe, Scalar type,
                                   const lang::ScopePtr& scope) {
  if (!recipe.range) return {facts(type).kind == 'f' ? -1 : 0, 1};
  const lang::Value range = (*recipe.range)(scope);
  const lang::Items ends = range.is(lang::Value::Kind::sequence) ? items_of(range) : lang::Items{};
  if (ends.size() != 2 || !ends[0].is_number() || !ends[1].is_number() ||
      !std::isfinite(ends[1].real() - ends[0].real())) {
    fail(recipe.range->where(), "a range is [lowest, highest]");
  }
  return {ends[0].real(), ends[1].real()};
}

// Uniform over the recipe's range, and the same for the same seed.
void randomise(Array& array, const TensorRecipe& recipe, const lang::ScopePtr& scope,
               std::uint64_t seed) {
  if (array.scalar == Scalar::none) fail(recipe.where, "give 8-bit floats the type u8");
  const auto [low, high] = range_of(recipe, array.scalar, scope);
  const double width = high - low + (facts(array.scalar).kind == 'f' ? 0 : 1);
  std::mt19937_64 engine(seed);
  for (std::uint64_t i = 0, count = array.count(); i < count; ++i) {
    array.set(i, low + static_cast<double>(engine() >> 11) * 0x1p-53 * width);
  }
}

}  // namespace

void Rig::provide(const TensorRecipe& recipe, const Contender& contender,
                  const lang::ScopePtr& scope) {
  const BindingInfo* binding = nullptr;
  bool by_address = false;
  for (const KernelInfo* kernel : {contender.kernel, contender.preparer}) {
    if (kernel == nullptr) continue;
    if (binding == nullptr) binding = detail::find_named(kernel->bindings, recipe.name);
    by_address = by_address || takes_address(*kernel, recipe.name);
  }
  if (binding == nullptr && !by_address) {
    fail(recipe.where, "{} has no binding or address named '{}'", contender.kernel->name.view(),
         recipe.name);
  }

  const std::vector<std::uint64_t> shape = counts_of(*recipe.shape, scope);
  const std::uint64_t count = Array{.shape = shape}.count();
  if (count > kMaxTensorElements) {
    fail(recipe.where, "'{}' has more than the limit of {} elements", recipe.name,
         kMaxTensorElements);
  }
  const bool image = binding != nullptr && is_image(binding->kind);
  const Format format = image ? format_of(recipe, *binding, scope) : Format::unknown;
  const Scalar type = image ? facts(format).stored : scalar_of(recipe, binding, scope);
  if (const auto known = tensors_.find(recipe.name); known != tensors_.end()) {
    const Tensor& tensor = known->second;
    if (tensor.shape == shape && tensor.type == type && !tensor.operand.buffer() == image) return;
    if (recipe.role != Role::scratch) {
      fail(recipe.where,
           "'{}' has another shape or type in {} than before; name what decides them under "
           "'problem'",
           recipe.name, contender.kernel->name.view());
    }
    tensors_.erase(known);
  }

  Array array;
  try {
    array = zeros(type, image ? image_shape(shape, *binding, format) : shape,
                  device_.info().max_allocation_bytes);
  } catch (const Error& error) {
    fail(recipe.where, "'{}' {}", recipe.name, error.diagnostics()[0].text);
  }
  const bool poisoned = recipe.role != Role::input;
  if (!poisoned) randomise(array, recipe, scope, tensors_.size() + 1);
  try {
    tensors_.emplace(recipe.name,
                     Tensor{shape, type,
                            binding != nullptr ? Operand(device_, *binding, std::move(array),
                                                         {recipe.type != nullptr, format, poisoned})
                                               : Operand(device_, std::move(array), poisoned)});
  } catch (Error& error) {
    error.move_to(recipe.where);
    throw;
  }
}

Grid Rig::grid_of(const GridRecipe& grid, const NamedArguments& arguments,
                  const lang::ScopePtr& scope) {
  std::vector<std::uint64_t> counts = counts_of(*grid.counts, scope);
  if (grid.fold && (*grid.fold)(scope).truthy()) {
    if (counts.size() != 1) fail(grid.fold->where(), "only a single count can be folded");
    const std::uint64_t each =
        grid.in_threads ? device_.prepare(arguments.kernel(), arguments.call().constants)[0] : 1;
    return device_.info().folded((counts[0] - 1) / each + 1);
  }
  if (counts.size() > 3) fail(grid.counts->where(), "a dispatch has at most three counts");
  counts.resize(3, 1);
  return grid.in_threads ? Grid(Threads(counts[0], counts[1], counts[2]))
                         : Grid(Groups(counts[0], counts[1], counts[2]));
}

std::function<void(Commands&)> Rig::recorder(const KernelInfo& kernel, const Recipe& recipe,
                                             const GridRecipe& grid, const lang::ScopePtr& scope) {
  const auto arguments = std::make_shared<NamedArguments>(arguments_for(kernel, *scope));
  std::vector<BufferRange> by_address;
  for (const TensorRecipe& named : recipe.tensors) {
    const Operand& operand = tensors_.at(named.name).operand;
    if (detail::find_named(kernel.bindings, named.name) != nullptr) {
      arguments->bind(named.name, operand.resource());
    } else if (takes_address(kernel, named.name)) {
      arguments->set(named.name, operand.buffer().address());
      by_address.push_back(operand.buffer());
    }
  }
  if (const auto unset = arguments->unset_fields(); !unset.empty()) {
    fail(grid.counts->where(),
         "nothing sets {} of {}; give each a value under 'problem' or 'derive'",
         fmt::to_string(fmt::join(unset, ", ")), kernel.name.view());
  }
  const Grid size = grid_of(grid, *arguments, scope);
  return [arguments, by_address, size](Commands& commands) {
    for (const BufferRange& buffer : by_address) commands.keep(buffer);
    commands.dispatch(*arguments, size);
  };
}

// A fault of the reference ends the search, as the others are judged by it.
void Rig::reject(const TensorRecipe& named, const std::string& fault, Outcome& outcome) const {
  outcome.rejection = fmt::format("'{}' {}", named.name, fault);
  if (has_reference_) return;
  fail(named.where, "with the reference, {}, {}", to_string(outcome.candidate.choice),
       outcome.rejection);
}

void Rig::judge(const TensorRecipe& named, Output output, Outcome& outcome) {
  Tensor& tensor = tensors_.at(named.name);
  if (!output.unwritten.empty()) {
    const std::string_view advice =
        "; list it under 'inputs' too if kernels add to it or write a part of it";
    return reject(named, output.unwritten.append(has_reference_ ? "" : advice), outcome);
  }
  if (!has_reference_) {
    tensor.expected = std::move(output.values);
    return;
  }
  if (tensor.expected.bytes.empty())
    fail(named.where, "the reference has no output '{}'", named.name);
  const double difference = relative_difference(output.values, tensor.expected);
  outcome.difference = std::max(outcome.difference, difference);
  if (difference > tolerance_.value_or(usual_difference(tensor.type))) {
    return reject(named, fmt::format("differs from the reference's by {:.1e}", difference),
                  outcome);
  }
  if (tolerance_) return;
  // One wrong element among millions, or among larger ones, hardly moves that norm.
  const Comparison each = compare(output.values, tensor.expected, kAgainstAKernel);
  if (!each.matches) reject(named, each.text, outcome);
}

void Rig::check(const Recipe& recipe, const std::function<void()>& dispatch_again,
                Outcome& outcome) {
  std::vector<const Operand*> operands;
  std::vector<const Operand*> wanted;
  for (const TensorRecipe& named : recipe.tensors) {
    const Operand& operand = tensors_.at(named.name).operand;
    if (const std::string overrun = operand.overrun(device_); !overrun.empty()) {
      return reject(named, "was written " + overrun, outcome);
    }
    operands.push_back(&operand);
    if (named.role == Role::output) wanted.push_back(&operand);
  }
  std::vector<Output> outputs = download_outputs(device_, wanted, operands, dispatch_again);
  for (auto next = outputs.begin(); const TensorRecipe& named : recipe.tensors) {
    if (named.role == Role::output) judge(named, std::move(*next++), outcome);
  }
  has_reference_ = true;
}

Outcome Rig::run(const Contender& contender, Candidate candidate) {
  const Recipe& recipe = *contender.recipe;
  const lang::ScopePtr scope = candidate.scope;
  for (const TensorRecipe& named : recipe.tensors) provide(named, contender, scope);

  Outcome outcome{std::move(candidate)};
  const DriverCrashReport crash_report(to_string(outcome.candidate.choice));
  // Inputs too, as an earlier candidate may have written to them.
  for (const TensorRecipe& named : recipe.tensors) tensors_.at(named.name).operand.upload(device_);
  std::function<void(Commands&)> record;
  Commands commands = device_.record();
  try {
    record = recorder(*contender.kernel, recipe, recipe.grid, scope);
    if (recipe.prepare) {
      const lang::ScopePtr own = lang::nested_scope(scope);
      lang::Budget budget;
      for (const auto& [name, formula] : recipe.prepare->set)
        define(own->variables, name, (*formula)(own, budget));
      recorder(*contender.preparer, recipe, recipe.prepare->grid, own)(commands);
    }
    record(commands);
  } catch (const shadergen::Error& error) {
    // Such as a pipeline that the driver fails to make, which is no fault of the other candidates.
    if (!has_reference_) throw;
    outcome.rejection = error.what();
    return outcome;
  }
  const auto dispatch = [&] { commands.submit().wait(); };
  dispatch();
  check(recipe, dispatch, outcome);
  if (!outcome.rejection.empty()) return outcome;
  if (std::chrono::steady_clock::now() >= cool_at_) {
    warm_up(device_, record);
    cool_at_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
  }
  outcome.times = measure_each(device_, record);
  return outcome;
}

}  // namespace shadergen::tool::tune

#include "tune/rig.hpp"

#include <algorithm>

#include "shadergen/timing.hpp"
#include "tune/values.hpp"

namespace shadergen::tool::tune {
namespace {

constexpr std::uint64_t kMaxTensorElements = std::uint64_t{1} << 31;
// A NaN in every float type, so that an element which a candidate leaves unwritten shows.
constexpr std::uint32_t kUnwritten = 0xffffffff;

std::vector<std::uint64_t> counts_of(const spec::Formula& formula, const lang::ScopePtr& scope) {
  const lang::Value value = formula(scope);
  std::vector<std::uint64_t> counts;
  for (const lang::Value& item :
       value.is(lang::Value::Kind::sequence) ? items_of(value) : lang::Items{value}) {
    if (!item.is_whole() || item.integer() < 1) {
      fail(formula.where(), "expected whole numbers from 1 up, not {}", repr(value));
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

template <typename Entry, std::size_t N>
std::size_t index_named(const Entry (&table)[N], const std::string& name, const Location& where) {
  const auto* found = std::ranges::find(table + 1, table + N, name, &Entry::name);
  if (found == table + N) {
    fail(where, "'{}' is not a type here; expected one such as {} or {}", name, table[2].name,
         table[12].name);
  }
  return static_cast<std::size_t>(found - table);
}

// The shape is (depth, height, width), or as much of the end of that as is given.
ImageOptions image_options(const TensorRecipe& recipe, const BindingInfo& binding,
                           std::vector<std::uint64_t> shape, const lang::ScopePtr& scope) {
  const Format format =
      recipe.type
          ? static_cast<Format>(index_named(kFormats, str((*recipe.type)(scope)), recipe.where))
          : binding.format;
  if (format == Format::unknown)
    fail(recipe.where, "give the format of '{}' as its type", recipe.name);
  if (shape.size() > 3) fail(recipe.where, "an image has at most three sizes");
  std::ranges::reverse(shape);
  shape.resize(3, 1);
  const auto size = [&](std::size_t axis) { return static_cast<std::uint32_t>(shape[axis]); };
  return {format, binding.image_shape, {size(0), size(1), size(2)}};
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

}  // namespace

Rig::Tensor& Rig::tensor_for(const TensorRecipe& recipe, const Contender& contender,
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
  std::uint64_t count = 1;
  for (const std::uint64_t size : shape) count = apply(Operator::product, count, size, 0);
  if (count > kMaxTensorElements) {
    fail(recipe.where, "'{}' has more than the limit of {} elements", recipe.name,
         kMaxTensorElements);
  }
  std::optional<ImageOptions> image;
  Scalar type = binding != nullptr ? binding->scalar : Scalar::none;
  if (binding != nullptr && is_image(binding->kind)) {
    image = image_options(recipe, *binding, shape, scope);
    type = facts(image->format).stored;
    count *= facts(image->format).channels;
  } else if (recipe.type) {
    type = static_cast<Scalar>(index_named(kScalars, str((*recipe.type)(scope)), recipe.where));
  }
  if (type == Scalar::none) fail(recipe.where, "give the type of '{}'", recipe.name);

  Tensor& tensor = tensors_[recipe.name];
  if (tensor.shape != shape || tensor.type != type || !tensor.image != !image) {
    if (tensor.buffer && recipe.role != Role::scratch) {
      fail(recipe.where,
           "'{}' has another shape or type in {} than before; name what decides them under "
           "'problem'",
           recipe.name, contender.kernel->name.view());
    }
    tensor = {shape, type, device_.buffer(count * facts(type).bytes),
              image ? device_.image(*image) : Image{}};
  }
  if (recipe.role == Role::input && tensor.initial.empty()) {
    const auto [low, high] = range_of(recipe, type, scope);
    tensor.initial = random_elements(type, count, low, high, tensors_.size());
    device_.write(tensor.initial, tensor.buffer);
    if (image) device_.write(tensor.initial, tensor.image);
  }
  return tensor;
}

std::function<void(Commands&)> Rig::recorder(const KernelInfo& kernel, const Recipe& recipe,
                                             const GridRecipe& grid, const lang::ScopePtr& scope) {
  const auto arguments = std::make_shared<NamedArguments>(arguments_for(kernel, *scope));
  std::vector<BufferRange> by_address;
  for (const TensorRecipe& named : recipe.tensors) {
    const Tensor& tensor = tensors_.at(named.name);
    if (detail::find_named(kernel.bindings, named.name) != nullptr) {
      arguments->bind(named.name,
                      tensor.image ? tensor.image.resource() : tensor.buffer.resource());
    } else if (takes_address(kernel, named.name)) {
      arguments->set(named.name, tensor.buffer.address());
      by_address.push_back(tensor.buffer);
    }
  }
  std::vector<std::uint64_t> counts = counts_of(*grid.counts, scope);
  if (counts.size() > 3) fail(grid.counts->where(), "a dispatch has at most three counts");
  counts.resize(3, 1);
  const Grid size = grid.in_threads ? Grid(Threads(counts[0], counts[1], counts[2]))
                                    : Grid(Groups(counts[0], counts[1], counts[2]));
  return [arguments, by_address, size](Commands& commands) {
    for (const BufferRange& buffer : by_address) commands.keep(buffer);
    commands.dispatch(*arguments, size);
  };
}

void Rig::reset_outputs(const Recipe& recipe, Commands& commands) {
  for (const TensorRecipe& named : recipe.tensors) {
    if (named.role == Role::input) continue;
    const Tensor& tensor = tensors_.at(named.name);
    if (tensor.initial.empty()) {
      commands.fill(tensor.buffer, kUnwritten);
    } else {
      device_.write(tensor.initial, tensor.buffer);
    }
    if (tensor.image) commands.copy(tensor.buffer, tensor.image);
  }
}

void Rig::compare_outputs(const Recipe& recipe, Outcome& outcome) {
  for (const TensorRecipe& named : recipe.tensors) {
    if (named.role != Role::output) continue;
    Tensor& tensor = tensors_.at(named.name);
    std::vector<std::byte> got =
        tensor.image ? device_.download<std::byte>(tensor.image) : device_.download(tensor.buffer);
    if (!has_reference_) {
      if (std::ranges::all_of(got, [](std::byte byte) { return byte == std::byte{0xff}; })) {
        fail(named.where, "the reference, {}, wrote nothing to '{}'",
             to_string(outcome.candidate.choice), named.name);
      }
      tensor.expected = std::move(got);
      continue;
    }
    if (tensor.expected.empty()) fail(named.where, "the reference has no output '{}'", named.name);
    const double difference = relative_difference(tensor.type, got, tensor.expected);
    outcome.difference = std::max(outcome.difference, difference);
    if (difference > tolerance_.value_or(usual_tolerance(tensor.type))) {
      outcome.rejection =
          fmt::format("'{}' differs from the reference's by {:.1e}", named.name, difference);
    }
  }
  has_reference_ = true;
}

Outcome Rig::run(const Contender& contender, Candidate candidate) {
  const Recipe& recipe = *contender.recipe;
  const lang::ScopePtr scope = candidate.scope;
  lang::reset_steps();
  for (const TensorRecipe& named : recipe.tensors) tensor_for(named, contender, scope);

  Outcome outcome{std::move(candidate)};
  const auto record = recorder(*contender.kernel, recipe, recipe.grid, scope);
  Commands commands = device_.record();
  reset_outputs(recipe, commands);
  try {
    if (recipe.prepare) {
      const lang::ScopePtr own = lang::nested_scope(scope);
      for (const auto& [name, formula] : recipe.prepare->set)
        define(own->variables, name, (*formula)(own));
      recorder(*contender.preparer, recipe, recipe.prepare->grid, own)(commands);
    }
    record(commands);
  } catch (const shadergen::Error& error) {
    // Such as a grid past the device's limit, which is no fault of the other candidates.
    if (!has_reference_) throw;
    outcome.rejection = error.what();
    return outcome;
  }
  commands.submit().wait();
  compare_outputs(recipe, outcome);
  if (!outcome.rejection.empty()) return outcome;
  if (std::chrono::steady_clock::now() >= cool_at_) {
    warm_up(device_, record);
    cool_at_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
  }
  outcome.microseconds = measure(device_, record);
  return outcome;
}

}  // namespace shadergen::tool::tune

#include "execute/tune/search_space.hpp"

#include <algorithm>
#include <numeric>

namespace shadergen::tool::tune {
namespace {

// The most points of one kernel that are listed. A larger space is sampled this many times.
constexpr std::uint64_t kMostPoints = 100'000;

}  // namespace

SearchSpace::SearchSpace(std::vector<TunableKernel> kernels, const DeviceInfo& device)
    : kernels_(std::move(kernels)), device_(device) {
  for (const TunableKernel& tunable : kernels_) {
    const std::uint64_t size = count_points(tunable.axes);
    std::vector<std::uint64_t> order(std::min(size, kMostPoints));
    if (size > kMostPoints) {
      std::ranges::generate(order, [&] { return random_() % size; });
    } else {
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, random_);
    }
    unvisited_.push_back(std::move(order));
  }
}

std::optional<Candidate> SearchSpace::take(std::size_t kernel_index,
                                           std::vector<std::size_t> point) {
  if (!visited_.emplace(kernel_index, point).second) return {};
  const TunableKernel& owner = kernels_[kernel_index];
  const TuneSpec& section = *owner.section;
  Launch launch = owner.launch;
  const lang::ScopePtr scope = launch.scope = lang::nested_scope(owner.launch.scope);
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    define(scope->variables, section.tried[axis].first, owner.axes[axis][point[axis]]);
  }
  derive(section.launch, launch.kernel, scope);
  if (section.launch.where && !(*section.launch.where)(scope).truthy()) return {};

  const KernelInfo& kernel = launch.kernel->info();
  KernelChoice choice{kernel.name.str()};
  for (const auto& [name, numbers] : constant_values(kernel, scope->variables)) {
    // Any other is refused below.
    if (const ConstantInfo* constant = constant_named(kernel, name); constant && !numbers.empty())
      choice.constants[constant->name.str()] = numbers[0].real;
  }
  if (!taken_.insert(to_string(choice)).second) return {};
  std::string lack = why_unsupported(
      device_, kernel, dispatch_with_values(launch.kernel, *scope).arguments().call().constants);
  if (!lack.empty()) {
    refusal_ = std::move(lack);
    return {};
  }
  return Candidate{kernel_index, std::move(point), std::move(launch), std::move(choice)};
}

std::optional<Candidate> SearchSpace::draw(std::size_t kernel_index) {
  for (std::vector<std::uint64_t>& order = unvisited_[kernel_index]; !order.empty();) {
    const std::uint64_t index = order.back();
    order.pop_back();
    if (auto candidate = take(kernel_index, point_at(kernels_[kernel_index].axes, index)))
      return candidate;
  }
  return {};
}

std::optional<Candidate> SearchSpace::first(std::string_view kernel) {
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    if (!kernel.empty() && kernels_[i].launch.kernel->info().name.view() != kernel) continue;
    for (std::uint64_t index = 0; index < unvisited_[i].size(); ++index) {
      if (auto candidate = take(i, point_at(kernels_[i].axes, index))) return candidate;
    }
    if (auto candidate = draw(i)) return candidate;
  }
  return {};
}

std::vector<Candidate> SearchSpace::sample(std::size_t count) {
  std::vector<Candidate> found;
  for (std::size_t before = SIZE_MAX; found.size() != before;) {
    before = found.size();
    for (std::size_t i = 0; i < kernels_.size() && found.size() < count; ++i) {
      if (auto candidate = draw(i)) found.push_back(std::move(*candidate));
    }
  }
  return found;
}

std::vector<Candidate> SearchSpace::near(const std::vector<Candidate>& best, std::size_t count) {
  constexpr std::size_t kTriesForEach = 200;
  std::vector<Candidate> found;
  for (std::size_t tries = 0; tries < count * kTriesForEach && found.size() < count; ++tries) {
    const Candidate& from = best[random_() % best.size()];
    std::vector<std::size_t> point = from.point;
    for (std::uint64_t changes = 1 + random_() % 2; changes > 0 && !point.empty(); --changes) {
      const std::size_t axis = random_() % point.size();
      point[axis] = random_() % kernels_[from.kernel_index].axes[axis].size();
    }
    if (auto candidate = take(from.kernel_index, std::move(point)))
      found.push_back(std::move(*candidate));
  }
  return found;
}

}  // namespace shadergen::tool::tune

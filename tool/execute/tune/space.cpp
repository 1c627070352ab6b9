#include "execute/tune/space.hpp"

#include <algorithm>
#include <numeric>

namespace shadergen::tool::tune {
namespace {

// Of one kernel. A larger space is sampled this many times.
constexpr std::uint64_t kMostPoints = 100'000;

std::uint64_t size_of(const Contender& contender) {
  std::uint64_t size = 1;
  for (const lang::Items& axis : contender.axes)
    size = apply(Operator::product, size, axis.size(), 0);
  return size;
}

// The last axis changes fastest.
std::vector<std::size_t> point_at(const Contender& contender, std::uint64_t index) {
  std::vector<std::size_t> point(contender.axes.size());
  for (std::size_t axis = point.size(); axis-- > 0; index /= contender.axes[axis].size()) {
    point[axis] = index % contender.axes[axis].size();
  }
  return point;
}

std::vector<Number> numbers_of(const lang::Value& value) {
  std::vector<Number> numbers;
  for (const lang::Value& item :
       value.is(lang::Value::Kind::sequence) ? items_of(value) : lang::Items{value}) {
    numbers.push_back(item.is_whole() ? Number(item.integer()) : Number(item.real()));
  }
  return numbers;
}

}  // namespace

NamedArguments arguments_for(const KernelInfo& kernel, const lang::Scope& scope) {
  NamedArguments arguments(kernel);
  for (const std::string_view field : arguments.fields()) {
    if (const lang::Value* value = scope.find(field)) arguments.set(field, numbers_of(*value));
  }
  return arguments;
}

Space::Space(std::vector<Contender> contenders, const Device& device)
    : contenders_(std::move(contenders)), device_(device) {
  for (const Contender& contender : contenders_) {
    const std::uint64_t size = size_of(contender);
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

std::optional<Candidate> Space::take(std::size_t contender, std::vector<std::size_t> point) {
  if (!visited_.emplace(contender, point).second) return {};
  const Contender& owner = contenders_[contender];
  const Recipe& recipe = *owner.recipe;
  lang::Budget budget;
  const lang::ScopePtr scope = lang::nested_scope(owner.scope);
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    define(scope->variables, recipe.tried[axis].first, owner.axes[axis][point[axis]]);
  }
  for (const auto& [name, formula] : recipe.derived)
    define(scope->variables, name, (*formula)(scope, budget));
  if (recipe.where && !(*recipe.where)(scope, budget).truthy()) return {};

  const KernelInfo& kernel = *owner.kernel;
  KernelChoice choice{kernel.name.str()};
  for (const ConstantInfo& constant : kernel.constants) {
    if (const lang::Value* value = find(scope->variables, constant.name.view())) {
      choice.constants[constant.name.str()] = value->real();
    }
  }
  if (!taken_.insert(to_string(choice)).second) return {};
  std::string lack =
      device_.why_unsupported(kernel, arguments_for(kernel, *scope).call().constants);
  if (!lack.empty()) {
    refusal_ = std::move(lack);
    return {};
  }
  return Candidate{contender, std::move(point), scope, std::move(choice)};
}

std::optional<Candidate> Space::draw(std::size_t contender) {
  for (std::vector<std::uint64_t>& order = unvisited_[contender]; !order.empty();) {
    const std::uint64_t index = order.back();
    order.pop_back();
    if (auto candidate = take(contender, point_at(contenders_[contender], index))) return candidate;
  }
  return {};
}

std::optional<Candidate> Space::first(std::string_view kernel) {
  for (std::size_t i = 0; i < contenders_.size(); ++i) {
    if (!kernel.empty() && contenders_[i].kernel->name.view() != kernel) continue;
    for (std::uint64_t index = 0; index < unvisited_[i].size(); ++index) {
      if (auto candidate = take(i, point_at(contenders_[i], index))) return candidate;
    }
    if (auto candidate = draw(i)) return candidate;
  }
  return {};
}

std::vector<Candidate> Space::sample(std::size_t count) {
  std::vector<Candidate> found;
  for (std::size_t before = SIZE_MAX; found.size() != before;) {
    before = found.size();
    for (std::size_t i = 0; i < contenders_.size() && found.size() < count; ++i) {
      if (auto candidate = draw(i)) found.push_back(std::move(*candidate));
    }
  }
  return found;
}

std::vector<Candidate> Space::near(const std::vector<Candidate>& best, std::size_t count) {
  constexpr std::size_t kTriesForEach = 200;
  std::vector<Candidate> found;
  for (std::size_t tries = 0; tries < count * kTriesForEach && found.size() < count; ++tries) {
    const Candidate& from = best[random_() % best.size()];
    std::vector<std::size_t> point = from.point;
    for (std::uint64_t changes = 1 + random_() % 2; changes > 0 && !point.empty(); --changes) {
      const std::size_t axis = random_() % point.size();
      point[axis] = random_() % contender(from).axes[axis].size();
    }
    if (auto candidate = take(from.contender, std::move(point)))
      found.push_back(std::move(*candidate));
  }
  return found;
}

}  // namespace shadergen::tool::tune

#include "shadergen/named_arguments.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <optional>

#include "fault.hpp"

namespace shadergen {
namespace {

using detail::concat;

// A field, and where it starts in its block.
struct Place {
  const FieldInfo* field = nullptr;
  std::size_t offset = 0;
  std::uint32_t step = 0;  // between the components of a row-major matrix's column; otherwise 0
};

// Matrices are indexed by column, as in the shader, however they lie in memory.
std::uint32_t count_of(const Place& place) {
  const FieldInfo& field = *place.field;
  if (field.shape == Shape::structure) return field.parts.count;
  return field.row_major && place.step == 0 ? field.parts[0].count : field.count;
}

Place part_of(const Place& place, std::size_t index) {
  const FieldInfo& field = *place.field;
  if (field.shape == Shape::structure)
    return {&field.parts[index], place.offset + field.parts[index].offset};
  const FieldInfo& part = field.parts[0];
  if (place.step != 0) return {part.parts.data(), place.offset + index * place.step};
  if (field.row_major) return {&field, place.offset + index * part.stride, field.stride};
  return {&part, place.offset + index * field.stride};
}

// Follows a path such as "light.colour[1]". The field is null if it leads nowhere.
Place follow(Place place, std::string_view path) {
  while (!path.empty()) {
    const FieldInfo& field = *place.field;
    std::size_t index = 0;
    if (field.shape == Shape::structure) {
      if (path[0] == '.') path.remove_prefix(1);
      const std::string_view name = path.substr(0, path.find_first_of(".["));
      const FieldInfo* member = detail::find_named(field.parts, name);
      if (member == nullptr) return {};
      index = static_cast<std::size_t>(member - field.parts.data());
      path.remove_prefix(name.size());
    } else {
      const char* end = path.data() + path.size();
      const auto [stop, error] = std::from_chars(path.data() + 1, end, index);
      if (path[0] != '[' || error != std::errc() || stop == end || *stop != ']' ||
          index >= count_of(place)) {
        return {};
      }
      path = {stop + 1, end};
    }
    place = part_of(place, index);
  }
  return place;
}

void for_each_scalar(const Place& place, const auto& visit) {
  if (place.field->shape == Shape::scalar) visit(place);
  for (std::size_t i = 0; i < count_of(place); ++i) for_each_scalar(part_of(place, i), visit);
}

// Nothing if the number does not fit the type.
std::optional<std::uint64_t> encode(const Number& number, Scalar scalar) {
  const double real =
      std::visit([](auto value) { return static_cast<double>(value); }, number.value);
  const auto unless_overflowed = [&](auto rounded, std::uint64_t bits) {
    const bool overflowed = std::isinf(static_cast<float>(rounded)) && !std::isinf(real);
    return overflowed ? std::nullopt : std::optional(bits);
  };
  const auto single = static_cast<float>(real);
  if (scalar == Scalar::f64) return std::bit_cast<std::uint64_t>(real);
  if (scalar == Scalar::f32) return unless_overflowed(single, std::bit_cast<std::uint32_t>(single));
  if (scalar == Scalar::f16) return unless_overflowed(Half(single), Half(single).bits);
  if (scalar == Scalar::bf16) return unless_overflowed(BFloat16(single), BFloat16(single).bits);

  if (real != std::floor(real) || real < -0x1p63 ||
      (std::holds_alternative<double>(number.value) && real >= 0x1p64)) {
    return std::nullopt;
  }
  const bool negative = real < 0;
  const std::uint64_t bits = std::visit(
      [&](auto value) {
        return negative ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                        : static_cast<std::uint64_t>(value);
      },
      number.value);
  const ScalarFacts& type = facts(scalar);
  const std::uint64_t mask = UINT64_MAX >> (64 - 8 * type.bytes);
  const bool fits = type.kind == 'i'
                        ? (negative ? ~bits : bits) <= mask / 2
                        : type.kind != 'f' && !negative && bits <= (type.kind == 'b' ? 1 : mask);
  return fits ? std::optional(bits & mask) : std::nullopt;
}

// One thing that a name may mean: a constant, or a place in the push block or a uniform block.
struct Meaning {
  std::string_view owner;  // that the name leaves out; empty if it is the full name
  const ConstantInfo* constant = nullptr;
  const BindingInfo* uniform = nullptr;
  Place place;
};

// Gives each block's name, its binding unless it is the push block, and where its members lie.
void for_each_block(const KernelInfo& kernel, const auto& visit) {
  const auto unwrapped = [&](std::string_view name, const FieldInfo& block,
                             const BindingInfo* uniform) {
    // A block with one member of its own name only wraps it.
    const bool wraps = block.parts.size() == 1 && block.parts[0].name.view() == name;
    visit(name, uniform, wraps ? part_of({&block}, 0) : Place{&block});
  };
  for (const FieldInfo& block : kernel.push) unwrapped("push", block, nullptr);
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind == BindingKind::uniform_buffer && binding.count == 1) {
      unwrapped(binding.name.view(), binding.block[0], &binding);
    }
  }
}

// Gives the name and place of each member of those blocks.
void for_each_member(const KernelInfo& kernel, const auto& visit) {
  for_each_block(kernel, [&](std::string_view name, const BindingInfo* uniform, const Place& root) {
    if (root.field->shape != Shape::structure) return visit(name, uniform, root);
    for (std::size_t i = 0; i < count_of(root); ++i) {
      visit(root.field->parts[i].name.view(), uniform, part_of(root, i));
    }
  });
}

void for_each_meaning(const KernelInfo& kernel, std::string_view name, const auto& visit) {
  for (const ConstantInfo& constant : kernel.constants) {
    if (name == constant.name.view()) visit(Meaning{"spec", &constant});
    if (name.starts_with("spec.") && name.substr(5) == constant.name.view())
      visit(Meaning{"", &constant});
  }
  for_each_block(
      kernel, [&](std::string_view owner, const BindingInfo* uniform, const Place& root) {
        const std::string_view rest = name.substr(std::min(owner.size(), name.size()));
        if (name.starts_with(owner) && (rest.empty() || rest[0] == '.' || rest[0] == '[')) {
          if (const Place place = follow(root, rest); place.field != nullptr) {
            return visit(Meaning{"", nullptr, uniform, place});
          }
        }
        if (name.empty() || root.field->shape != Shape::structure) return;
        if (const Place place = follow(root, name); place.field != nullptr)
          visit(Meaning{owner, nullptr, uniform, place});
      });
}

std::vector<std::string_view> field_names(const KernelInfo& kernel) {
  std::vector<std::string_view> names;
  for_each_member(kernel, [&](std::string_view name, auto...) { names.push_back(name); });
  for (const ConstantInfo& constant : kernel.constants) names.push_back(constant.name.view());
  return names;
}

Meaning meaning_of(const KernelInfo& kernel, std::string_view name) {
  std::optional<Meaning> best;
  std::size_t count = 0;
  for_each_meaning(kernel, name, [&](const Meaning& meaning) {
    ++count;
    if (!best || meaning.owner.empty()) best = meaning;
  });
  if (!best) {
    detail::throw_miss(concat({kernel.name, " has no field '", name, "'"}), field_names(kernel),
                       std::identity());
  }
  // A name that is some field's full name means that field.
  if (count == 1 || best->owner.empty()) return *best;
  std::vector<std::string> full_names;
  for_each_meaning(kernel, name, [&](const Meaning& meaning) {
    full_names.push_back(concat({meaning.owner, ".", name}));
  });
  detail::throw_miss(concat({kernel.name, " has several fields '", name, "'"}), full_names,
                     std::identity());
}

void require_count(Kernel kernel, std::string_view field, std::size_t count, std::size_t given) {
  if (given == count) return;
  detail::fail({kernel.name(), ": '", field, "' takes ", count, count == 1 ? " value" : " values",
                ", and was given ", given});
}

std::uint64_t bits_for(Kernel kernel, std::string_view field, const Number& number, Scalar scalar) {
  if (const auto bits = encode(number, scalar)) return *bits;
  std::array<char, 32> text{};
  std::visit([&](auto value) { std::to_chars(text.data(), &text.back(), value); }, number.value);
  detail::fail({kernel.name(), ": '", field, "' is ", facts(scalar).name, ", which cannot hold ",
                text.data()});
}

}  // namespace

NamedArguments::NamedArguments(Kernel kernel) : kernel_(kernel) {
  std::size_t resources = 0;
  std::size_t constants = 0;
  for (const BindingInfo& binding : kernel->bindings)
    resources = std::max<std::size_t>(resources, binding.slot + 1);
  for (const ConstantInfo& constant : kernel->constants)
    constants = std::max<std::size_t>(constants, constant.slot + 1);
  resources_.resize(resources);
  uniforms_.resize(resources);
  constants_.resize(constants);
}

NamedArguments::NamedArguments(NamedArguments&&) noexcept = default;
NamedArguments& NamedArguments::operator=(NamedArguments&&) noexcept = default;
NamedArguments::~NamedArguments() = default;

const BindingInfo& NamedArguments::binding(std::string_view name) const {
  if (const BindingInfo* named = detail::find_named(kernel_->bindings, name)) return *named;
  const BindingInfo* found = nullptr;
  for (const BindingInfo& candidate : kernel_->bindings) {
    if (name == concat({candidate.set, ".", candidate.binding})) return candidate;
    if (name != concat({candidate.binding})) continue;
    if (found != nullptr) {
      detail::fail(
          {kernel_.name(), " has a binding ", name, " in several sets; write it as SET.", name});
    }
    found = &candidate;
  }
  return found != nullptr ? *found
                          : detail::get_named(kernel_->bindings, name, kernel_.name(), "binding");
}

std::vector<std::string_view> NamedArguments::fields() const { return field_names(kernel_.info()); }

std::vector<std::string_view> NamedArguments::unset_fields() const {
  std::vector<std::string_view> names;
  for_each_member(
      kernel_.info(), [&](std::string_view name, const BindingInfo* uniform, const Place& member) {
        const Block& block = uniform != nullptr ? uniforms_[uniform->slot] : push_;
        bool unset = false;
        for_each_scalar(member, [&](const Place& scalar) {
          unset = unset || (scalar.offset < block.unset.size() && block.unset[scalar.offset]);
        });
        if (unset) names.push_back(name);
      });
  return names;
}

NamedArguments& NamedArguments::bind(std::string_view name, const Resource& resource) {
  const std::uint32_t slot = binding(name).slot;
  resources_[slot] = resource;
  Block block;
  if (resource.kind == Resource::Kind::value) {
    const auto* bytes = static_cast<const std::byte*>(resource.object);
    block.bytes.assign(bytes, bytes + resource.size);
    resources_[slot].object = block.bytes.data();
  }
  uniforms_[slot] = std::move(block);
  return *this;
}

NamedArguments& NamedArguments::bind(std::uint32_t binding, const Resource& resource) {
  return bind(std::to_string(binding), resource);
}

NamedArguments& NamedArguments::push(std::span<const std::byte> bytes) {
  push_ = {{bytes.begin(), bytes.end()}};
  return *this;
}

NamedArguments& NamedArguments::set(std::string_view field, std::span<const Number> values) {
  const Meaning meaning = meaning_of(kernel_.info(), field);
  if (const ConstantInfo* constant = meaning.constant) {
    require_count(kernel_, field, 1, values.size());
    constants_[constant->slot] = {bits_for(kernel_, field, values[0], constant->scalar), 1};
    return *this;
  }
  const BindingInfo* uniform = meaning.uniform;
  if (uniform != nullptr && resources_[uniform->slot].kind == Resource::Kind::buffer) {
    detail::fail({kernel_.name(), ": '", field, "' lies in '", uniform->name,
                  "', which is bound to a buffer"});
  }
  // Every value is checked before any is written.
  std::size_t count = 0;
  for_each_scalar(meaning.place, [&](const Place& scalar) {
    if (count < values.size()) bits_for(kernel_, field, values[count], scalar.field->scalar);
    ++count;
  });
  require_count(kernel_, field, count, values.size());

  Block& block = uniform != nullptr ? uniforms_[uniform->slot] : push_;
  const std::size_t size = std::max<std::size_t>(
      block.bytes.size(), uniform != nullptr ? uniform->min_bytes : kernel_->push[0].size);
  block.unset.resize(block.bytes.size(), false);
  block.unset.resize(size, true);
  block.bytes.resize(size);
  const Number* next = values.data();
  for_each_scalar(meaning.place, [&](const Place& scalar) {
    const std::uint64_t bits = bits_for(kernel_, field, *next++, scalar.field->scalar);
    std::memcpy(&block.bytes[scalar.offset], &bits, scalar.field->size);
    block.unset[scalar.offset] = false;
  });
  if (uniform != nullptr) {
    resources_[uniform->slot] = {
        .object = block.bytes.data(), .size = size, .kind = Resource::Kind::value};
  }
  return *this;
}

}  // namespace shadergen

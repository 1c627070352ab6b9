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

void list_scalars(const Place& place, std::vector<Place>& scalars) {
  if (place.field->shape == Shape::scalar) scalars.push_back(place);
  for (std::size_t i = 0; i < count_of(place); ++i) list_scalars(part_of(place, i), scalars);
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
  std::string full_name;
  const ConstantInfo* constant = nullptr;
  const BindingInfo* uniform = nullptr;
  Place place;
};

std::vector<Meaning> meanings_of(const KernelInfo& kernel, std::string_view name) {
  std::vector<Meaning> meanings;
  for (const ConstantInfo& constant : kernel.constants) {
    const std::string full_name = concat({"spec.", constant.name});
    if (name == constant.name.view() || name == full_name)
      meanings.push_back({full_name, &constant});
  }
  const auto search = [&](std::string_view owner, const FieldInfo& block,
                          const BindingInfo* uniform) {
    // A block with one member of its own name only wraps it.
    const bool wraps = block.parts.size() == 1 && block.parts[0].name.view() == owner;
    const Place root = wraps ? part_of({&block}, 0) : Place{&block};
    const std::string_view rest = name.substr(std::min(owner.size(), name.size()));
    if (name.starts_with(owner) && (rest.empty() || rest[0] == '.' || rest[0] == '[')) {
      if (const Place place = follow(root, rest); place.field != nullptr) {
        meanings.push_back({std::string(name), nullptr, uniform, place});
        return;
      }
    }
    if (name.empty() || root.field->shape != Shape::structure) return;
    if (const Place place = follow(root, name); place.field != nullptr) {
      meanings.push_back({concat({owner, ".", name}), nullptr, uniform, place});
    }
  };
  for (const FieldInfo& block : kernel.push) search("push", block, nullptr);
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind == BindingKind::uniform_buffer && binding.count == 1) {
      search(binding.name.view(), binding.block[0], &binding);
    }
  }
  // A name that is some field's full name means that field.
  const auto is_full = [&](const Meaning& meaning) { return meaning.full_name == name; };
  if (std::ranges::any_of(meanings, is_full)) std::erase_if(meanings, std::not_fn(is_full));
  return meanings;
}

std::vector<std::string_view> field_names(const KernelInfo& kernel) {
  std::vector<std::string_view> names;
  const auto add = [&](const FieldInfo& block) {
    const bool wraps = block.parts.size() == 1 && block.parts[0].shape == Shape::structure &&
                       block.parts[0].name.view() == block.name.view();
    for (const FieldInfo& member : (wraps ? block.parts[0] : block).parts)
      names.push_back(member.name.view());
  };
  for (const FieldInfo& block : kernel.push) add(block);
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind == BindingKind::uniform_buffer) add(binding.block[0]);
  }
  for (const ConstantInfo& constant : kernel.constants) names.push_back(constant.name.view());
  return names;
}

Meaning meaning_of(const KernelInfo& kernel, std::string_view name) {
  std::vector<Meaning> meanings = meanings_of(kernel, name);
  if (meanings.empty()) {
    detail::throw_miss(concat({kernel.name, " has no field '", name, "'"}), field_names(kernel),
                       std::identity());
  }
  if (meanings.size() > 1) {
    detail::throw_miss(concat({kernel.name, " has several fields '", name, "'"}), meanings,
                       [](const Meaning& meaning) { return meaning.full_name; });
  }
  return std::move(meanings[0]);
}

}  // namespace

NamedArguments::NamedArguments(Kernel kernel) : kernel_(kernel) {
  for (const BindingInfo& binding : kernel->bindings) {
    resources_.resize(std::max<std::size_t>(resources_.size(), binding.slot + 1));
  }
  uniforms_.resize(resources_.size());
  for (const ConstantInfo& constant : kernel->constants) {
    constants_.resize(std::max<std::size_t>(constants_.size(), constant.slot + 1));
  }
}

const BindingInfo& NamedArguments::binding(std::string_view name) const {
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

NamedArguments& NamedArguments::bind(std::string_view name, const Resource& resource) {
  const std::uint32_t slot = binding(name).slot;
  resources_[slot] = resource;
  if (resource.kind == Resource::Kind::value) {
    const auto* bytes = static_cast<const std::byte*>(resource.object);
    uniforms_[slot] = std::vector(bytes, bytes + resource.size);
    resources_[slot].object = uniforms_[slot].data();
  }
  return *this;
}

NamedArguments& NamedArguments::bind(std::uint32_t binding, const Resource& resource) {
  return bind(std::to_string(binding), resource);
}

NamedArguments& NamedArguments::push(std::span<const std::byte> bytes) {
  push_.assign(bytes.begin(), bytes.end());
  return *this;
}

NamedArguments& NamedArguments::set(std::string_view field, std::span<const Number> values) {
  const Meaning meaning = meaning_of(kernel_.info(), field);
  std::vector<Place> scalars;
  if (meaning.constant == nullptr) list_scalars(meaning.place, scalars);
  const std::size_t count = meaning.constant != nullptr ? 1 : scalars.size();
  if (values.size() != count) {
    detail::fail({kernel_.name(), ": '", field, "' takes ", count,
                  count == 1 ? " value" : " values", ", and was given ", values.size()});
  }
  std::vector<std::uint64_t> encoded;
  for (std::size_t i = 0; i < count; ++i) {
    const Scalar scalar =
        meaning.constant != nullptr ? meaning.constant->scalar : scalars[i].field->scalar;
    const auto bits = encode(values[i], scalar);
    if (!bits) {
      detail::fail({kernel_.name(), ": '", field, "' is ", facts(scalar).name,
                    ", which cannot hold ",
                    std::visit([](auto value) { return std::to_string(value); }, values[i].value)});
    }
    encoded.push_back(*bits);
  }
  if (meaning.constant != nullptr) {
    constants_[meaning.constant->slot] = {encoded[0], 1};
    return *this;
  }
  const BindingInfo* uniform = meaning.uniform;
  std::vector<std::byte>& block = uniform != nullptr ? uniforms_[uniform->slot] : push_;
  if (uniform != nullptr && resources_[uniform->slot].kind == Resource::Kind::buffer) {
    detail::fail({kernel_.name(), ": '", field, "' lies in '", uniform->name,
                  "', which is bound to a buffer"});
  }
  block.resize(std::max<std::size_t>(
      block.size(), uniform != nullptr ? uniform->min_bytes : kernel_->push[0].size));
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&block[scalars[i].offset], &encoded[i], scalars[i].field->size);
  }
  if (uniform != nullptr) {
    resources_[uniform->slot] = {
        .object = block.data(), .size = block.size(), .kind = Resource::Kind::value};
  }
  return *this;
}

}  // namespace shadergen

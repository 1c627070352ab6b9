#include "shadergen/named_arguments.hpp"

#include <algorithm>
#include <cmath>

#include "format/number_text.hpp"
#include "format/support.hpp"
#include "vulkan/commands/fields.hpp"
#include "vulkan/memory/resource_state.hpp"

namespace shadergen {
namespace detail {

struct Block {
  std::vector<std::byte> bytes;
  std::vector<bool> unset;  // at the first byte of each scalar
};

// What a bound Resource points to.
struct Held {
  Block uniform;
  std::vector<Resource> list;
  std::vector<Held> items;  // of the list
  std::shared_ptr<const ResourceState> owner;
};

}  // namespace detail

namespace {

using detail::Block;
using detail::concat;
using detail::FieldPosition;
using detail::Held;

// Nothing if the number does not fit the type.
std::optional<std::uint64_t> encode(const Number& number, Scalar scalar) {
  const double real = number.real;
  const auto unless_overflowed = [&](auto rounded, std::uint64_t bits) {
    const bool overflowed = std::isinf(static_cast<float>(rounded)) && !std::isinf(real);
    return overflowed ? std::nullopt : std::optional(bits);
  };
  const auto single = static_cast<float>(real);
  if (scalar == Scalar::f64) return std::bit_cast<std::uint64_t>(real);
  if (scalar == Scalar::f32) return unless_overflowed(single, std::bit_cast<std::uint32_t>(single));
  if (scalar == Scalar::f16) return unless_overflowed(Half(single), Half(single).bits);
  if (scalar == Scalar::bf16) return unless_overflowed(BFloat16(single), BFloat16(single).bits);

  if (!number.is_integer && (real != std::floor(real) || real < -0x1p63 || real >= 0x1p64)) {
    return std::nullopt;
  }
  const bool negative = real < 0;
  const std::uint64_t bits = number.is_integer ? number.exact
                             : negative
                                 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real))
                                 : static_cast<std::uint64_t>(real);
  const ScalarFacts& type = facts(scalar);
  const std::uint64_t mask = UINT64_MAX >> (64 - 8 * type.bytes);
  const bool fits = type.kind == 'i'
                        ? (negative ? ~bits : bits) <= mask / 2
                        : type.kind != 'f' && !negative && bits <= (type.kind == 'b' ? 1 : mask);
  return fits ? std::optional(bits & mask) : std::nullopt;
}

void require_count(Kernel kernel, std::string_view field, std::size_t count, std::size_t given) {
  if (given == count) return;
  detail::fail({kernel.name(), ": '", field, "' takes ", count, count == 1 ? " value" : " values",
                ", and was given ", given});
}

std::uint64_t bits_for(Kernel kernel, std::string_view field, const Number& number, Scalar scalar) {
  if (const auto bits = encode(number, scalar)) return *bits;
  const std::string text = !number.is_integer ? detail::shortest_text(number.real)
                           : number.real < 0
                               ? std::to_string(static_cast<std::int64_t>(number.exact))
                               : std::to_string(number.exact);
  detail::fail(
      {kernel.name(), ": '", field, "' is ", facts(scalar).name, ", which cannot hold ", text});
}

// The same resource, pointing to nothing that `held` does not keep.
Resource hold(Resource resource, Held& held) {
  if (resource.kind == Resource::Kind::buffer) {
    held.owner = static_cast<const detail::BufferState*>(resource.object)->shared_from_this();
  } else if (resource.kind == Resource::Kind::image) {
    held.owner = static_cast<const detail::ImageState*>(resource.object)->shared_from_this();
  } else if (resource.kind == Resource::Kind::value) {
    const auto* bytes = static_cast<const std::byte*>(resource.object);
    held.uniform.bytes.assign(bytes, bytes + resource.size);
    resource.object = held.uniform.bytes.data();
  } else if (resource.kind == Resource::Kind::list) {
    held.items.resize(static_cast<std::size_t>(resource.size));
    for (const auto* given = static_cast<const Resource*>(resource.object);
         Held & item : held.items) {
      held.list.push_back(hold(*given++, item));
    }
    resource.object = held.list.data();
  }
  return resource;
}

}  // namespace

struct NamedArguments::State {
  Block& block(const BindingInfo* uniform) {
    return uniform != nullptr ? held[uniform->slot].uniform : push;
  }

  Kernel kernel;
  std::vector<Resource> resources;
  std::vector<Held> held;
  Block push;
  std::vector<ConstantValue> constants;
};

NamedArguments::NamedArguments(Kernel kernel) {
  if (kernel->stage != Stage::compute)
    detail::fail_unsupported({detail::why_not_compute(kernel.info())});
  std::size_t resources = 0;
  std::size_t constants = 0;
  for (const BindingInfo& binding : kernel->bindings)
    resources = std::max<std::size_t>(resources, binding.slot + 1);
  for (const ConstantInfo& constant : kernel->constants)
    constants = std::max<std::size_t>(constants, constant.slot + 1);
  state_ = std::make_shared<State>(State{kernel,
                                         std::vector<Resource>(resources),
                                         std::vector<Held>(resources),
                                         {},
                                         std::vector<ConstantValue>(constants)});
}

Kernel NamedArguments::kernel() const { return state_->kernel; }

Call NamedArguments::call() const {
  return {state_->resources, state_->push.bytes, std::as_bytes(std::span(state_->constants))};
}

const BindingInfo& NamedArguments::binding(std::string_view name) const {
  if (const BindingInfo* named = detail::find_named(kernel()->bindings, name)) return *named;
  const BindingInfo* found = nullptr;
  for (const BindingInfo& ranked : kernel()->bindings) {
    if (name == concat({ranked.set, ".", ranked.binding})) return ranked;
    if (name != concat({ranked.binding})) continue;
    if (found != nullptr) {
      detail::fail(
          {kernel().name(), " has a binding ", name, " in several sets; write it as SET.", name});
    }
    found = &ranked;
  }
  return found != nullptr ? *found
                          : detail::get_named(kernel()->bindings, name, kernel().name(), "binding");
}

std::vector<std::string_view> NamedArguments::fields() const {
  return detail::field_names(kernel().info());
}

std::vector<std::string> NamedArguments::unset_fields() const {
  const std::vector<std::string_view> all = fields();
  std::vector<std::string> names;
  for (const detail::BlockMember& member : detail::members_of(kernel().info())) {
    const Block& block = state_->block(member.uniform);
    bool unset = false;
    for_each_scalar(member.position, [&](const FieldPosition& scalar) {
      unset = unset || (scalar.offset < block.unset.size() && block.unset[scalar.offset]);
    });
    if (!unset || member.position.field->unused) continue;
    const bool is_ambiguous = !member.owner.empty() && std::ranges::count(all, member.name) > 1;
    names.push_back(is_ambiguous ? concat({member.owner, ".", member.name})
                                 : std::string(member.name));
  }
  return names;
}

NamedArguments& NamedArguments::bind(std::string_view name, const Resource& resource) {
  const std::uint32_t slot = binding(name).slot;
  Held held;
  state_->resources[slot] = hold(resource, held);
  state_->held[slot] = std::move(held);
  return *this;
}

NamedArguments& NamedArguments::bind(std::uint32_t binding, const Resource& resource) {
  return bind(std::to_string(binding), resource);
}

NamedArguments& NamedArguments::push(std::span<const std::byte> bytes) {
  state_->push = {{bytes.begin(), bytes.end()}};
  return *this;
}

NamedArguments& NamedArguments::set(std::string_view field, std::span<const Number> values) {
  const detail::NamedField match = detail::resolve_field(kernel().info(), field);
  if (const ConstantInfo* constant = match.constant) {
    require_count(kernel(), field, 1, values.size());
    state_->constants[constant->slot] = {bits_for(kernel(), field, values[0], constant->scalar), 1};
    return *this;
  }
  const BindingInfo* uniform = match.uniform;
  if (uniform != nullptr && state_->resources[uniform->slot].kind == Resource::Kind::buffer) {
    detail::fail({kernel().name(), ": '", field, "' lies in '", uniform->name,
                  "', which is bound to a buffer"});
  }
  // Every value is checked before any is written.
  std::size_t count = 0;
  for_each_scalar(match.position, [&](const FieldPosition& scalar) {
    if (count < values.size()) bits_for(kernel(), field, values[count], scalar.field->scalar);
    ++count;
  });
  require_count(kernel(), field, count, values.size());

  Block& block = state_->block(uniform);
  const std::size_t size = std::max<std::size_t>(
      block.bytes.size(), (uniform != nullptr ? uniform->block : kernel()->push)[0].size);
  block.unset.resize(block.bytes.size(), false);
  block.unset.resize(size, true);
  block.bytes.resize(size);
  const Number* next = values.data();
  for_each_scalar(match.position, [&](const FieldPosition& scalar) {
    const std::uint64_t bits = bits_for(kernel(), field, *next++, scalar.field->scalar);
    std::memcpy(&block.bytes[scalar.offset], &bits, scalar.field->size);
    block.unset[scalar.offset] = false;
  });
  if (uniform != nullptr) {
    state_->resources[uniform->slot] = {
        .object = block.bytes.data(), .size = size, .kind = Resource::Kind::value};
  }
  return *this;
}

}  // namespace shadergen

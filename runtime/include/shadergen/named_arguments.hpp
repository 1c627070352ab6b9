// Arguments for a kernel that is known only at run time.
#pragma once

#include <variant>
#include <vector>

#include "arguments.hpp"

namespace shadergen {

// A value that is converted to the type of its field, and refused if it does not fit.
struct Number {
  std::variant<std::int64_t, std::uint64_t, double> value;

  template <std::signed_integral T>
  Number(T from) : value(std::int64_t{from}) {}
  template <std::unsigned_integral T>
  Number(T from) : value(std::uint64_t{from}) {}
  Number(double from) : value(from) {}
};

// Each call throws an Error for a name that the kernel lacks, and lists those that it has.
class NamedArguments {
 public:
  explicit NamedArguments(Kernel kernel);

  // `name` is a binding's name, its number ("2") or its set and number ("1.2").
  NamedArguments& bind(std::string_view name, const Resource& resource);
  NamedArguments& bind(std::uint32_t binding, const Resource& resource);

  // Sets a specialisation constant, a push constant or a member of a uniform block, such as
  // "count", "size[1]" or "light.colour". Where a name is not unique, put "spec.", "push." or the
  // uniform's name before it. A vector, matrix, array or struct takes all of its scalars in order.
  // What is never set is zero, but a block of which nothing is set counts as unbound.
  NamedArguments& set(std::string_view field, std::span<const Number> values);
  NamedArguments& set(std::string_view field, std::initializer_list<Number> values) {
    return set(field, std::span(values.begin(), values.size()));
  }
  NamedArguments& set(std::string_view field, Number value) { return set(field, {&value, 1}); }

  // All push constants at once, laid out as in the shader from offset 0.
  NamedArguments& push(std::span<const std::byte> bytes);

  Kernel kernel() const { return kernel_; }
  const BindingInfo& binding(std::string_view name) const;
  // The constants, push constants and members of uniform blocks.
  std::vector<std::string_view> fields() const;
  // The members that are wholly or partly zero because `set` has reached only their neighbours.
  std::vector<std::string_view> unset_fields() const;
  Call call() const { return {resources_, push_.bytes, std::as_bytes(std::span(constants_))}; }

  // The resources point into this object.
  NamedArguments(const NamedArguments&) = delete;
  NamedArguments& operator=(const NamedArguments&) = delete;
  NamedArguments(NamedArguments&&) noexcept;
  NamedArguments& operator=(NamedArguments&&) noexcept;
  ~NamedArguments();

 private:
  struct Block {
    std::vector<std::byte> bytes;
    std::vector<bool> unset;  // at the first byte of each scalar
  };

  Kernel kernel_;
  std::vector<Resource> resources_;
  std::vector<Block> uniforms_;
  Block push_;
  std::vector<ConstantValue> constants_;
};

}  // namespace shadergen

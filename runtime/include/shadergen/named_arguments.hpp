// Arguments for a kernel that is known only at run time.
#pragma once

#include <memory>
#include <vector>

#include "arguments.hpp"

namespace shadergen {

// A value that is converted to the type of its field, and refused if it does not fit.
struct Number {
  template <std::integral T>
  Number(T from)
      : real(static_cast<double>(from)),
        exact(static_cast<std::uint64_t>(from)),
        is_integer(true) {}
  Number(double from) : real(from) {}

  double real;
  std::uint64_t exact = 0;  // of an integer, in two's complement
  bool is_integer = false;
};

// Each call throws an Error for a name that the kernel lacks, and lists those that it has.
class NamedArguments {
 public:
  explicit NamedArguments(Kernel kernel);

  // `name` is a binding's name, its number ("2") or its set and number ("1.2"). A buffer or image
  // is kept alive while it is bound, and a value or a list is copied.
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

  Kernel kernel() const;
  const BindingInfo& binding(std::string_view name) const;
  // The constants, push constants and members of uniform blocks.
  std::vector<std::string_view> fields() const;
  // The members that are wholly or partly zero because `set` has reached only their neighbours.
  // Those that the code never reads, such as padding, are left out. `set` takes each name.
  std::vector<std::string> unset_fields() const;
  // It points into this object.
  Call call() const;

  NamedArguments(NamedArguments&&) = default;
  NamedArguments& operator=(NamedArguments&&) = default;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace shadergen

// What generated headers are built from: the types of a kernel's arguments, and the choice of a
// variant. Header-only, and free of Vulkan.
#ifndef SHADERGEN_ARGUMENTS_HPP
#define SHADERGEN_ARGUMENTS_HPP

#include <concepts>
#include <initializer_list>

#include "kernel.hpp"

namespace shadergen {

// Anything that can be bound. The runtime's buffers, images and samplers convert to it. It owns
// nothing: what it refers to has to live until the dispatch is recorded.
struct Resource {
  enum class Kind : std::uint8_t { none, buffer, image, sampler, value, list };

  const void* object = nullptr;
  std::uint64_t offset = 0;  // in bytes; for an image or a sampler, the VkSampler
  std::uint64_t size = 0;    // in bytes, or the length of a list
  Kind kind = Kind::none;
  Scalar scalar = Scalar::none;     // that a buffer holds, if known
  Format format = Format::unknown;  // of a buffer's texels
  std::uint8_t spare[5]{};  // with padding here, copies go in overlapping pieces and stall the CPU
};

// A storage buffer of T. It takes a buffer of T, of T's scalars, of vectors of T, or of bytes. With
// T = void it takes any, and the element type is checked when the dispatch is recorded.
template <typename T = void>
struct Storage : Resource {
  template <typename U>
  static constexpr bool takes() {
    if constexpr (std::is_void_v<T>) {
      return true;
    } else {
      constexpr std::size_t scalar = facts(kScalarOf<T>).bytes;
      constexpr bool in_step = sizeof(U) == sizeof(T) || sizeof(U) == scalar || sizeof(T) == scalar;
      return std::is_same_v<U, std::byte> || std::is_same_v<U, T> ||
             (scalar != 0 && kScalarOf<U> == kScalarOf<T> && in_step);
    }
  }

  Storage() = default;
  template <typename Buffer>
    requires(takes<typename Buffer::Element>())
  Storage(const Buffer& buffer) : Resource(buffer.resource()) {}
};

// A sampled or storage image.
struct Texture : Resource {
  Texture() = default;
  template <typename Image>
    requires(Image::kIsImage)
  Texture(const Image& image) : Resource(image.resource()) {}
};

// A uniform block: a T, which the dispatch copies, or a buffer that holds one.
template <typename T>
class Uniform {
 public:
  Uniform() = default;
  Uniform(const T& value) : value_(value), resource_{.kind = Resource::Kind::value} {}
  template <typename Buffer>
    requires(Storage<T>::template takes<typename Buffer::Element>())
  Uniform(const Buffer& buffer) : resource_(buffer.resource()) {}

  operator Resource() const {
    if (resource_.kind != Resource::Kind::value) return resource_;
    return {.object = &value_, .size = sizeof(T), .kind = Resource::Kind::value};
  }

 private:
  T value_{};
  Resource resource_;
};

// The resources of an array of descriptors, as one.
inline Resource list_of(std::span<const Resource> resources) {
  return {.object = resources.data(), .size = resources.size(), .kind = Resource::Kind::list};
}

struct ConstantValue {
  std::uint64_t bits = 0;
  std::uint64_t is_set = 0;  // wide, so that the struct has no padding to compare
};

// A specialisation constant. Left alone, it keeps the shader's default.
template <typename T>
struct Constant : ConstantValue {
  constexpr Constant() = default;
  constexpr Constant(T value) : ConstantValue{bits_of(value), 1} {}
  constexpr Constant(float value)
    requires std::is_class_v<T>
      : Constant(T(value)) {}

 private:
  static constexpr std::uint64_t bits_of(T value) {
    std::uint64_t result = 0;
    int shift = 0;
    for (const std::uint8_t byte : std::bit_cast<std::array<std::uint8_t, sizeof(T)>>(value)) {
      result |= std::uint64_t{byte} << shift;
      shift += 8;
    }
    return result;
  }
};

template <typename T>
std::span<const std::byte> bytes_of(const T& value) {
  return {reinterpret_cast<const std::byte*>(&value), sizeof(T)};
}

// The arguments of one dispatch with their types erased. The `slot` of a BindingInfo or a
// ConstantInfo says which of them it takes.
struct Call {
  std::span<const Resource> resources;
  std::span<const std::byte> push;
  std::span<const std::byte> constants;  // a ConstantValue for each slot; may stop short
};

// A kernel that knows the struct of its arguments.
template <typename A>
class TypedKernel : public Kernel {
 public:
  using Arguments = A;
  explicit TypedKernel(const KernelInfo& kernel) : Kernel(kernel) {}
};

// The arguments of any other stage have a kStage.
template <typename A>
concept ComputeArguments = !requires {
  { A::kStage } -> std::same_as<const Stage&>;
};

// A generated table of attributes as VkVertexInputAttributeDescriptions.
template <typename Description, std::size_t N>
constexpr std::array<Description, N> describe_attributes(
    const std::array<VertexAttribute, N>& attributes, std::uint32_t binding = 0) {
  std::array<Description, N> described{};
  for (std::size_t i = 0; i != N; ++i)
    described[i] = attributes[i].template as<Description>(binding);
  return described;
}

// A row of an op's table of variants.
template <typename Choice>
struct Listed {
  std::string_view name;
  Choice choice;
  std::size_t arguments = 0;  // the kIndex of the struct that it takes
};

namespace detail {

template <std::size_t I, typename First, typename... Rest>
struct Nth : Nth<I - 1, Rest...> {};
template <typename First, typename... Rest>
struct Nth<0, First, Rest...> {
  using Type = First;
};

template <typename Choice, std::size_t N>
constexpr std::size_t index_of(const Listed<Choice> (&variants)[N], const Choice& choice) {
  std::size_t index = 0;
  while (index < N && !(variants[index].choice == choice)) ++index;
  return index;
}

template <const auto& variants, auto choice, typename... Arguments>
auto get(const OpInfo& op) {
  constexpr std::size_t index = index_of(variants, choice);
  constexpr bool generated = index < std::size(variants);
  static_assert(generated, "this variant was not generated: kVariants lists those that were");
  using Type = typename Nth<variants[generated ? index : 0].arguments, Arguments...>::Type;
  return TypedKernel<Type>(op.kernels[index]);
}

template <typename Arguments, typename Choice, std::size_t N>
TypedKernel<Arguments> typed(const OpInfo& op, const Listed<Choice> (&variants)[N],
                             std::size_t index) {
  if (variants[index].arguments != Arguments::kIndex) {
    const std::size_t wanted = variants[index].arguments;
    throw_error(std::string(variants[index].name) + " takes Arguments" +
                (wanted == 0 ? "" : std::to_string(wanted + 1)));
  }
  return TypedKernel<Arguments>(op.kernels[index]);
}

template <typename Arguments, typename Choice, std::size_t N>
TypedKernel<Arguments> find(const OpInfo& op, const Listed<Choice> (&variants)[N],
                            const Choice& choice) {
  const std::size_t index = index_of(variants, choice);
  if (index == N) {
    throw_miss(op.name.str() + " has no such variant", variants,
               [](const Listed<Choice>& variant) { return variant.name; });
  }
  return typed<Arguments>(op, variants, index);
}

template <typename Arguments, typename Choice, std::size_t N>
TypedKernel<Arguments> named(const OpInfo& op, const Listed<Choice> (&variants)[N],
                             std::string_view name) {
  return typed<Arguments>(op, variants,
                          static_cast<std::size_t>(&op.kernel(name) - op.kernels.data()));
}

}  // namespace detail
}  // namespace shadergen

#endif

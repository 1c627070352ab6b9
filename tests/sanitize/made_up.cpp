#include "sanitize/made_up.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <deque>
#include <random>
#include <set>

#include "base/text.hpp"
#include "emit/cpp/tables.hpp"
#include "reflect/reflect.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool::sanitize {
namespace {

using Bytes = std::vector<std::byte>;

constexpr uint32_t kUnsizedBytes = 1 << 16;
constexpr uint32_t kImageSide = 16;

template <typename F>
void for_each_scalar(const Field& field, size_t at, size_t end, const std::string& name, F& use) {
  if (field.shape == Shape::scalar) {
    if (at + field.size <= end) use(field.scalar, at, name);
  } else if (field.shape == Shape::structure) {
    for (const Field& member : field.parts)
      for_each_scalar(member, at + member.offset, end, member.name, use);
  } else {
    for (size_t i = 0; at < end && (field.count == 0 || i < field.count); ++i, at += field.stride) {
      for_each_scalar(field.parts[0], at, end, name, use);
    }
  }
}

double number_at(const Bytes& bytes, size_t at, Scalar scalar) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[at], facts(scalar).bytes);
  return scalar == Scalar::f16    ? float{std::bit_cast<Half>(static_cast<uint16_t>(bits))}
         : scalar == Scalar::bf16 ? float{std::bit_cast<BFloat16>(static_cast<uint16_t>(bits))}
         : scalar == Scalar::f32  ? std::bit_cast<float>(static_cast<uint32_t>(bits))
         : scalar == Scalar::f64  ? std::bit_cast<double>(bits)
                                  : static_cast<double>(bits ^ bits >> 32);
}

// One way to choose the numbers.
class Guess {
 public:
  Guess(uint32_t number, bool any_integers)
      : number_(number), any_integers_(any_integers), random_(number) {}

  Bytes fill(const Field& block, size_t size, bool is_parameters) {
    Bytes bytes(size);
    auto put = [&](Scalar scalar, size_t at, const std::string& name) {
      const uint64_t bits = facts(scalar).kind == 'f' ? real(scalar, is_parameters ? 0.5 : -1)
                            : any_integers_           ? random_()
                            : is_parameters           ? parameter(name)
                                                      : datum();
      std::memcpy(&bytes[at], &bits, facts(scalar).bytes);
    };
    for_each_scalar(block, 0, size, block.name, put);
    return bytes;
  }

 private:
  uint64_t real(Scalar scalar, double low) {
    const double value = std::uniform_real_distribution<double>(low, 1)(random_);
    const auto single = static_cast<float>(value);
    return scalar == Scalar::f16    ? Half(single).bits
           : scalar == Scalar::bf16 ? BFloat16(single).bits
           : scalar == Scalar::f32  ? std::bit_cast<uint32_t>(single)
                                    : std::bit_cast<uint64_t>(value);
  }

  // Mostly sizes and strides.
  uint64_t parameter(const std::string& name) {
    constexpr uint32_t kSizes[] = {4, 8, 2, 32, 1, 256, 16, 64};
    if (to_lower(name).find("offset") != std::string::npos) return 0;
    if (number_ < std::size(kSizes)) return kSizes[number_];
    return number_ % 2 == 0 ? 1 + random_() % 4 : kSizes[random_() % std::size(kSizes)];
  }

  // Packed data or indices, by turns.
  uint64_t datum() {
    if (number_ % 2 != 0) return random_() % 4;
    const uint64_t low = real(Scalar::f16, -1);
    return low | real(Scalar::f16, -1) << 16;
  }

  uint32_t number_;
  bool any_integers_;
  std::mt19937_64 random_;
};

struct Bound {
  const Binding* binding = nullptr;
  Field layout;
  std::optional<Image> image;
  Bytes before;
  Bytes after;
  Memory memory;
};

Image made_up_image(const Binding& binding) {
  const char kind = facts(binding.scalar).kind;
  const ImageShape shape = binding.image_shape;
  const bool is_line = shape == ImageShape::d1 || shape == ImageShape::d1_array;
  return {
      .format = binding.format != Format::unknown ? binding.format
                : kind == 'f'                     ? Format::rgba32f
                : kind == 'i'                     ? Format::rgba32i
                                                  : Format::rgba32ui,
      .shape = shape,
      .extent = {kImageSide, is_line ? 1 : kImageSide, shape == ImageShape::d3 ? kImageSide : 1},
      .layers = shape >= ImageShape::cube ? 6U : 1U};
}

class Launch {
 public:
  Launch(const Interface& interface, Guess guess, uint32_t groups)
      : interface_(interface), groups_(groups) {
    if (interface.push)
      push_ = guess.fill(*interface.push, (interface.push->size + 3) / 4 * 4, true);
    for (const Binding& binding : interface.bindings) {
      Bound& one = bound_.emplace_back(Bound{.binding = &binding});
      size_t size = 0;
      if (binding.block) {
        one.layout = *binding.block;
        size = (interface.min_bytes(binding) + 15) / 16 * 16 +
               (binding.unsized_array() ? kUnsizedBytes : 0);
      } else if (is_image(binding.kind)) {
        const Image& image = one.image.emplace(made_up_image(binding));
        const Scalar stored = facts(image.format).stored;
        const uint32_t bytes = facts(stored).bytes;
        one.layout = {
            .shape = Shape::array, .stride = bytes, .parts = {{.scalar = stored, .size = bytes}}};
        size = size_t{facts(image.format).texel_bytes()} * image.extent[0] * image.extent[1] *
               image.extent[2] * image.layers;
      }
      one.after = one.before =
          guess.fill(one.layout, size, binding.kind == BindingKind::uniform_buffer);
      one.memory.bytes = one.after;
    }
  }

  Result interpret(const Program& program) {
    Dispatch dispatch{.groups = {groups_, 1, 1}, .push = push_};
    for (Bound& one : bound_) {
      dispatch.descriptors.push_back(
          {.set = one.binding->set,
           .binding = one.binding->binding,
           .memory = &one.memory,
           .image = one.image,
           .sampler = Sampler{.address = {AddressMode::clamp_to_edge, AddressMode::clamp_to_edge,
                                          AddressMode::clamp_to_edge}}});
    }
    // Lavapipe ends a kernel's loops after 65,535 iterations.
    return run(program, dispatch, {.max_steps = 20'000, .threads = 1});
  }

  size_t distinct_values_written() const {
    std::set<double> values;
    for (const Bound& one : bound_) {
      auto collect = [&](Scalar scalar, size_t at, const std::string&) {
        const double value = number_at(one.after, at, scalar);
        if (std::isfinite(value) && value != number_at(one.before, at, scalar))
          values.insert(value);
      };
      if (one.after != one.before) for_each_scalar(one.layout, 0, one.after.size(), "", collect);
    }
    return values.size();
  }

  // The first difference, or nothing.
  std::string compare(Device& device, NamedArguments& arguments) const {
    std::deque<Buffer<>> buffers(bound_.size());
    std::deque<shadergen::Image> images(bound_.size());
    for (size_t i = 0; i < bound_.size(); ++i) {
      const Bound& one = bound_[i];
      const std::string name = fmt::format("{}.{}", one.binding->set, one.binding->binding);
      if (const std::optional<Image>& image = one.image) {
        images[i] =
            device.image({image->format,
                          image->shape,
                          {image->extent[0], image->extent[1], image->extent[2] * image->layers}});
        device.write(one.before, images[i]);
        arguments.bind(name, images[i]);
      } else if (one.binding->kind == BindingKind::sampler) {
        arguments.bind(name, device.sampler());
      } else {
        buffers[i] = device.upload(one.before);
        arguments.bind(name, buffers[i]);
      }
    }
    if (!push_.empty()) arguments.push(std::span(push_).first(interface_.push->size));
    device.record().dispatch(arguments, Groups{groups_}).submit();
    for (size_t i = 0; i < bound_.size(); ++i) {
      if (!writes(bound_[i].binding->access)) continue;
      Bytes theirs(bound_[i].after.size());
      images[i] ? device.read(images[i], theirs) : device.read(buffers[i], theirs);
      if (std::string found = difference(bound_[i], theirs); !found.empty()) return found;
    }
    return {};
  }

 private:
  // Integers must be equal, and floats within a share of the largest that is written. A device
  // may flush what is subnormal.
  std::string difference(const Bound& one, const Bytes& theirs) const {
    double largest = 0;
    auto measure = [&](Scalar scalar, size_t at, const std::string&) {
      const double value = number_at(one.after, at, scalar);
      if (facts(scalar).kind == 'f' && std::isfinite(value) &&
          value != number_at(one.before, at, scalar)) {
        largest = std::max(largest, std::abs(value));
      }
    };
    for_each_scalar(one.layout, 0, theirs.size(), "", measure);
    const bool has_halves = std::ranges::count(interface_.features, "shaderFloat16") != 0;
    std::string found;
    auto check = [&](Scalar scalar, size_t at, const std::string&) {
      const double a = number_at(one.after, at, scalar);
      const double b = number_at(theirs, at, scalar);
      const double share = facts(scalar).kind != 'f'                ? 0
                           : has_halves || facts(scalar).bytes == 2 ? 1e-2
                                                                    : 1e-4;
      if (found.empty() && a != b &&
          !(std::abs(a - b) <= std::max(share * largest, double{FLT_MIN})) &&
          !(std::isnan(a) && std::isnan(b))) {
        found = fmt::format("{} {} of '{}' is {} here and {} on the device", facts(scalar).name,
                            at / facts(scalar).bytes, one.binding->name, a, b);
      }
    };
    for_each_scalar(one.layout, 0, theirs.size(), "", check);
    return found;
  }

  const Interface& interface_;
  uint32_t groups_;
  Bytes push_;
  std::deque<Bound> bound_;
};

}  // namespace

Comparison compare_with_device(Device& device, const Words& module, const SourceFacts& source,
                               bool any_integers) {
  const auto compiled =
      std::make_shared<CompiledModule>(CompiledModule{module, reflect(module, module, source)});
  const Interface& interface = compiled->interface;
  const std::string tables =
      kernel_tables({"k", "k", {{"k", {}, {{.name = "k", .module = compiled}}}}});
  NamedArguments arguments(library_in(tables).kernels[0]);
  Specialization specialization{.subgroup_size = device.info().subgroup_size};
  const auto set = [&](const SpecConstant& constant, uint32_t value) {
    specialization.constants[constant.id] =
        constant.scalar == Scalar::f32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : value;
    arguments.set("spec." + constant.name, value);
  };
  for (const SpecConstant& constant : interface.constants) {
    if (constant.required) set(constant, constant.scalar == Scalar::boolean ? 1 : 4);
  }
  for (const uint32_t i : interface.constants_behind(interface.workgroup_size[0])) {
    if (interface.by_default(interface.workgroup_size[0]) <= 1) set(interface.constants[i], 32);
  }
  std::optional<Program> program;
  try {
    program.emplace(module, specialization);
  } catch (const Error& error) {
    return {Verdict::refused, error.diagnostics().front().text};
  }
  std::string last_fault = "it writes fewer than four distinct values";
  for (uint32_t number = 0; number < (any_integers ? 1 : 16); ++number) {
    Launch launch(interface, Guess(number, any_integers), any_integers || number % 4 == 3 ? 1 : 2);
    const Result result = launch.interpret(*program);
    if (!result.findings.empty()) {
      const Diagnostic first = to_diagnostic(result.findings.front(), "");
      last_fault = fmt::format("{}:{}: {}", first.where.file, first.where.line, first.text);
      continue;
    }
    if (launch.distinct_values_written() < 4) continue;
    try {
      const std::string difference = launch.compare(device, arguments);
      return {difference.empty() ? Verdict::equal : Verdict::different, difference};
    } catch (const shadergen::Error& error) {
      return {Verdict::not_on_this_device, error.what()};
    }
  }
  return {Verdict::no_clean_launch, last_fault};
}

}  // namespace shadergen::tool::sanitize

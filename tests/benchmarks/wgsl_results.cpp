// wgsl_results FILE FOLDER SEED runs each entry point of a WGSL file on made-up buffers. It saves
// their bytes before and after in FOLDER, and describes each run in a line of JSON, from which
// wgsl_dawn_results.mjs repeats it on Dawn.

#include <fmt/ranges.h>

#include <cstring>
#include <random>

#include "frontend/wgsl/ast/number.hpp"
#include "frontend/wgsl/loaded.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {
namespace {

constexpr uint32_t kUnsizedBytes = 1 << 18;
constexpr uint32_t kRequiredOverride = 4;

class Inputs {
 public:
  explicit Inputs(uint32_t seed) : seed_(seed), random_(seed) {}

  std::string buffer(const Binding& binding) {
    uniform_ = binding.kind == BindingKind::uniform_buffer;
    const uint32_t fixed = (binding.block->size + 15) / 16 * 16;
    bytes_.assign(fixed + (binding.unsized_array() != nullptr ? kUnsizedBytes : 0), '\0');
    fill(*binding.block, 0);
    return bytes_;
  }

 private:
  uint32_t real(wgsl::Scalar type) {
    const double value = std::uniform_real_distribution<double>(uniform_ ? 0.5 : -1, 1)(random_);
    return wgsl::to_bits(type, wgsl::Number::of(wgsl::round_to(type, value)));
  }

  // A uniform's integers are mostly sizes. A buffer's are indices or packed data, by turns.
  uint32_t number(Scalar scalar) {
    if (scalar == Scalar::f32) return real(wgsl::Scalar::f32);
    if (scalar == Scalar::f16) return real(wgsl::Scalar::f16);
    if (uniform_) return seed_ % 3 == 0 ? 8 : seed_ % 3 == 1 ? 32 : random_() % 9;
    if (seed_ % 3 != 1) return random_() % 8;
    const uint32_t low = real(wgsl::Scalar::f16);
    return low | real(wgsl::Scalar::f16) << 16;
  }

  void fill(const Field& field, size_t at) {
    if (field.shape == Shape::scalar) {
      const uint32_t bits = number(field.scalar);
      std::memcpy(&bytes_[at], &bits, field.size);
    } else if (field.shape == Shape::structure) {
      for (const Field& member : field.parts) fill(member, at + member.offset);
    } else {
      const size_t count = field.count != 0 ? field.count : (bytes_.size() - at) / field.stride;
      for (size_t i = 0; i < count; ++i) fill(field.parts[0], at + i * field.stride);
    }
  }

  uint32_t seed_;
  std::mt19937 random_;
  bool uniform_ = false;
  std::string bytes_;
};

void run_entry(Device& device, const wgsl::EntryPoint& entry, const fs::path& folder,
               uint32_t seed) {
  const wgsl::Loaded loaded(entry, Optimization::tuned);
  NamedArguments arguments(loaded.kernel());
  std::vector<std::string> constants;
  for (const SpecConstant& constant : loaded.interface().constants) {
    if (!constant.required) continue;
    const uint32_t value = constant.scalar == Scalar::boolean ? 1 : kRequiredOverride;
    arguments.set("spec." + constant.name, value);
    constants.push_back(fmt::format(R"("{}": {})", constant.name, value));
  }
  Inputs inputs(seed);
  std::vector<std::pair<fs::path, Buffer<std::byte>>> buffers;
  std::vector<std::string> bindings;
  for (const Binding& binding : loaded.interface().bindings) {
    if (!binding.block) fail(Location{}, "'{}' is not a buffer", binding.name);
    const std::string name = fmt::format("{}.{}.{}", entry.name, binding.set, binding.binding);
    const std::string bytes = inputs.buffer(binding);
    write_file(folder / (name + ".before"), bytes);
    buffers.emplace_back(folder / (name + ".after"),
                         device.upload(std::as_bytes(std::span(bytes))));
    arguments.bind(binding.name, buffers.back().second);
    bindings.push_back(
        fmt::format(R"({{"file": "{}", "group": {}, "binding": {}, "scalar": "{}"}})", name,
                    binding.set, binding.binding, facts(binding.scalar).name));
  }
  device.record().dispatch(arguments, Groups{2}).submit();
  for (const auto& [path, buffer] : buffers) {
    std::string bytes(buffer.size(), '\0');
    device.read(buffer, std::as_writable_bytes(std::span(bytes)));
    write_file(path, bytes);
  }
  fmt::print(
      "{{\"entryPoint\": \"{}\", \"groups\": 2, \"constants\": {{{}}}, \"bindings\": [{}]}}\n",
      entry.name, fmt::join(constants, ", "), fmt::join(bindings, ", "));
}

}  // namespace
}  // namespace shadergen::tool

int main(int argc, char** argv) try {
  using namespace shadergen::tool;
  if (argc != 4) fail(Location{}, "usage: wgsl_results FILE FOLDER SEED");
  shadergen::Device device;
  for (const wgsl::EntryPoint& entry : wgsl::compile(read_source(argv[1]), {}).entry_points) {
    run_entry(device, entry, argv[2], std::stoul(argv[3]));
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

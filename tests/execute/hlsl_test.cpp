// The bundled kernels' HLSL goes through glslang's HLSL front end and back onto a device.
#include <cstring>
#include <nlohmann/json.hpp>
#include <shadergen/ops.hpp>

#include "execute/dispatch/loaded_kernel.hpp"
#include "execute/program.hpp"
#include "reflect/reflect.hpp"
#include "support/device.hpp"

namespace shadergen::tool {
namespace {

constexpr size_t kFloats = 4096;  // in each buffer and image
constexpr float kUnwritten = 1e9F;
constexpr std::array kPush{0.25F};

// Those that a kernel has make one small problem, and the rest keep their defaults.
const std::map<std::string_view, uint32_t> kConstants{
    {"IN_H", 6},      {"IN_W", 8},  {"IN_C", 3},  {"OUT_C", 2}, {"KERNEL_H", 3}, {"KERNEL_W", 3},
    {"PAD_H", 1},     {"PAD_W", 1}, {"LEFT", 1},  {"FRONT", 1}, {"THREADS", 4},  {"THREADS_X", 4},
    {"THREADS_N", 4}, {"LANES", 2}, {"PLANE", 5}, {"BATCH", 2}, {"ITEMS", 2},    {"RESIDUAL", 1}};

class Hlsl : public Program {
 protected:
  SharedKernel compiled(const KernelInfo& original) const {
    std::string command = fmt::format(
        "cd '{}' && glslangValidator -D -V -S comp -e main -o k.spv "
        "out/hlsl/{}.hlsl >log",
        scratch.root().string(), original.name.view());
    for (const ConstantInfo& constant : original.constants) {
      if (const auto found = kConstants.find(constant.name.view()); found != kConstants.end())
        command += fmt::format(" -DSPIRV_CROSS_CONSTANT_ID_{}={}u", constant.id, found->second);
    }
    if (std::system(command.c_str()) != 0) throw std::runtime_error(scratch.read("log"));
    const std::string bytes = scratch.read("k.spv");
    std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
    std::memcpy(words.data(), bytes.data(), bytes.size());
    return load_kernel({.name = "from_hlsl",
                        .module = std::make_shared<CompiledModule>(
                            CompiledModule{words, reflect(words, words, {})})});
  }

  // Gives all that the kernel wrote. `slot_of` says where each of the original's bindings is.
  std::vector<float> results(const KernelInfo& original, NamedArguments arguments,
                             const std::function<std::string(std::string_view)>& slot_of) {
    Commands commands = device.record();
    std::vector<Buffer<float>> outputs;
    std::vector<Image> images;
    for (const BindingInfo& binding : original.bindings) {
      if (binding.access == Access::unused) continue;
      auto buffer = device.upload(writes(binding.access) ? std::vector(kFloats, kUnwritten)
                                                         : random_floats(kFloats, binding.binding));
      if (is_image(binding.kind)) {
        const bool solid = binding.image_shape == ImageShape::d3;
        Image image = device.image(
            {Format::rgba32f, binding.image_shape, solid ? Extent{16, 8, 8} : Extent{64, 16}});
        commands.copy(buffer, image);
        arguments.bind(slot_of(binding.name.view()), image);
        if (writes(binding.access)) images.push_back(std::move(image));
      } else {
        arguments.bind(slot_of(binding.name.view()), buffer.as<std::byte>());
        if (writes(binding.access)) outputs.push_back(std::move(buffer));
      }
    }
    commands.dispatch(arguments, Groups{3, 2}).submit();
    return images.empty() ? device.download(outputs.at(0)) : device.download<float>(images[0]);
  }

  Device& device = checked_device();
};

TEST_F(Hlsl, GivesWhatTheOriginalGives) {
  ASSERT_EQ(
      shadergen("build '" SHADERGEN_SPECS
                "' --only 'conv2d_direct_float' --only 'conv2d_tiled*float' --only 'pa*float*' "
                "--only 'pool2d*float' --only 'pool2d*float_x?' "
                "--trusted --emit hlsl,json -o out"),
      "exit 0\n");
  const auto manifest = nlohmann::json::parse(scratch.read("out/kernels.json"));
  int compared = 0;
  for (const auto& op : manifest["ops"]) {
    for (const auto& kernel : op["kernels"]) {
      const KernelInfo& original = *ops::find_kernel(kernel["name"].get<std::string>());
      SCOPED_TRACE(original.name.view());
      NamedArguments own(original);
      for (const auto& [name, value] : kConstants) {
        if (detail::find_named(original.constants, name) != nullptr) own.set(name, value);
      }
      if (!original.push.empty()) own.push(shadergen::bytes_of(kPush));
      const std::vector<float> expected = results(
          original, std::move(own), [](std::string_view name) { return std::string(name); });
      EXPECT_THAT(expected, testing::Contains(testing::Ne(kUnwritten)));

      // glslang makes a register's space the set, and its number the binding.
      std::map<std::string, std::string, std::less<>> slots;
      for (const auto& slot : kernel["hlsl"]["slots"])
        slots[slot["name"]] = slot["space"].dump() + "." + slot["index"].dump();
      const SharedKernel translated = compiled(original);
      NamedArguments arguments(translated->info());
      if (slots.contains("push"))
        arguments.bind(slots["push"], device.upload(kPush).as<std::byte>());
      if (slots.contains("workgroup count"))
        arguments.bind(slots["workgroup count"], device.upload(std::array{3U, 2U, 1U}));
      EXPECT_THAT(results(original, std::move(arguments),
                          [&](std::string_view name) { return slots.find(name)->second; }),
                  testing::Pointwise(testing::FloatNear(1e-5F), expected));
      ++compared;
    }
  }
  EXPECT_GE(compared, 10);
}

}  // namespace
}  // namespace shadergen::tool

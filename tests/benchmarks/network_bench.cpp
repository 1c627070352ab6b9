// Times a whole network in f16, in one recording, both chained and with barriers. It saves the
// layers, their values and the results in a folder, for network_report.py to do the same in
// PyTorch.
#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <shadergen/timing.hpp>

#include "networks.hpp"

namespace shadergen::reference {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRuns = 11;

// The image, then each convolution's weights and bias. Their scale keeps that of the tensors.
std::vector<std::vector<Half>> values_for(const Network& net) {
  std::vector<std::vector<Half>> all;
  const auto add = [&](std::uint64_t count, double scale) {
    std::vector<float> values = random_values(count, static_cast<unsigned>(all.size()));
    for (float& value : values) value *= static_cast<float>(scale);
    all.emplace_back(values.begin(), values.end());
  };
  add(net.tensors[0].elements(), 1);
  for (const ops::Layer& layer : net.layers) {
    const auto* conv = std::get_if<ops::Conv2dShape>(&layer);
    if (conv == nullptr) continue;
    const ops::Nchw filter = conv->weights();
    const bool is_linear = conv->activation.kind == ops::Activation::Kind::none;
    const double gain = conv->residual ? 0.5 : is_linear ? 3 : 6;
    add(filter.elements(), std::sqrt(gain / (filter.c * filter.h * filter.w)));
    add(filter.n, 0.1);
  }
  return all;
}

// A network on a device.
class Runner {
 public:
  Runner(Device& device, const Network& net, const std::vector<std::vector<Half>>& values,
         bool chained)
      : device_(device),
        net_(net),
        tuning_(ops::prepare(device, net.layers, Scalar::f16, {.chained = chained})) {
    auto next = values.begin();
    buffers_.push_back(device.upload(*next++));
    tensors_.push_back(buffers_[0]);
    Commands commands = device.record();
    for (const ops::Layer& layer : net.layers) {
      std::optional<ops::Conv2d>& conv = convs_.emplace_back();
      if (const auto* shape = std::get_if<ops::Conv2dShape>(&layer)) {
        const Buffer<Half> weights = device.upload(*next++);
        conv.emplace(device, commands, *shape, weights, device.upload(*next++),
                     ops::Options{.tuning = &tuning_});
      }
      add_output();
    }
    commands.submit();
  }

  void record(Commands& commands, std::size_t layer) const {
    const auto& [input, residual] = net_.wiring[layer];
    const BufferRange& y = tensors_[layer + 1];
    if (const std::optional<ops::Conv2d>& conv = convs_[layer]) {
      (*conv)(commands, tensors_[input], residual ? tensors_[*residual] : BufferRange(), y);
    } else {
      ops::pool2d(device_, commands, std::get<ops::Pool2dShape>(net_.layers[layer]),
                  tensors_[input], y, {.tuning = &tuning_});
    }
  }
  void operator()(Commands& commands) const {
    // When it is timed, one image must not overlap the next.
    commands.barrier();
    for (std::size_t layer = 0; layer < net_.layers.size(); ++layer) record(commands, layer);
  }

  std::vector<Half> result() const { return device_.download(tensors_.back().as<Half>()); }
  std::string choice(std::size_t layer) const {
    return convs_[layer] ? to_string(convs_[layer]->choice()) : "";
  }

 private:
  // A buffer is used again once its tensor is dead, as it is then likelier to be in the cache.
  void add_output() {
    const std::size_t layer = tensors_.size() - 1;
    const auto is_read_later = [&](const Buffer<Half>& buffer) {
      const auto holds = [&](std::size_t tensor) {
        return tensor <= layer && tensors_[tensor].handle() == buffer.handle();
      };
      return std::any_of(net_.wiring.begin() + static_cast<std::ptrdiff_t>(layer),
                         net_.wiring.end(), [&](const Network::Wiring& wires) {
                           return holds(wires.input) || holds(wires.residual.value_or(0));
                         });
    };
    const std::uint64_t count = net_.tensors[layer + 1].elements();
    auto free = std::find_if(buffers_.begin() + 1, buffers_.end(), [&](const Buffer<Half>& buffer) {
      return buffer.size() >= count && !is_read_later(buffer);
    });
    if (free == buffers_.end()) free = buffers_.insert(free, device_.buffer<Half>(count));
    tensors_.push_back(free->slice(0, count));
  }

  Device& device_;
  const Network& net_;
  Tuning tuning_;
  std::vector<Buffer<Half>> buffers_;
  std::vector<BufferRange> tensors_;
  std::vector<std::optional<ops::Conv2d>> convs_;
};

Json json_of(const ops::Layer& layer, const Network::Wiring& wires) {
  Json json{{"input", wires.input}};
  if (wires.residual) json["residual"] = *wires.residual;
  std::visit(
      [&](const auto& shape) {
        json["name"] = describe(shape);
        json["window"] = sizes_of(shape.window);
      },
      layer);
  if (const auto* conv = std::get_if<ops::Conv2dShape>(&layer)) {
    constexpr const char* kActivations[] = {"none", "relu", "relu6"};
    json.update({{"op", "conv"},
                 {"weights", sizes_of(conv->weights())},
                 {"groups", conv->groups},
                 {"activation", kActivations[static_cast<int>(conv->activation.kind)]}});
  } else {
    json["op"] = std::get<ops::Pool2dShape>(layer).pooling == ops::Pooling::max ? "max" : "average";
  }
  return json;
}

void save(const std::filesystem::path& path, const std::vector<std::vector<Half>>& parts) {
  std::ofstream file(path, std::ios::binary);
  for (const std::vector<Half>& part : parts) {
    file.write(reinterpret_cast<const char*>(part.data()),
               static_cast<std::streamsize>(part.size() * sizeof(Half)));
  }
  if (!file.flush()) throw Error("cannot write " + path.string());
}

// PyTorch is given the image in NCHW.
std::vector<Half> planar(const std::vector<Half>& pixels, const ops::Nchw& shape) {
  const std::size_t plane = std::size_t{shape.h} * shape.w;
  std::vector<Half> planes(pixels.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    planes[(i / (plane * shape.c) * shape.c + i % shape.c) * plane + i / shape.c % plane] =
        pixels[i];
  }
  return planes;
}

// What as many dependent dispatches take when each only moves one number.
double least_microseconds(Device& device, std::size_t layers, bool chained) {
  const Buffer<Half> numbers[] = {device.buffer<Half>(1), device.buffer<Half>(1)};
  return measure(device, [&](Commands& commands) {
    for (std::size_t layer = 0; layer < layers; ++layer) {
      ops::pool2d(device, commands, {}, numbers[layer % 2], numbers[1 - layer % 2],
                  {.chained = chained});
    }
  });
}

void run_network(const std::string& name, const Network& net, const std::filesystem::path& folder) {
  std::vector<std::vector<Half>> values = values_for(net);

  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Device device;
  const double opened = seconds();
  const Runner runner(device, net, values, true);
  Commands commands = device.record();
  runner(commands);
  commands.submit().wait();
  const std::vector<Half> result = runner.result();
  const double first = seconds();

  warm_up(device, std::cref(runner));
  const double microseconds = measure(device, std::cref(runner), kRuns);
  fmt::print(
      "{} at batch {}: {:.1f} µs for {} layers. The first result took {:.2f} s, of which "
      "{:.2f} s opened the device; {} pipelines.\n",
      name, net.tensors[0].n, microseconds, net.layers.size(), first, opened,
      device.statistics().pipelines);
  fmt::print("As many layers of one element take {:.1f} µs, or {:.1f} µs with barriers.\n",
             least_microseconds(device, net.layers.size(), true),
             least_microseconds(device, net.layers.size(), false));

  const Runner unchained(device, net, values, false);
  warm_up(device, std::cref(unchained));
  const double with_barriers = measure(device, std::cref(unchained), kRuns);
  fmt::print("With a barrier between layers it takes {:.1f} µs.\n", with_barriers);

  Json saved{{"name", name},
             {"device", device.info().name},
             {"input", sizes_of(net.tensors[0])},
             {"microseconds", microseconds},
             {"with_barriers", with_barriers}};
  for (std::size_t layer = 0; layer < net.layers.size(); ++layer) {
    Json& json = saved["layers"].emplace_back(json_of(net.layers[layer], net.wiring[layer]));
    json["choice"] = runner.choice(layer);
    json["alone"] = measure(device, [&](Commands& own) { runner.record(own, layer); }, 3);
  }
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "network.json") << saved.dump(1) << '\n';
  values[0] = planar(values[0], net.tensors[0]);
  save(folder / "values.bin", values);
  save(folder / "output.bin", {result});
  save(folder / "output_with_barriers.bin", {unchained.result()});
}

}  // namespace
}  // namespace shadergen::reference

int main(int argc, char** argv) {
  using namespace shadergen::reference;
  try {
    const std::string name = argc == 4 ? argv[1] : "";
    if (name != "resnet50" && name != "mobilenet_v2") {
      throw shadergen::Error("usage: network_bench resnet50|mobilenet_v2 BATCH FOLDER");
    }
    const auto batch = static_cast<std::uint32_t>(std::stoul(argv[2]));
    run_network(name, name == "resnet50" ? resnet50(batch) : mobilenet_v2(batch), argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

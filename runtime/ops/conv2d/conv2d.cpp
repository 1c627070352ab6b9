#include <algorithm>

#include "common/checks.hpp"
#include "conv2d/tensor.hpp"
#include "conv2d/tiled.hpp"

namespace shadergen::ops {
namespace {

// The output rows of one thread of the direct kernel: ROWS in its spec.
constexpr std::uint64_t kDirectRows = 4;

bool is_tensor(const KernelChoice& choice) { return choice.kernel.starts_with("conv2d_tensor"); }

Constants conv_constants(const Conv2dShape& shape) {
  return window_constants(shape.input, shape.window,
                          {{"BATCH", shape.input.n},
                           {"GROUPS", shape.groups},
                           {"IN_C", shape.weights().c},
                           {"OUT_C", shape.out_channels / shape.groups},
                           {"CIRCULAR", shape.padding == Padding::circular}});
}

class ConvPlanner : public Planner {
 public:
  ConvPlanner(const Device& device, const Conv2dShape& shape, Scalar type)
      : Planner(device, "conv2d", type, conv_constants(shape)),
        problem_(shape, type),
        traits_(DeviceTraits::of(device.info())) {}

  // The kernel that lays out the weights for `launch`, and the bytes that it writes. Nothing if
  // they stay as they are.
  std::optional<std::pair<Launch, std::uint64_t>> preparation(const Launch& launch) const {
    if (is_tensor(launch.choice)) {
      const auto [constants, fragments, elements] =
          tensor_weights(problem_, knobs_of(launch.choice, kTensorKnobs));
      return {{{{typed("conv2d_tensor_weights"), constants}, launch.shape, row_of(fragments)},
               checked_size(elements, "conv2d: the weights") * problem_.bytes}};
    }
    if (launch.choice.kernel != typed("conv2d_tiled")) return {};
    constexpr std::uint64_t kThreads = 128;
    const std::uint64_t floats = checked_size(tiled_weight_count(problem_), "conv2d: the weights");
    return {{{{typed("conv2d_tiled_weights"), {{"THREADS", kThreads}}},
              launch.shape,
              row_of(ceil_div(floats, kThreads))},
             floats * sizeof(float)}};
  }

 private:
  std::string tensor(bool patch) const {
    return typed("conv2d_tensor") + (patch ? "_patch" : "_gather");
  }

  bool has_tensor_cores() const {
    const KernelInfo* kernel = find_kernel(typed("conv2d_tensor_weights"));
    return kernel != nullptr && std::ranges::all_of(kernel->features, [&](const Text& feature) {
             return device().info().has(feature.view());
           });
  }

  // Offers the knobs that fit, those that the model expects to be fastest first.
  template <typename Knobs, typename Callback>
  bool offer_ranked(const std::vector<Knobs>& space, const CostRates& rates,
                    const Callback& offer) const {
    std::vector<std::pair<double, const Knobs*>> rated;
    for (const Knobs& knobs : space) {
      const std::optional<WorkEstimate> work = work_of(problem_, traits_, knobs);
      if (work && is_practical(*work, traits_)) {
        rated.emplace_back(nanoseconds(*work, rates, traits_), &knobs);
      }
    }
    std::ranges::sort(rated);
    return std::ranges::all_of(rated, [&](const auto& entry) { return offer(*entry.second); });
  }

  void propose(const Visit& visit, bool portable) const override {
    const auto direct = [&] {
      return std::ranges::all_of(std::array{128.0, 256.0, 64.0}, [&](double threads) {
        return visit({typed("conv2d_direct"), {{"THREADS", threads}}});
      });
    };
    const auto on_tensor_cores = [&] {
      return portable || !has_tensor_cores() ||
             offer_ranked(tensor_space(problem_, traits_), kTensorRates,
                          [&](const TensorKnobs& knobs) {
                            return visit(choice_of(tensor(knobs.patch()), knobs, kTensorKnobs));
                          });
    };
    const auto tiled = [&] {
      return offer_ranked(tiled_space(problem_, traits_), kTiledRates,
                          [&](const TiledKnobs& knobs) {
                            return visit(choice_of(typed("conv2d_tiled"), knobs, kTiledKnobs));
                          });
    };
    // The tiles of a matrix product would be mostly padding.
    const bool thin = problem_.in_c * problem_.out_c <= 4;
    if (thin && !direct()) return;
    // A CPU only emulates cooperative matrices.
    const bool more = traits_.is_cpu ? tiled() && on_tensor_cores() : on_tensor_cores() && tiled();
    if (more && !thin) direct();
  }

  std::optional<Groups> grid(const KernelChoice& choice) const override {
    std::optional<WorkEstimate> work;
    if (choice.kernel == typed("conv2d_direct")) {
      const std::uint64_t threads = knob(choice, "THREADS");
      const std::uint64_t planes = problem_.batch * problem_.groups * problem_.out_c;
      if (threads == 0) return {};
      return row_of(
          ceil_div(planes * ceil_div(problem_.h.out, kDirectRows) * problem_.w.out, threads));
    }
    if (choice.kernel == typed("conv2d_tiled")) {
      work = work_of(problem_, traits_, knobs_of(choice, kTiledKnobs));
    } else if (const auto knobs = knobs_of(choice, kTensorKnobs);
               choice.kernel == tensor(knobs.patch())) {
      work = work_of(problem_, traits_, knobs);
    }
    return work ? std::optional(row_of(work->workgroups)) : std::nullopt;
  }

  bool is_portable(const KernelChoice& choice) const override { return !is_tensor(choice); }

  ConvProblem problem_;
  DeviceTraits traits_;
};

// For the tensor kernel, which loads and stores up to 16 bytes at a time.
std::uint64_t aligned_address(const BufferRange& buffer) {
  const std::uint64_t address = buffer.address();
  if (address % kVectorBytes != 0)
    throw Error("conv2d: x and y must start at multiples of 16 bytes");
  return address;
}

}  // namespace

ConvProblem::ConvProblem(const Conv2dShape& shape, Scalar type)
    : batch(shape.input.n),
      groups(shape.groups),
      in_c(shape.weights().c),
      out_c(shape.out_channels / shape.groups),
      bytes(facts(type).bytes) {
  const Window& window = shape.window;
  const Nchw output = shape.output();
  h = {shape.input.h,   output.h,         window.size.h,
       window.stride.h, window.padding.h, window.dilation.h};
  w = {shape.input.w,   output.w,         window.size.w,
       window.stride.w, window.padding.w, window.dilation.w};
}

Nchw Conv2dShape::weights() const {
  if (groups == 0 || input.c == 0 || out_channels == 0 || input.c % groups != 0 ||
      out_channels % groups != 0) {
    throw Error("conv2d: " + std::to_string(input.c) + " input and " +
                std::to_string(out_channels) + " output channels do not make " +
                std::to_string(groups) + " equal groups");
  }
  return {out_channels, input.c / groups, window.size.h, window.size.w};
}

Nchw Conv2dShape::output() const {
  Nchw result = slide(input, window, "conv2d");
  if (padding == Padding::circular && (window.padding.h > input.h || window.padding.w > input.w)) {
    throw Error("conv2d: circular padding may wrap round only once");
  }
  result.c = out_channels;
  return result;
}

struct Conv2d::State {
  Scalar type;
  std::uint64_t inputs, outputs;
  Launch launch;
  Buffer<> weights, bias;
};

Conv2d::Conv2d(Device& device, Commands& commands, const Conv2dShape& shape,
               const BufferRange& weights, const BufferRange& bias, const Options& options) {
  const Scalar type = weights.scalar();
  check_buffer(weights, type, shape.weights().elements(), "conv2d: weights");
  if (bias) check_buffer(bias, type, shape.out_channels, "conv2d: bias");
  const ConvPlanner planner(device, shape, type);
  State state{type, shape.input.elements(), shape.output().elements(), planner.plan(options)};

  if (const auto preparation = planner.preparation(state.launch)) {
    const auto& [launch, bytes] = *preparation;
    state.weights = device.buffer(bytes);
    commands.dispatch(launch.arguments().bind("weights", weights).bind("prepared", state.weights),
                      launch.groups);
  } else {
    state.weights = device.buffer(weights.size_bytes());
    commands.copy(weights, state.weights);
  }
  state.bias = device.buffer(std::uint64_t{shape.out_channels} * facts(type).bytes);
  if (bias) {
    commands.copy(bias, state.bias);
  } else {
    commands.fill(state.bias);
  }
  state_ = std::make_shared<const State>(std::move(state));
}

void Conv2d::operator()(Commands& commands, const BufferRange& x, const BufferRange& y) const {
  const State& state = *state_;
  check_buffer(x, state.type, state.inputs, "conv2d: x");
  check_buffer(y, state.type, state.outputs, "conv2d: y");
  if (state.outputs == 0) return;
  check_apart(x, y, "conv2d");
  NamedArguments arguments = state.launch.arguments();
  arguments.bind("bias", state.bias);
  if (is_tensor(state.launch.choice)) {
    const std::array addresses{aligned_address(x), state.weights.address(), aligned_address(y)};
    arguments.push(bytes_of(addresses));
    commands.keep(x).keep(state.weights).keep(y);
  } else {
    // The weights' name tells whether they were prepared; their number is the same either way.
    arguments.bind("x", x).bind(1, state.weights).bind("y", y);
  }
  commands.dispatch(arguments, state.launch.groups);
}

const KernelChoice& Conv2d::choice() const { return state_->launch.choice; }

void conv2d(Device& device, Commands& commands, const Conv2dShape& shape, const BufferRange& x,
            const BufferRange& weights, const BufferRange& bias, const BufferRange& y,
            const Options& options) {
  Conv2d(device, commands, shape, weights, bias, options)(commands, x, y);
}

std::vector<KernelChoice> choices(const Device& device, const Conv2dShape& shape, Scalar type,
                                  std::size_t most) {
  return ConvPlanner(device, shape, type).choices(most);
}

}  // namespace shadergen::ops

#include <algorithm>

#include "bundled/conv2d_direct.hpp"
#include "common/planners.hpp"
#include "conv2d/problem.hpp"

namespace shadergen::ops {
namespace {

class ConvPlanner : public Planner {
 public:
  ConvPlanner(const Device& device, const Conv2dShape& shape, Scalar type)
      : Planner(device, "conv2d", type), problem_{shape, type, DeviceTraits::of(device.info())} {
    for (const Nchw& tensor : {shape.weights(), shape.output(), shape.input}) tensor.elements();
    const Activation& activation = shape.activation;
    if (activation.kind == Activation::Kind::clamp && !(activation.low <= activation.high)) {
      throw Error("conv2d: the clamp's low bound must be at most its high one");
    }
  }

  WeightLayout weights(const Specialization& knobs) const {
    return method_of(knobs)->weights(problem_, knobs);
  }

  std::vector<Specialization> pipelines(const Plan& plan) const override {
    std::vector<Specialization> all{plan.launch.pipeline};
    if (const auto kernel = weights(plan.knobs).kernel) all.push_back(*kernel);
    return all;
  }

  double nanoseconds(const Plan& plan, Slot slot) const override {
    const ConvMethod& method = *method_of(plan.knobs);
    const CostRates* rates = method.rates(problem_, plan.launch.chained);
    const std::optional<WorkEstimate> work = method.work(problem_, plan.knobs);
    if (rates == nullptr || !work) return 0;
    return nanoseconds_in_network(*work, *rates, problem_in(slot).traits);
  }

 private:
  bool has_tensor_cores() const {
    return device().info().has("cooperativeMatrix") && device().info().has("bufferDeviceAddress") &&
           (type() == Scalar::f16 || device().info().has("shaderBFloat16CooperativeMatrix"));
  }

  ConvProblem problem_in(Slot slot) const {
    ConvProblem problem = problem_;
    problem.traits.slot = slot;
    return problem;
  }

  // Offers the knobs that fit, those that the model expects to be fastest first.
  static bool offer(const ConvMethod& method, const ConvProblem& problem, const Visit& visit,
                    bool in_chain) {
    std::vector<Specialization> space = method.space(problem);
    if (method.rates(problem, false) == nullptr) return std::ranges::all_of(space, visit);
    if (in_chain) std::ranges::copy(method.chained_space(problem), std::back_inserter(space));
    const auto time_of = in_chain ? cold_nanoseconds : ops::nanoseconds;
    std::vector<std::pair<double, const Specialization*>> rated;
    for (const Specialization& knobs : space) {
      const std::optional<WorkEstimate> work = method.work(problem, knobs);
      if (!work || !is_practical(*work, problem.traits)) continue;
      const double own = time_of(*work, *method.rates(problem, work->chained), problem.traits);
      rated.emplace_back(own + (in_chain && !work->chained ? kChainBreakNanoseconds : 0), &knobs);
    }
    std::ranges::sort(rated);
    return std::ranges::all_of(rated, [&](const auto& entry) { return visit(*entry.second); });
  }

  void propose(const Visit& visit, const Options& options, Slot slot) const override {
    const ConvMethod* tensor = options.portable || !has_tensor_cores() ? nullptr : tensor_method();
    std::vector<const ConvMethod*> methods{tensor, &tiled_method(), &depthwise_method(),
                                           &direct_method()};
    // A CPU only emulates cooperative matrices.
    if (problem_.traits.is_cpu) std::swap(methods[0], methods[1]);
    // The tiles of a matrix product would be mostly padding.
    const Nchw filter = problem_.shape.weights();
    if (std::uint64_t{filter.c} * (filter.n / problem_.shape.groups) <= 4) {
      std::ranges::rotate(methods, methods.begin() + 2);
    } else if (filter.c == 4 && (tensor == nullptr || !problem_.may_bundle())) {
      // Of the kernels for narrow groups, only the depthwise one does better, where it fits.
      std::rotate(methods.begin(), methods.begin() + 2, methods.begin() + 3);
    }
    // The chained kernels' rates are those of channels-last tensors.
    const bool in_chain = may_chain(device(), options) && problem_.channels_last();
    for (const ConvMethod* method : methods) {
      if (method != nullptr && !offer(*method, problem_in(slot), visit, in_chain)) return;
    }
  }

  std::optional<Launch> fit(const Specialization& knobs) const override {
    const ConvMethod* method = method_of(knobs);
    const auto work = method != nullptr ? method->work(problem_, knobs) : std::nullopt;
    if (!work) return {};
    return launch_of(method->pipeline(problem_, knobs), work->workgroups, work->chained);
  }

  KernelChoice sizes() const override {
    namespace any = bundled::conv2d_direct;
    KernelChoice sizes =
        Specialization(any::get<any::Choice{.adds = true}>(), problem_.with_sizes(any::Spec{}))
            .choice();
    sizes.constants["FINITE_INPUT"] = problem_.shape.finite_input ? 1 : 0;
    return sizes;
  }

  std::string why_no_weights(const Specialization& knobs) const override {
    const WeightLayout layout = weights(knobs);
    const DeviceInfo& info = device().info();
    const std::uint64_t most =
        std::min({std::uint64_t{info.limits().maxStorageBufferRange}, info.max_allocation_bytes,
                  INT32_MAX * layout.element_bytes});
    if (layout.bytes() <= most) {
      return layout.kernel
                 ? device().why_unsupported(layout.kernel->kernel(), layout.kernel->constants())
                 : "";
    }
    return "its weights take " + std::to_string(layout.bytes()) + " bytes, and the limit is " +
           std::to_string(most);
  }

  bool is_portable(const Specialization& knobs) const override {
    return tensor_method() == nullptr || method_of(knobs) != tensor_method();
  }

  ConvProblem problem_;
};

}  // namespace

const ConvMethod* method_of(const Specialization& knobs) {
  for (const ConvMethod* method :
       {tensor_method(), &tiled_method(), &depthwise_method(), &direct_method()}) {
    if (method != nullptr && knobs.is_of(method->op())) return method;
  }
  return nullptr;
}

std::unique_ptr<Planner> planner_for(const Device& device, const Conv2dShape& shape, Scalar type) {
  return std::make_unique<ConvPlanner>(device, shape, type);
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
  bool has_residual;
  Launch launch;
  KernelChoice choice;
  Buffer<> weights, bias;
  Prerequisite set_up;  // which fills those two
};

Conv2d::Conv2d(Device& device, Commands& commands, const Conv2dShape& shape,
               const BufferRange& weights, const BufferRange& bias, const Options& options) {
  const Scalar type = weights.scalar();
  check_buffer(weights, type, shape.weights().elements(), "conv2d: weights");
  if (bias) check_buffer(bias, type, shape.out_channels, "conv2d: bias");
  const ConvPlanner planner(device, shape, type);
  const Plan plan = planner.plan(options);
  const WeightLayout layout = planner.weights(plan.knobs);
  State state{.type = type,
              .inputs = shape.input.elements(),
              .outputs = shape.output().elements(),
              .has_residual = shape.residual,
              .launch = plan.launch,
              .choice = plan.knobs.choice(),
              .weights = device.buffer(layout.bytes()),
              .bias = device.buffer(std::uint64_t{shape.out_channels} * facts(type).bytes),
              .set_up = commands.as_prerequisite("the recording in which a Conv2d was made")};
  if (layout.kernel) {
    const Launch launch{*layout.kernel, device.info().folded(layout.workgroups)};
    method_of(plan.knobs)->rearrange(commands, launch, weights, state.weights);
  } else {
    commands.copy(weights, state.weights);
  }
  if (bias) {
    commands.copy(bias, state.bias);
  } else {
    commands.fill(state.bias);
  }
  state_ = std::make_shared<const State>(std::move(state));
}

void Conv2d::operator()(Commands& commands, const BufferRange& x, const BufferRange& y) const {
  (*this)(commands, x, {}, y);
}

void Conv2d::operator()(Commands& commands, const BufferRange& x, const BufferRange& residual,
                        const BufferRange& y) const {
  const State& state = *state_;
  check_buffer(x, state.type, state.inputs, "conv2d: x");
  check_buffer(y, state.type, state.outputs, "conv2d: y");
  if (state.has_residual) {
    check_buffer(residual, state.type, state.outputs, "conv2d: the residual");
  } else if (residual) {
    throw Error("conv2d: a residual was given, and the shape has none");
  }
  if (state.outputs == 0) return;
  check_apart(x, y, "conv2d");
  if (residual) check_apart(residual, y, "conv2d", "residual");
  method_of(state.launch.pipeline)
      ->record(commands, state.launch, {x, state.weights, state.bias, residual ? residual : x, y});
  commands.require(state.set_up);
}

const KernelChoice& Conv2d::choice() const { return state_->choice; }

void conv2d(Device& device, Commands& commands, const Conv2dShape& shape, const BufferRange& x,
            const BufferRange& weights, const BufferRange& bias, const BufferRange& y,
            const Options& options) {
  Conv2d(device, commands, shape, weights, bias, options)(commands, x, y);
}

std::vector<KernelChoice> choices(const Device& device, const Conv2dShape& shape, Scalar type,
                                  std::size_t most, const Options& options) {
  return ConvPlanner(device, shape, type).choices(most, options);
}

}  // namespace shadergen::ops

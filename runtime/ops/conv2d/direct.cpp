// The host's side of templates/conv2d/direct.wgsl.
#include "bundled/conv2d_direct.hpp"
#include "conv2d/geometry.hpp"

namespace shadergen::ops {
namespace {

namespace direct = bundled::conv2d_direct;

class DirectMethod : public ConvMethod {
 public:
  const OpInfo& op() const override { return direct::info(); }

  std::vector<Specialization> space(const ConvProblem& problem) const override {
    const auto own = kernel(problem);
    return {{own, {.THREADS = 128}}, {own, {.THREADS = 256}}, {own, {.THREADS = 64}}};
  }

  std::optional<WorkEstimate> work(const ConvProblem& problem,
                                   const Specialization& knobs) const override {
    const Geometry g(problem.with_sizes(knobs.spec<direct::Spec>()));
    if (!g.in_range || !knobs.is(kernel(problem))) return {};
    const auto rows = static_cast<std::uint64_t>(direct::Choice{}.rows);
    const std::uint64_t threads = g.BATCH * g.OUT_CHANNELS * ceil_div(g.OUT_H, rows) * g.OUT_W;
    return WorkEstimate{.workgroups = ceil_div(threads, g.THREADS)};
  }

  const CostRates* rates(const ConvProblem& /*problem*/, bool /*chained*/) const override {
    return nullptr;
  }

  Specialization pipeline(const ConvProblem& problem, const Specialization& knobs) const override {
    return knobs.with(problem.with_all(knobs.spec<direct::Spec>()));
  }

  WeightLayout weights(const ConvProblem& problem, const Specialization& /*knobs*/) const override {
    return {problem.shape.weights().elements(), facts(problem.type).bytes};
  }

  void record(Commands& commands, const Launch& launch, const ConvTensors& tensors) const override {
    const auto& [x, weights, bias, residual, y] = tensors;
    launch.record<direct::Arguments>(
        commands, {.x = x, .weights = weights, .bias = bias, .y = y, .residual = residual});
  }

 private:
  static TypedKernel<direct::Arguments> kernel(const ConvProblem& problem) {
    return direct::find(
        {.dtype = dtype_of<direct::Dtype>(problem.type), .adds = problem.shape.residual});
  }
};

}  // namespace

const ConvMethod& direct_method() {
  static const DirectMethod method;
  return method;
}

}  // namespace shadergen::ops

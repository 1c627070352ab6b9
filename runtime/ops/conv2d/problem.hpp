// A convolution as its kernels see it, and what the host does for each family of kernels.
#pragma once

#include "common/checks.hpp"
#include "conv2d/cost.hpp"

namespace shadergen::ops {

struct ConvProblem {
  Conv2dShape shape;
  Scalar type;
  DeviceTraits traits;

  bool channels_last() const { return shape.layout == Layout::nhwc; }
  // A bundle runs several groups as one, with zeros for the weights between them.
  bool may_bundle() const { return channels_last() && shape.finite_input; }

  // With only what the layout of the weights depends on, so that more layers share a pipeline.
  template <typename Spec>
  Spec with_filter(Spec spec) const {
    spec.GROUPS = shape.groups;
    spec.IN_C = shape.input.c / shape.groups;
    spec.OUT_C = shape.out_channels / shape.groups;
    spec.KERNEL_H = shape.window.size.h;
    spec.KERNEL_W = shape.window.size.w;
    spec.CHANNELS_LAST = channels_last();
    return spec;
  }
  // With the constants of geometry/problem.glslh.
  template <typename Spec>
  Spec with_sizes(Spec spec) const {
    spec.BATCH = shape.input.n;
    spec.CIRCULAR = shape.padding == Padding::circular;
    spec.RESIDUAL = shape.residual;
    return with_filter(with_window(spec, shape.input, shape.window));
  }
  // With those of activation.glslh too.
  template <typename Spec>
  Spec with_all(Spec spec) const {
    spec.ACTIVATION = static_cast<std::uint32_t>(shape.activation.kind);
    spec.CLAMP_LOW = shape.activation.low;
    spec.CLAMP_HIGH = shape.activation.high;
    return with_sizes(spec);
  }
};

// `residual` is `x` if there is none, as some kernels bind one either way.
struct ConvTensors {
  BufferRange x, weights, bias, residual, y;

  // For a kernel that takes them by their addresses.
  template <typename Arguments>
  void record_addresses(Commands& commands, const Launch& launch) const {
    launch.record<Arguments>(
        commands,
        {.push = {.x = aligned_address(x, "conv2d: x"),
                  .prepared = weights.address(),
                  .bias = bias.address(),
                  .residual = aligned_address(residual, "conv2d: the residual"),
                  .y = aligned_address(y, "conv2d: y")}},
        Addressed{.reads = {x, weights, bias, residual}, .writes = {y}, .chained = launch.chained});
  }
};

// The weights as a kernel reads them.
struct WeightLayout {
  std::uint64_t elements = 0;
  std::uint64_t element_bytes = 0;
  std::optional<Specialization> kernel;  // that writes them; without one they are copied
  std::uint64_t workgroups = 0;

  std::uint64_t bytes() const { return elements * element_bytes; }
};

// The host's side of one op of the specs. `knobs` are always of one of that op's kernels.
class ConvMethod {
 public:
  virtual ~ConvMethod() = default;

  virtual const OpInfo& op() const = 0;
  // The knobs worth rating. They need not fit.
  virtual std::vector<Specialization> space(const ConvProblem& problem) const = 0;
  virtual std::vector<Specialization> chained_space(const ConvProblem& /*problem*/) const {
    return {};
  }
  // Nothing for knobs that do not fit the problem or the device.
  virtual std::optional<WorkEstimate> work(const ConvProblem& problem,
                                           const Specialization& knobs) const = 0;
  // Null if `space` is in order already.
  virtual const CostRates* rates(const ConvProblem& problem, bool chained) const = 0;
  virtual Specialization pipeline(const ConvProblem& problem,
                                  const Specialization& knobs) const = 0;
  virtual WeightLayout weights(const ConvProblem& problem, const Specialization& knobs) const = 0;

  virtual void rearrange(Commands& commands, const Launch& launch, const BufferRange& weights,
                         const BufferRange& prepared) const;
  virtual void record(Commands& commands, const Launch& launch,
                      const ConvTensors& tensors) const = 0;
};

const ConvMethod& direct_method();
const ConvMethod& depthwise_method();
const ConvMethod& tiled_method();
// Null if the shader compiler has no cooperative matrices.
const ConvMethod* tensor_method();
// Null for a kernel that is no convolution.
const ConvMethod* method_of(const Specialization& knobs);

// For conv2d_tiled_weights, which serves two methods.
WeightLayout tiled_weights(const ConvProblem& problem, std::uint64_t floats);

// Whether a tile is so much too large that one of half the size would do.
constexpr bool oversized(std::uint64_t tile, std::uint64_t size, std::uint64_t smallest) {
  return tile > smallest && tile >= 2 * size;
}

}  // namespace shadergen::ops

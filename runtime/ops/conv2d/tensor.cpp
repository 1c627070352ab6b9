#include "conv2d/tensor.hpp"

#ifdef SHADERGEN_HAS_TENSOR_KERNELS
#include "bundled_tensor/conv2d_tensor_weights.hpp"

namespace shadergen::ops {
namespace {

namespace weights_op = bundled_tensor::conv2d_tensor_weights;

// Only some compilers have the variants for f32, so those have no enumerator to rely on. `half` is
// the same choice for f16, whose variant is the first and so the default.
template <typename Choice, std::size_t N>
const Choice* variant_for(Scalar type, const Listed<Choice> (&variants)[N], Choice half) {
  for (const Listed<Choice>& listed : variants) {
    Choice as_half = listed.choice;
    as_half.variant = half.variant;
    if (as_half == half && (listed.choice == half) == (type == Scalar::f16)) return &listed.choice;
  }
  return nullptr;
}

class TensorMethod : public ConvMethod {
 public:
  const OpInfo& op() const override { return tensor::info(); }

  std::vector<Specialization> space(const ConvProblem& problem) const override {
    return tensor_space(problem, false);
  }

  std::vector<Specialization> chained_space(const ConvProblem& problem) const override {
    return tensor_space(problem, true);
  }

  std::optional<WorkEstimate> work(const ConvProblem& problem,
                                   const Specialization& knobs) const override {
    const TensorGeometry g = geometry(problem, knobs);
    const auto kernel = tensor_kernel(problem.type, g.PATCH, g.CHAINED);
    if (!kernel || !knobs.is(*kernel) || !g.in_range || !g.FITS) return {};
    if (g.BUNDLE != 1 && !problem.may_bundle()) return {};
    // A dense sum finds its taps from the window's corner, whose index is an int.
    if (g.DENSE && (g.PAD_H * g.IN_W + g.PAD_W) * g.IN_PIXEL_STEP > INT32_MAX) return {};
    if (g.FRAG != problem.traits.fragment || g.SHARED_BYTES > problem.traits.shared_bytes)
      return {};
    return tensor_work(g);
  }

  const CostRates* rates(const ConvProblem& problem, bool chained) const override {
    if (chained) return &kChainedTensorRates;
    return problem.channels_last() ? &kChannelsLastRates : &kTensorRates;
  }

  Specialization pipeline(const ConvProblem& problem, const Specialization& knobs) const override {
    // The chained variants' constants are the others' and one more.
    static_assert(offsetof(tensor::Spec2, SLOT_BYTES) == sizeof(tensor::Spec));
    return knobs.with(problem.with_all(knobs.spec<tensor::Spec2>()));
  }

  WeightLayout weights(const ConvProblem& problem, const Specialization& knobs) const override {
    const TensorGeometry g = geometry(problem, knobs);
    const weights_op::Spec spec{.THREADS = static_cast<std::uint32_t>(g.LANES),
                                .STRIDE_W = g.spec.STRIDE_W,
                                .FRAG = g.spec.FRAG,
                                .BUNDLE = g.spec.BUNDLE,
                                .FRAGS_M = g.spec.FRAGS_M,
                                .SUBGROUPS_M = g.spec.SUBGROUPS_M,
                                .SUBGROUPS_K = g.spec.SUBGROUPS_K,
                                .DEPTH = g.spec.DEPTH,
                                .PATCH = g.PATCH};
    const auto kernel = weights_op::find(*variant_for(problem.type, weights_op::kVariants, {}));
    return {g.PREPARED, g.BYTES, Specialization(kernel, problem.with_filter(spec)), g.FRAGMENTS};
  }

  void rearrange(Commands& commands, const Launch& launch, const BufferRange& weights,
                 const BufferRange& prepared) const override {
    launch.record<weights_op::Arguments>(commands, {.weights = weights, .prepared = prepared});
  }

  void record(Commands& commands, const Launch& launch, const ConvTensors& tensors) const override {
    if (launch.chained) return tensors.record_addresses<tensor::Arguments2>(commands, launch);
    tensors.record_addresses<tensor::Arguments>(commands, launch);
  }

 private:
  TensorGeometry geometry(const ConvProblem& problem, const Specialization& knobs) const {
    const tensor::Choice& variant = choice_of(tensor::kVariants, op(), knobs);
    return {problem, variant.staging == tensor::Staging::patch, variant.chained,
            knobs.spec<tensor::Spec>()};
  }
};

}  // namespace

std::optional<Kernel> tensor_kernel(Scalar type, bool patch, bool chained) {
  const tensor::Choice* found = variant_for(
      type, tensor::kVariants,
      {.staging = patch ? tensor::Staging::patch : tensor::Staging::gather, .chained = chained});
  if (found == nullptr) return {};
  if (chained) return tensor::find<tensor::Arguments2>(*found);
  return tensor::find(*found);
}

const ConvMethod* tensor_method() {
  static const TensorMethod method;
  return &method;
}

}  // namespace shadergen::ops
#else
const shadergen::ops::ConvMethod* shadergen::ops::tensor_method() { return nullptr; }
#endif

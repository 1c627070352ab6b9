// What the files of the host's side of templates/conv2d/tensor.glsl share. A shader compiler
// without cooperative matrices gives no header for that op, and those files are then empty.
#pragma once

#include "conv2d/geometry.hpp"

#if __has_include("bundled_tensor/conv2d_tensor.hpp")
#define SHADERGEN_HAS_TENSOR_KERNELS
#include "bundled_tensor/conv2d_tensor.hpp"

namespace shadergen::ops {

namespace tensor = bundled_tensor::conv2d_tensor;

struct TensorVariant {
  bool PATCH, CHAINED;
  std::uint64_t PARTS;
};

struct TensorGeometry : Geometry<tensor::Spec>, TensorVariant {
  TensorGeometry(const ConvProblem& problem, bool patch, bool chained, const tensor::Spec& knobs)
      : Geometry(problem.with_sizes(knobs)),
        TensorVariant{patch, chained, problem.type == Scalar::f16 ? 1U : 2U} {}

#include "conv2d/geometry/tensor.glslh"
};

// Nothing if this build lacks it, as one without bfloat16 does for f32.
std::optional<Kernel> tensor_kernel(Scalar type, bool patch, bool chained);
std::vector<Specialization> tensor_space(const ConvProblem& problem, bool chained);
// The products of fragments that one subgroup makes.
std::uint64_t products_of(const TensorGeometry& g);
WorkEstimate tensor_work(const TensorGeometry& g);

}  // namespace shadergen::ops
#endif

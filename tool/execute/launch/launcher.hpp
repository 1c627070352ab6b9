// From a spec's description of a launch to arrays on the device, and dispatches that use them.
#pragma once

#include <map>

#include "execute/dispatch/execution.hpp"
#include "execute/launch/launch_spec.hpp"

namespace shadergen::tool {

// Sets each of the kernel's constants, push constants and uniforms that is named like a variable.
NamedArguments arguments_for(const KernelInfo& kernel, const lang::Scope& scope);

// A launch spec, and the kernels that it is applied to.
struct Launch {
  const LaunchSpec* spec = nullptr;
  const KernelInfo* kernel = nullptr;
  const Interface* interface = nullptr;        // of that kernel
  const KernelInfo* prepare_kernel = nullptr;  // if the spec has `prepare`
};

struct LaunchDispatches {
  Dispatch main;
  std::optional<Dispatch> prepare;

  std::vector<const Dispatch*> in_order() const;
};

// Keeps tensors by name from one launch to the next, so that several kernels get the same inputs.
// Its functions throw Error for a fault in the spec.
class Launcher {
 public:
  explicit Launcher(Device& device) : device_(device) {}

  // Makes those of the launch's tensors that are new: random inputs, and poison for the rest.
  void make_tensors(const Launch& launch, const lang::ScopePtr& scope);
  // Comes after `make_tensors`. Throws shadergen::Error for a value that a kernel cannot take.
  LaunchDispatches make_dispatches(const Launch& launch, const lang::ScopePtr& scope) const;

  const DeviceArray& array(const TensorSpec& tensor) const {
    return *tensors_.at(tensor.name).array;
  }

 private:
  struct Tensor {
    std::vector<std::uint64_t> shape;  // as the spec gives it
    Scalar type;
    SharedArray array;
  };

  void make_tensor(const TensorSpec& tensor, const Launch& launch, const lang::ScopePtr& scope);
  Dispatch make_dispatch(const KernelInfo& kernel, const std::vector<TensorSpec>& tensors,
                         const GridSpec& grid, const lang::ScopePtr& scope) const;

  Device& device_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace shadergen::tool

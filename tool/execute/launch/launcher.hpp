// From a spec's description of a launch to tensors, and dispatches that use them.
#pragma once

#include <map>

#include "execute/dispatch/work.hpp"
#include "execute/launch/tensor.hpp"
#include "execute/launch/watch.hpp"

namespace shadergen::tool {

// A launch spec, the kernels that it is applied to, and the names that it reads.
struct Launch {
  const LaunchSpec* spec = nullptr;
  SharedKernel kernel;
  SharedKernel prepare_kernel;  // if the spec has `prepare`
  lang::ScopePtr scope;
  const GridSpec* grid = nullptr;  // in place of the spec's
  bool is_borrowed = false;  // the spec is another kernel's, so this one may lack some tensors

  // Those whose `where` holds: in one role, or else the inputs, the outputs and then the scratch.
  std::vector<const TensorSpec*> tensors(std::optional<TensorRole> role = {}) const;
  // With their values alone, which is enough to make their pipelines. The main one is last.
  std::vector<Dispatch> bare_dispatches() const;
  // Of the main dispatch, in a workload that was made from this launch.
  Work work(const Workload& workload) const;
};

// Keeps tensors by name from one launch to the next, so that several kernels get the same inputs.
// Its functions throw Error for a fault in the spec.
class Launcher {
 public:
  // An input's values follow from the seed and its name.
  // `watch`, if there is one, is told of the files that are read.
  Launcher(DeviceInfo device, Hash seed, Watch* watch = nullptr)
      : device_(std::move(device)), seed_(seed), watch_(watch) {}

  // For an input that is yet to be made. They are converted to its type.
  void set_values(const std::string& name, Array values) { inputs_[name] = std::move(values); }
  // Makes those of the launch's tensors that are new, with poison for all but the inputs. The
  // outputs are wanted.
  Workload workload(const Launch& launch);

  const Tensor& tensor(const std::string& name) const { return tensors_.at(name).tensor; }
  const std::map<std::string, Array>& inputs() const { return inputs_; }
  FormulaInputs formula_inputs(const Launch& launch) const;

 private:
  struct Made {
    TensorType type;
    Tensor tensor;
  };

  void add_tensor(const TensorSpec& tensor, const Launch& launch);
  const Array& values_for(const TensorSpec& tensor, const TensorType& type, const Launch& launch);
  void complete(Dispatch& dispatch, const Launch& launch, const GridSpec& grid,
                const lang::ScopePtr& scope) const;

  DeviceInfo device_;
  Hash seed_;
  Watch* watch_;
  std::map<std::string, Array> inputs_;
  std::map<std::string, Made> tensors_;
};

}  // namespace shadergen::tool

#pragma once

#include <shadergen/runtime.hpp>

#include "compile/optimize/optimize.hpp"
#include "emit/cpp/tables.hpp"
#include "frontend/wgsl/wgsl.hpp"
#include "reflect/reflect.hpp"

namespace shadergen::tool::wgsl {

// An entry point taken through the later stages, ready for a device.
class Loaded {
 public:
  Loaded(const EntryPoint& entry, Optimization level) {
    const Optimized optimized = optimize(entry.spirv, {.optimization = level}).value();
    optimiser_failure_ = optimized.warning;
    module_ = std::make_shared<CompiledModule>(
        CompiledModule{optimized.spirv, reflect(entry.spirv, optimized.spirv, entry.facts)});
    blob_ =
        kernel_tables({"test", "test", {{"op", {}, {{.name = entry.name, .module = module_}}}}});
  }

  const std::string& optimiser_failure() const { return optimiser_failure_; }
  const Interface& interface() const { return module_->interface; }
  Kernel kernel() const { return reinterpret_cast<const LibraryInfo*>(blob_.data())->kernels[0]; }

 private:
  std::shared_ptr<const CompiledModule> module_;
  std::string blob_;
  std::string optimiser_failure_;
};

}  // namespace shadergen::tool::wgsl

#include <map>
#include <spirv-tools/optimizer.hpp>

#include "base/text.hpp"
#include "compile/instructions.hpp"
#include "compile/spirv.hpp"
#include "compile/survey.hpp"

namespace shadergen::tool {
namespace {

constexpr uint32_t kMaxNewIds = 300'000;

struct OutOfIds : std::exception {};

spv_target_env environment_for(const CompileOptions& options) {
  spv_target_env env{};
  spvParseTargetEnv(fmt::format("vulkan1.{}", options.vulkan_minor).c_str(), &env);
  return env;
}

// The last debug line before the instruction that is `index`th, counting from 1.
Location line_before(const Words& module, size_t index) {
  std::map<uint32_t, std::string_view> strings;
  Location where;
  size_t seen = 0;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    if (op == spv::Op::OpString) strings[words[1]] = literal_string(words.subspan(2));
    if (++seen < index && op == spv::Op::OpLine) where = {std::string(strings[words[1]]), words[2]};
  });
  return where;
}

// Time the bundled conv2d_tensor after any change here. On NVIDIA's driver, the quick passes after
// inlining made it up to five times slower, and if-conversion nearly three times.
void register_inlining_passes(spvtools::Optimizer& optimizer) {
  using namespace spvtools;
  const auto promote_variables = [&] {
    optimizer.RegisterPass(CreateScalarReplacementPass(100))
        .RegisterPass(CreateLocalAccessChainConvertPass())
        .RegisterPass(CreateSSARewritePass())
        .RegisterPass(CreateSimplificationPass());
  };
  optimizer.RegisterPass(CreateDeadBranchElimPass())
      .RegisterPass(CreateMergeReturnPass())
      .RegisterPass(CreateInlineExhaustivePass())
      .RegisterPass(CreateEliminateDeadFunctionsPass())
      .RegisterPass(CreatePrivateToLocalPass());
  promote_variables();
  // A copy can be seen through only while it is stored once, so before its loop is unrolled.
  optimizer.RegisterPass(CreateCopyPropagateArraysPass())
      .RegisterPass(CreateAggressiveDCEPass())
      .RegisterPass(CreateLoopUnrollPass(true))
      .RegisterPass(CreateSimplificationPass())
      .RegisterPass(CreateDeadBranchElimPass());
  promote_variables();
  optimizer.RegisterPass(CreateAggressiveDCEPass())
      .RegisterPass(CreateRedundancyEliminationPass())
      .RegisterPass(CreateBlockMergePass());
}

// Drivers inline and optimise for themselves, but not all unroll on request, and NVIDIA's keeps the
// copies of parameters. So the default passes put variables in SSA form and unroll marked loops,
// and inline only where a caller may know such a loop's bound or have a copy's original.
void register_tuned_passes(spvtools::Optimizer& optimizer, const Words& module) {
  using namespace spvtools;
  const MarkedLoops loops = marked_loops_in(module);
  if (loops == MarkedLoops::computed_bounds || copies_parameter_in_loop(module))
    return register_inlining_passes(optimizer);
  // The fewer the blocks, the faster the later passes and the validator.
  optimizer.RegisterPass(CreateDeadBranchElimPass())
      .RegisterPass(CreateSSARewritePass())
      .RegisterPass(CreateBlockMergePass())
      .RegisterPass(CreateAggressiveDCEPass())
      .RegisterPass(CreateLocalRedundancyEliminationPass());
  if (loops == MarkedLoops::none) return;
  optimizer.RegisterPass(CreateLoopUnrollPass(true))
      .RegisterPass(CreateBlockMergePass())
      .RegisterPass(CreateSimplificationPass())
      .RegisterPass(CreateAggressiveDCEPass());
}

Optimized run_passes(const Words& module, const CompileOptions& options) {
  spvtools::Optimizer optimizer(environment_for(options));
  std::string complaint = "it gave no reason";
  optimizer.SetMessageConsumer(
      [&](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
        if (level <= SPV_MSG_ERROR) complaint = text;
        // Out of ids, the unroller goes on for ever, and the optimiser has no other way to stop.
        if (complaint.starts_with("ID overflow")) throw OutOfIds();
      });
  if (!options.debug) optimizer.RegisterPass(spvtools::CreateStripDebugInfoPass());
  const Optimization level = options.optimization;
  if (level == Optimization::tuned) register_tuned_passes(optimizer, module);
  if (level == Optimization::performance) optimizer.RegisterPerformancePasses();
  if (level == Optimization::size) optimizer.RegisterSizePasses();
  spvtools::OptimizerOptions settings;
  // It is the result that is validated: that is what ships, and it is smaller.
  settings.set_run_validator(false);
  settings.set_max_id_bound(module[kIdBoundWord] + kMaxNewIds);
  Optimized result;
  try {
    if (!optimizer.Run(module.data(), module.size(), &result.spirv, settings)) {
      result.failure = complaint;
    } else if (const auto invalid = validate(result.spirv, options)) {
      result.failure = "its result is invalid: " + invalid->text;
    }
  } catch (const OutOfIds&) {
    result.failure =
        fmt::format("unrolling and inlining pass the limit of {} new values", kMaxNewIds);
  }
  return result;
}

}  // namespace

std::optional<Diagnostic> validate(const Words& module, const CompileOptions& options) {
  const spvtools::Context context(environment_for(options));
  spvtools::ValidatorOptions settings;
  // Reflection finds the blocks that need this, and records the device feature.
  settings.SetScalarBlockLayout(true);
  settings.SetFriendlyNames(false);
  spv_const_binary_t binary{module.data(), module.size()};
  spv_diagnostic raw = nullptr;
  const spv_result_t status = spvValidateWithOptions(context.CContext(), settings, &binary, &raw);
  const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> complaint(raw,
                                                                              spvDiagnosticDestroy);
  if (status == SPV_SUCCESS) return std::nullopt;
  if (!complaint) return Diagnostic{.text = "the validator gave no reason"};
  return Diagnostic{.where = line_before(module, complaint->position.index),
                    .text = std::string(trim(split(complaint->error, "\n")[0]))};
}

std::optional<Optimized> optimize(const Words& module, const CompileOptions& options) {
  Optimized result;
  if (options.optimization != Optimization::none) {
    result = run_passes(module, options);
    if (result.failure.empty()) return result;
  }
  if (validate(module, options)) return std::nullopt;
  result.spirv = module;
  return result;
}

}  // namespace shadergen::tool

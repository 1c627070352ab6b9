#include <map>
#include <spirv-tools/optimizer.hpp>

#include "base/text.hpp"
#include "compile/instructions.hpp"
#include "compile/spirv.hpp"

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

bool asks_for_unrolling(const Words& module) {
  bool found = false;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    found |= op == spv::Op::OpLoopMerge &&
             (words[3] & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0;
  });
  return found;
}

using RegisterPasses = std::function<void(spvtools::Optimizer&)>;

// Drivers inline and optimise for themselves, but not all unroll on request. So the default passes
// put variables in SSA form and unroll marked loops, after which small arrays can be registers too.
void register_quick_passes(spvtools::Optimizer& optimizer, bool unroll) {
  using namespace spvtools;
  optimizer.RegisterPass(CreateDeadBranchElimPass()).RegisterPass(CreateSSARewritePass());
  if (unroll) optimizer.RegisterPass(CreateLoopUnrollPass(true));
  // The fewer the blocks, the faster the later passes and the validator.
  optimizer.RegisterPass(CreateBlockMergePass());
  if (unroll) {
    optimizer.RegisterPass(CreateSimplificationPass())
        .RegisterPass(CreateScalarReplacementPass(100))
        .RegisterPass(CreateSSARewritePass());
  }
  optimizer.RegisterPass(CreateAggressiveDCEPass())
      .RegisterPass(CreateLocalRedundancyEliminationPass());
}

// For marked loops whose bounds only a caller knows. These start from the unoptimised module, as
// inlining into merged blocks can give an invalid one.
void register_inlining_passes(spvtools::Optimizer& optimizer) {
  using namespace spvtools;
  optimizer.RegisterPass(CreateDeadBranchElimPass())
      .RegisterPass(CreateMergeReturnPass())
      .RegisterPass(CreateInlineExhaustivePass())
      .RegisterPass(CreateEliminateDeadFunctionsPass())
      .RegisterPass(CreateSSARewritePass())
      .RegisterPass(CreateSimplificationPass());
  register_quick_passes(optimizer, true);
}

Optimized run_passes(const Words& module, const CompileOptions& options,
                     const RegisterPasses& register_passes) {
  spvtools::Optimizer optimizer(environment_for(options));
  std::string complaint = "it gave no reason";
  optimizer.SetMessageConsumer(
      [&](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
        if (level <= SPV_MSG_ERROR) complaint = text;
        // Out of ids, the unroller goes on for ever, and the optimiser has no other way to stop.
        if (complaint.starts_with("ID overflow")) throw OutOfIds();
      });
  if (!options.debug) optimizer.RegisterPass(spvtools::CreateStripDebugInfoPass());
  register_passes(optimizer);
  spvtools::OptimizerOptions settings;
  // It is the result that is validated: that is what ships, and it is smaller.
  settings.set_run_validator(false);
  settings.set_max_id_bound(module[kIdBoundWord] + kMaxNewIds);
  Optimized result;
  try {
    if (!optimizer.Run(module.data(), module.size(), &result.spirv, settings))
      result.failure = complaint;
  } catch (const OutOfIds&) {
    result.failure =
        fmt::format("unrolling and inlining pass the limit of {} new values", kMaxNewIds);
  }
  return result;
}

Optimized run_level(const Words& module, const CompileOptions& options) {
  const Optimization level = options.optimization;
  Optimized first = run_passes(module, options, [&](spvtools::Optimizer& optimizer) {
    if (level == Optimization::tuned) register_quick_passes(optimizer, asks_for_unrolling(module));
    if (level == Optimization::performance) optimizer.RegisterPerformancePasses();
    if (level == Optimization::size) optimizer.RegisterSizePasses();
  });
  const bool loops_left =
      level == Optimization::tuned && first.failure.empty() && asks_for_unrolling(first.spirv);
  return loops_left ? run_passes(module, options, register_inlining_passes) : std::move(first);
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
    result = run_level(module, options);
    if (result.failure.empty()) {
      const std::optional<Diagnostic> invalid = validate(result.spirv, options);
      if (!invalid) return result;
      result.failure = "its result is invalid: " + invalid->text;
    }
  }
  if (validate(module, options)) return std::nullopt;
  result.spirv = module;
  return result;
}

}  // namespace shadergen::tool

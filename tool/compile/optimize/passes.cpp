#include "compile/optimize/passes.hpp"

#include <spirv-tools/optimizer.hpp>
#include <utility>

#include "compile/optimize/environment.hpp"
#include "compile/optimize/known_faults.hpp"
#include "platform/arena.hpp"

namespace shadergen::tool {
namespace {

constexpr uint32_t kMaxNewIds = 300'000;

// With the single passes in place of a flag such as -O.
PassList spelt_out(const PassList& passes, const CompileOptions& options) {
  spvtools::Optimizer optimizer(environment_for(options));
  optimizer.RegisterPassesFromFlags(passes);
  PassList all;
  for (const char* name : optimizer.GetPassNames()) all.push_back(fmt::format("--{}", name));
  return all;
}

}  // namespace

PassRunner::PassRunner(const Words& unoptimized, const CompileOptions& options)
    : options_(options), max_id_(spirv::header_of(unoptimized).bound + kMaxNewIds) {}

Words PassRunner::run(const Words& module, const PassList& passes) const {
  spvtools::Optimizer optimizer(environment_for(options_));
  std::string complaint = "it gave no reason";
  optimizer.SetMessageConsumer(
      [&](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
        if (level <= SPV_MSG_ERROR) complaint = text;
        // Out of ids, the unroller goes on for ever, and the optimiser has no other way to stop.
        if (!complaint.starts_with("ID overflow")) return;
        throw PassFailure(
            fmt::format("unrolling and inlining pass the limit of {} new values", kMaxNewIds));
      });
  spvtools::OptimizerOptions settings;
  // It is the result that is validated: that is what ships, and it is smaller.
  settings.set_run_validator(false);
  settings.set_max_id_bound(max_id_);
  Words result;
  if (const ArenaScope arena; !optimizer.RegisterPassesFromFlags(passes) ||
                              !optimizer.Run(module.data(), module.size(), &result, settings)) {
    throw PassFailure(complaint);
  }
  // A copy, since a module in the arena would hold a whole chunk.
  return {result.begin(), result.end()};
}

PassRunner::SafeResult PassRunner::run_safely(const Words& module, const PassList& passes) const {
  SafeResult result{module};
  PassList pending;
  for (const std::string& pass : spelt_out(passes, options_)) {
    if (pass != "--copy-propagate-arrays") {
      pending.push_back(pass);
      continue;
    }
    result.module = run(result.module, std::exchange(pending, {}));
    Words propagated = run(result.module, {pass});
    if (buffer_loads(propagated).count == buffer_loads(result.module).count) {
      result.module = std::move(propagated);
    } else {
      result.kept_copies = true;
    }
  }
  result.module = run(result.module, pending);
  return result;
}

}  // namespace shadergen::tool

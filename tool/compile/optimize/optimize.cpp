#include "compile/optimize/optimize.hpp"

#include "compile/optimize/heuristics.hpp"
#include "compile/optimize/known_faults.hpp"
#include "compile/optimize/passes.hpp"
#include "compile/optimize/validate.hpp"
#include "spirv/encode.hpp"

namespace shadergen::tool {
namespace {

// As --strip-debug does for a module that has no lines, but with no need to load the optimiser.
Words without_names(const Words& module) {
  Words result = spirv::encode(spirv::header_of(module));
  result.reserve(module.size());
  for (const spirv::Instruction instruction : spirv::Instructions(module)) {
    using enum spirv::Op;
    const spirv::Op op = instruction.op();
    if (op == OpName || op == OpMemberName || op == OpSource || op == OpSourceExtension) continue;
    spirv::append(result, instruction);
  }
  return result;
}

// Inlines every call, and puts variables into SSA form. These passes do no arithmetic, and leave
// loops as they are.
PassList inlining_and(std::initializer_list<const char*> more) {
  PassList passes{
      "--eliminate-dead-branches",     "--merge-return",     "--inline-entry-points-exhaustive",
      "--eliminate-dead-functions",    "--private-to-local", "--scalar-replacement=100",
      "--convert-local-access-chains", "--ssa-rewrite"};
  passes.insert(passes.end(), more.begin(), more.end());
  passes.emplace_back("--eliminate-dead-code-aggressive");
  return passes;
}

const PassList kInline = inlining_and({});
// It also reads the original in place of each copy of an array.
const PassList kRemoveCopies = inlining_and({"--copy-propagate-arrays"});

const PassList kRemoveDeadCode{"--eliminate-dead-branches", "--eliminate-dead-code-aggressive"};

// Time the bundled conv2d after any change here. On NVIDIA's driver it is up to 18 times slower
// without the simplification, and three times with the if-conversion of -O2.
const PassList kUnrollAndSimplify{"--simplify-instructions",
                                  "--loop-unroll",
                                  "--simplify-instructions",
                                  "--eliminate-dead-branches",
                                  "--scalar-replacement=100",
                                  "--convert-local-access-chains",
                                  "--ssa-rewrite",
                                  "--simplify-instructions",
                                  "--eliminate-dead-code-aggressive",
                                  "--redundancy-elimination",
                                  "--merge-blocks"};

// Drivers inline, unroll and optimise for themselves. But NVIDIA's keeps the copies of parameters,
// which makes ExecuTorch's element-wise kernels take a quarter longer. It also keeps stores that
// nothing reads, and does badly on an array that is passed round; each can double the time of
// ggml's matrix-vector products. Marking the functions `Inline` changes none of that.
Words automatic_level(Words module, const PassRunner& runner) {
  if (copies_parameter_in_loop(module)) return runner.run_safely(module, kRemoveCopies).module;
  if (passes_array_in_loop(module) || has_unread_shared_variable(module))
    return runner.run(module, kInline);
  if (has_resource_in_dead_code(module)) return runner.run(module, kRemoveDeadCode);
  return module;
}

// A copy can be seen through only while it is stored once, so before its loop is unrolled.
Words tuned_level(const Words& module, const PassRunner& runner) {
  return runner.run(runner.run_safely(module, kRemoveCopies).module, kUnrollAndSimplify);
}

size_t count_loops(const Words& module) {
  return std::ranges::count(spirv::Instructions(module), spirv::Op::OpLoopMerge,
                            &spirv::Instruction::op);
}

// The bytes are glslc's, even where they are wrong.
Optimized glslc_level(const Words& module, const CompileOptions& options,
                      const PassRunner& runner) {
  PassList passes{options.optimization == Optimization::size ? "-Os" : "-O"};
  if (!options.debug) passes.insert(passes.begin(), "--strip-debug");
  Optimized result{runner.run(module, passes)};
  const auto warn = [&](std::string_view fault) {
    result.warning = fmt::format(
        "this level can give a wrong result here, as it does in glslc: {}; -O1 does not", fault);
  };
  if (const Words safe = without_unsafe_unrolling(module);
      safe != module && count_loops(runner.run(safe, passes)) != count_loops(result.spirv)) {
    warn("it unrolls a loop whose condition has a side effect, and drops the last test");
  } else if (buffer_loads(module).may_be_copied && runner.run_safely(module, passes).kept_copies) {
    warn("it reads a buffer in place of a copy of it, though another binding may have changed it");
  }
  return result;
}

Optimized run_level(const Words& module, const CompileOptions& options) {
  const PassRunner runner(module, options);
  const Optimization level = options.optimization;
  if (level == Optimization::performance || level == Optimization::size) {
    return glslc_level(module, options, runner);
  }
  // The default level unrolls nothing, but some drivers, such as SwiftShader, run the same passes.
  Words start = without_unsafe_unrolling(options.debug ? module : without_names(module));
  return {level == Optimization::tuned ? tuned_level(start, runner)
                                       : automatic_level(std::move(start), runner)};
}

}  // namespace

std::optional<Optimized> optimize(const Words& module, const CompileOptions& options) {
  std::string warning;
  if (options.optimization != Optimization::none) {
    try {
      Optimized result = run_level(module, options);
      const std::optional<Diagnostic> invalid = validate(result.spirv, options);
      if (!invalid) return result;
      warning = "its result is invalid: " + invalid->text;
    } catch (const PassFailure& failure) {
      warning = failure.what();
    }
    warning.insert(0, "the optimiser failed, so the kernel is left unoptimised: ");
  }
  if (validate(module, options)) return std::nullopt;
  return Optimized{module, std::move(warning)};
}

}  // namespace shadergen::tool

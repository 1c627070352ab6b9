#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/execution.hpp"
#include "compile/compilation.hpp"
#include "compile/optimize/disassemble.hpp"
#include "describe/describe.hpp"
#include "execute/dispatch/statistics.hpp"
#include "execute/run/sources.hpp"
#include "platform/driver_crash.hpp"
#include "platform/parallel.hpp"

namespace shadergen::cli {
namespace {

struct StatisticsFlags {
  bool wanted = false;
  DeviceOptions device;
  std::string amd_chip;
  std::vector<tool::Assignment> constants;
};

void add_statistics_flags(CLI::App& command, StatisticsFlags& flags) {
  CLI::Option* stats = command.add_flag("--stats", flags.wanted,
                                        "Print the driver's registers, spills and occupancy too");
  add_device_flag(command, flags.device.device)->needs(stats);
  command
      .add_option("--gpu", flags.amd_chip,
                  "Or those for an AMD chip that is absent, such as navi21")
      ->type_name("CHIP")
      ->needs(stats)
      ->excludes("--device");
  add_assignments(command, "--set", "CONSTANT=VALUE", flags.constants,
                  "A specialisation constant, for the statistics")
      ->needs(stats);
}

// Each kernel gets those of the values that name a constant of its own.
std::vector<tool::Dispatch> with_constants(const std::vector<const tool::LibraryKernel*>& kernels,
                                           const std::vector<tool::Assignment>& constants) {
  std::vector<tool::Dispatch> dispatches;
  dispatches.reserve(kernels.size());
  for (const tool::LibraryKernel* kernel : kernels) dispatches.push_back({load_kernel(*kernel)});
  for (const tool::Assignment& set : constants) {
    std::vector<std::string_view> known;
    for (tool::Dispatch& dispatch : dispatches) {
      for (const ConstantInfo& constant : dispatch.info().constants) {
        known.push_back(constant.name.view());
        if (known.back() == set.name)
          dispatch.values.push_back({"spec." + set.name, parse_numbers(set)});
      }
    }
    if (std::ranges::count(known, set.name) != 0) continue;
    tool::fail(tool::Location{}, "no kernel has a specialisation constant '{}'{}", set.name,
               tool::did_you_mean(set.name, known));
  }
  return dispatches;
}

// One kernel that the device cannot take does not keep the others from their figures.
std::vector<std::string> statistics_of(const Device& device,
                                       const std::vector<const tool::LibraryKernel*>& kernels,
                                       const StatisticsFlags& flags, unsigned jobs) {
  const std::vector<tool::Dispatch> dispatches = with_constants(kernels, flags.constants);
  tool::require_statistics(device.info());
  const tool::DriverCrashReport crash_report("one of the kernels, as their pipelines were made");
  std::vector<std::string> texts(kernels.size());
  tool::parallel_for(kernels.size(), jobs, [&](size_t i) {
    try {
      texts[i] = statistics_text(device, dispatches[i]);
    } catch (const Unsupported& error) {
      texts[i] = fmt::format("  {:<16}none: {}\n", "statistics", error.what());
    }
  });
  return texts;
}

}  // namespace

Action declare_inspect(CLI::App& command) {
  const auto request = std::make_shared<tool::Request>();
  const auto statistics = std::make_shared<StatisticsFlags>();
  command.description("Print kernels' bindings, block layouts, constants, sizes and needs");
  command.footer(
      "Examples:\n"
      "  shadergen inspect gemm.yaml --only gemm_half_4\n"
      "  shadergen inspect gemm.yaml --stats --gpu navi21 --set TILE=8\n"
      "  shadergen inspect scale.wgsl -g --disassemble     -g keeps the names and lines");
  add_input_flags(command, *request);
  add_selection_flags(command, *request);
  add_compile_flags(command, *request);
  add_cache_flags(command, *request);
  command.add_flag("--disassemble")->description("Print each module's SPIR-V too");
  add_statistics_flags(command, *statistics);

  return [request, statistics, &command] {
    settle_request(command, *request);
    // Before any message, as the command may have to start again for it.
    std::optional<Device> device;
    if (!statistics->amd_chip.empty()) device = tool::compiler_for_amd(statistics->amd_chip);
    request->progress = progress_line();
    tool::Workspace workspace;
    const tool::Compilation compilation = plan_and_compile(*request, workspace);
    if (show(compilation.messages) != kDone) return kFault;
    std::vector<const tool::LibraryKernel*> kernels;
    for (const tool::LibraryOp& op : compilation.library.ops) {
      for (const tool::LibraryKernel& kernel : op.kernels) kernels.push_back(&kernel);
    }
    if (statistics->wanted && !device) device.emplace(statistics->device);
    const std::vector<std::string> figures =
        device ? statistics_of(*device, kernels, *statistics, request->jobs)
               : std::vector<std::string>(kernels.size());
    for (size_t i = 0; i < kernels.size(); ++i) {
      print(fmt::format("{}{}{}", i == 0 ? "" : "\n", describe(*kernels[i]), figures[i]));
      if (command.count("--disassemble") != 0)
        print('\n' + tool::disassemble(kernels[i]->module->spirv));
    }
    return kDone;
  };
}

}  // namespace shadergen::cli

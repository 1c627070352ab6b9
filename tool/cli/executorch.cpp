#include "builder/executorch.hpp"

#include <CLI/CLI.hpp>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "builder/build.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace shadergen::cli {
namespace {

// Python's argparse takes any start of a long flag that no other flag shares, and ExecuTorch's
// CMake relies on that.
class AbbreviatedFlags {
 public:
  using Declare = std::function<CLI::Option*(const std::string& names)>;

  void add(std::string short_name, std::string long_name, Declare declare) {
    flags_.push_back({std::move(short_name), std::move(long_name), std::move(declare)});
  }

  void declare_all() const {
    for (const Flag& flag : flags_) {
      flag.declare(flag.short_name + flag.long_name);
      std::vector<std::string> starts;
      for (std::string start = flag.long_name; start.pop_back(), is_unique(start);)
        starts.push_back(start);
      // From version 2.4 on, CLI11 takes --t and -t for one name, and refuses to have both.
      std::erase_if(starts, [&](const std::string& start) {
        return start.substr(1) + ',' == flag.short_name;
      });
      if (!starts.empty()) flag.declare(fmt::format("{}", fmt::join(starts, ",")))->group("");
    }
  }

 private:
  struct Flag {
    std::string short_name;
    std::string long_name;
    Declare declare;
  };

  bool is_unique(const std::string& start) const {
    return std::ranges::count_if(
               flags_, [&](const Flag& flag) { return flag.long_name.starts_with(start); }) == 1;
  }

  std::vector<Flag> flags_;
};

struct GeneratorFlags {
  tool::ExecutorchOptions options{.destination = {.name = "spv"}};
  std::vector<std::string> folders{"."};
  tool::fs::path glslc;
  tool::fs::path scratch;
  bool force = false;
  bool optimize = false;
  bool optimize_size = false;
  bool debug = false;
  int threads = -1;
};

void read_env(const std::vector<std::string>& pairs, tool::ExecutorchOptions& options) {
  for (const std::string_view pair : pairs) {
    if (pair.empty()) continue;
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos) {
      throw CLI::ValidationError("--env", fmt::format("'{}' is not KEY=VALUE", pair));
    }
    options.env[std::string(tool::trim(pair.substr(0, equals)))] =
        tool::trim(pair.substr(equals + 1));
  }
}

void declare_generator_flags(CLI::App& command, GeneratorFlags& to) {
  AbbreviatedFlags flags;
  const auto path = [&](const char* brief, const char* name, tool::fs::path& value,
                        const char* help) {
    flags.add(brief, name, [&, help](const auto& names) {
      return add_path(command, names, value, help)->type_name("PATH");
    });
  };
  const auto toggle = [&](const char* brief, const char* name, bool& value, const char* help) {
    flags.add(brief, name,
              [&, help](const auto& names) { return command.add_flag(names, value, help); });
  };
  flags.add("-i,", "--glsl-paths", [&](const auto& names) {
    return command.add_option(names, to.folders, "Folders of shaders and specs (default: .)")
        ->type_name("DIR");
  });
  path("-o,", "--output-path", to.options.destination.folder, "The output folder (required)");
  path("-t,", "--tmp-dir-path", to.scratch, "Holds the cache, unless --cache-dir is set");
  path("-c,", "--glslc-path", to.glslc, "Not used: the compiler is linked in");
  toggle("-f,", "--force-rebuild", to.force, "Use no cache");
  toggle("", "--replace-u16vecn", to.options.replace_u16vecn,
         "Use 32-bit integers for 16-bit ones");
  toggle("", "--auto-use-mediump", to.options.auto_use_mediump,
         "Use mediump in half-precision variants");
  toggle("", "--optimize", to.optimize, "As glslc -O");
  toggle("", "--optimize_size", to.optimize_size, "As glslc -Os");
  toggle("", "--spv_debug", to.debug, "Keep names and template lines");
  flags.add("", "--env", [&](const auto& names) {
    return command
        .add_option_function<std::vector<std::string>>(
            names, [&](const auto& pairs) { read_env(pairs, to.options); },
            "Parameters for every template")
        ->expected(0, -1)
        ->type_name("KEY=VALUE");
  });
  flags.add("", "--nthreads", [&](const auto& names) {
    return command.add_option(names, to.threads, "Threads to use (default: one a core)")
        ->type_name("N");
  });
  flags.declare_all();
}

}  // namespace

Action declare_executorch(CLI::App& command) {
  const auto flags = std::make_shared<GeneratorFlags>();
  const auto request = std::make_shared<tool::Request>();
  command.description("Stand in for ExecuTorch's gen_vulkan_spv.py");
  command.footer("Example:\n  shadergen executorch -i runtime/graph/ops/glsl -o gen --optimize");
  declare_generator_flags(command, *flags);
  add_dialect_flag(command, *request);
  add_time_limit_flag(command);
  add_cache_flags(command, *request);
  command.add_flag("--explain", flags->options.destination.explain,
                   "Say why each kernel was rebuilt");
  command.add_flag("--incbin", flags->options.incbin,
                   "Embed as assembler text, which GCC and Clang compile sooner");
  command.final_callback([flags] {
    if (flags->options.destination.folder.empty()) throw CLI::RequiredError("--output-path");
  });

  return [flags, request, &command] {
    using tool::Optimization;
    const tool::Destination& to = flags->options.destination;
    request->inputs.assign(flags->folders.begin(), flags->folders.end());
    request->compile = {.optimization = flags->optimize_size ? Optimization::size
                                        : flags->optimize    ? Optimization::performance
                                                             : Optimization::none,
                        .debug = flags->debug,
                        .warnings_are_errors = true};
    request->jobs = static_cast<unsigned>(std::max(flags->threads, 0));
    request->progress = progress_line();
    settle_request(command, *request,
                   (flags->scratch.empty() ? to.folder : flags->scratch) / ".shadergen-cache");
    if (flags->force) request->cache.folder.clear();
    const auto once = [&] { return build_for_executorch(*request, flags->options); };
    return show(tool::until_settled(once), to.explain);
  };
}

}  // namespace shadergen::cli

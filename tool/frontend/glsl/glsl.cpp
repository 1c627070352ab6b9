#include "frontend/glsl/glsl.hpp"

#include <algorithm>
#include <charconv>
#include <deque>
#include <exception>
#include <shaderc/shaderc.hpp>

#include "base/text.hpp"
#include "frontend/glsl/narrow_constants.hpp"
#include "frontend/glsl/overlong.hpp"
#include "platform/crash.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kUnitPrefix = "shadergen-unit-";
constexpr std::string_view kUnsupported = "extension not supported";

std::optional<size_t> whole_number(std::string_view text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

class IncludeBridge final : public shaderc::CompileOptions::IncluderInterface {
 public:
  IncludeBridge(const Includer& includer, std::exception_ptr& failure)
      : includer_(includer), failure_(failure) {}

  shaderc_include_result* GetInclude(const char* name, shaderc_include_type type, const char* from,
                                     size_t /*depth*/) override {
    auto& [unit, result] = results_.emplace_back();
    result = {"", 0, "", 0, nullptr};
    // No exception may pass through the compiler.
    try {
      if (failure_) return &result;
      const std::string_view text =
          includer_({unit_number(from).value_or(0), name, type == shaderc_include_type_relative});
      refuse_overlong_expressions(text, results_.size());
      unit = unit_name(results_.size());
      result = {unit.data(), unit.size(), text.data(), text.size(), nullptr};
    } catch (...) {
      failure_ = std::current_exception();
    }
    return &result;
  }

  void ReleaseInclude(shaderc_include_result* /*result*/) override {}

 private:
  const Includer& includer_;
  std::exception_ptr& failure_;
  std::deque<std::pair<std::string, shaderc_include_result>> results_;
};

// Lines read "file:line: error: text" or "file: error: text".
Diagnostics parse_messages(std::string_view log) {
  Diagnostics diagnostics;
  for (const std::string_view line : split(log, "\n")) {
    const size_t error_at = line.find(": error: ");
    const size_t at = std::min(error_at, line.find(": warning: "));
    if (at == std::string_view::npos) continue;
    std::string_view file = line.substr(0, at);
    const auto number = whole_number(file.substr(file.rfind(':') + 1));
    if (number) file = file.substr(0, file.rfind(':'));
    std::string_view text = trim(line.substr(line.find(": ", at + 2) + 2));
    if (text.starts_with("'' : ")) text = trim(text.substr(5));
    // That is how the parser says that its stack is full.
    if (text == "memory exhausted") text = "this nests deeper than the compiler's limit of 10000";
    const bool follows_from_earlier =
        text.starts_with("compilation terminated") || text.starts_with("missing #endif");
    if (follows_from_earlier && !diagnostics.empty()) continue;
    Diagnostic& added = diagnostics.emplace_back(Diagnostic{
        .severity = at == error_at ? Severity::error : Severity::warning,
        .where = {.file = std::string(file), .line = static_cast<uint32_t>(number.value_or(0))},
        .text = std::string(text)});
    if (text.find(kUnsupported) != std::string_view::npos) {
      added.notes.push_back(
          {.text = fmt::format(
               "this shadergen has {}; under 'requires:', a spec leaves such kernels out",
               toolchain_version())});
    }
  }
  return diagnostics;
}

shaderc_shader_kind shaderc_kind(Stage stage) {
  // clang-format off
  switch (stage) {
    case Stage::vertex: return shaderc_vertex_shader;
    case Stage::tess_control: return shaderc_tess_control_shader;
    case Stage::tess_evaluation: return shaderc_tess_evaluation_shader;
    case Stage::geometry: return shaderc_geometry_shader;
    case Stage::fragment: return shaderc_fragment_shader;
    case Stage::task: return shaderc_task_shader;
    case Stage::mesh: return shaderc_mesh_shader;
    case Stage::ray_generation: return shaderc_raygen_shader;
    case Stage::any_hit: return shaderc_anyhit_shader;
    case Stage::closest_hit: return shaderc_closesthit_shader;
    case Stage::miss: return shaderc_miss_shader;
    case Stage::intersection: return shaderc_intersection_shader;
    case Stage::callable: return shaderc_callable_shader;
    default: return shaderc_compute_shader;
  }
  // clang-format on
}

// Never destroyed: taking glslang's symbol tables apart would only slow the exit.
const shaderc::Compiler& compiler() {
  static const auto* const instance = new shaderc::Compiler;
  return *instance;
}

// `action` is given the text, its stage and name, and the settings, as shaderc takes them.
auto run_shaderc(std::string_view text, const CompileOptions& options, const Includer& includer,
                 const auto& action) {
  // glslang sets no limit on the expansion of macros.
  const TimeLimitScope limit;
  std::exception_ptr failure;
  shaderc::CompileOptions settings;
  settings.SetTargetEnvironment(shaderc_target_env_vulkan,
                                shaderc_env_version_vulkan_1_0 | (options.vulkan_minor << 12));
  if (options.spirv_minor) {
    settings.SetTargetSpirv(static_cast<shaderc_spirv_version>(shaderc_spirv_version_1_0 |
                                                               (*options.spirv_minor << 8)));
  }
  if (options.hides_warnings) settings.SetSuppressWarnings();
  if (options.debug) settings.SetGenerateDebugInfo();
  if (options.warnings_are_errors) settings.SetWarningsAsErrors();
  settings.SetIncluder(std::make_unique<IncludeBridge>(includer, failure));
  auto result =
      action(text.data(), text.size(), shaderc_kind(options.stage), unit_name(0).c_str(), settings);
  if (failure) std::rethrow_exception(failure);
  return result;
}

GlslResult compile_once(std::string_view text, const CompileOptions& options,
                        const Includer& includer) {
  refuse_overlong_expressions(text, 0);
  const auto result = run_shaderc(text, options, includer, [](const auto&... arguments) {
    return compiler().CompileGlslToSpv(arguments...);
  });
  GlslResult compiled{.diagnostics = parse_messages(result.GetErrorMessage())};
  if (result.GetCompilationStatus() == shaderc_compilation_status_success) {
    compiled.spirv.assign(result.cbegin(), result.cend());
  } else if (!has_error(compiled.diagnostics)) {
    compiled.diagnostics.push_back(
        {.where = {unit_name(0)},
         .text = fmt::format("the compiler failed: {}", trim(result.GetErrorMessage()))});
  }
  return compiled;
}

std::string preprocessed(std::string_view text, const CompileOptions& options,
                         const Includer& includer) {
  const auto result = run_shaderc(text, options, includer, [](const auto&... arguments) {
    return compiler().PreprocessGlsl(arguments...);
  });
  return {result.cbegin(), result.cend()};
}

}  // namespace

std::string unit_name(size_t unit) { return fmt::format("{}{}", kUnitPrefix, unit); }

std::optional<size_t> unit_number(std::string_view name) {
  return name.starts_with(kUnitPrefix) ? whole_number(name.substr(kUnitPrefix.size()))
                                       : std::nullopt;
}

GlslResult compile_glsl(std::string_view text, const CompileOptions& options,
                        const Includer& includer) {
  std::vector<std::string_view> headers;
  GlslResult compiled = compile_once(text, options, [&](const IncludeRequest& request) {
    return headers.emplace_back(includer(request));
  });
  if (compiled.spirv.empty()) return compiled;
  const Words constants = converted_constants(compiled.spirv);
  if (constants.empty()) return compiled;
  // The first module has glslc's bytes, so it is kept if its constants are right.
  size_t next = 0;
  const std::string whole =
      preprocessed(text, options, [&](const IncludeRequest&) { return headers.at(next++); });
  Words mended = compile_once(with_wide_constructors(whole), options, {}).spirv;
  if (!mended.empty()) {
    if (converted_constants(mended) != constants) compiled.spirv = std::move(mended);
  } else if (!options.hides_warnings) {
    compiled.diagnostics.push_back(
        {options.warnings_are_errors ? Severity::error : Severity::warning,
         {unit_name(0)},
         "the compiler may give a constant such as float16_t(3) a wrong value here; write "
         "float16_t(3.0), or enable the type's arithmetic"});
    if (options.warnings_are_errors) compiled.spirv.clear();
  }
  return compiled;
}

std::optional<Stage> pragma_stage(std::string_view text, const CompileOptions& options,
                                  const Includer& includer) {
  const std::string whole = preprocessed(text, options, includer);
  constexpr std::string_view kPragma = "#pragma shader_stage(";
  std::optional<Stage> found;
  for (std::string_view line : split(whole, "\n")) {
    if (line = trim(line); !line.starts_with(kPragma)) continue;
    const Location shader{unit_name(0)};
    const Stage stage =
        parse_stage(trim(line.substr(kPragma.size(), line.find(')') - kPragma.size())), shader);
    if (found.value_or(stage) != stage) fail(shader, "'#pragma shader_stage' names two stages");
    found = stage;
  }
  return found;
}

bool glsl_has_extension(std::string_view name) {
  const std::string probe =
      fmt::format("#version 450\n#extension {} : require\nvoid main() {{}}\n", name);
  return std::ranges::none_of(compile_glsl(probe, {}, {}).diagnostics,
                              [](const Diagnostic& message) {
                                return message.text.find(kUnsupported) != std::string::npos;
                              });
}

}  // namespace shadergen::tool

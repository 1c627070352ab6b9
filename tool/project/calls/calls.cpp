#include "project/calls/calls.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "glslc/record.hpp"
#include "project/directives.hpp"
#include "project/file_kind.hpp"

namespace shadergen::tool {
namespace {

struct RecordedCall {
  glslc::Call call;  // with absolute paths
  Location where;
};

using CallsByOutput = std::map<std::string, RecordedCall>;

void read_line(std::string_view line, const fs::path& records_folder, const Location& where,
               CallsByOutput& calls) {
  const std::vector<std::string> fields = glslc::fields_of(line);
  const fs::path folder = (records_folder / fields[0]).lexically_normal();
  try {
    for (glslc::Call& call : glslc::parse_arguments(std::span(fields).subspan(1))) {
      call.source = tidy(folder / call.source);
      call.output = path_text((folder / call.output).lexically_normal());
      for (std::string& path : call.include_dirs) path = tidy(folder / path);
      RecordedCall& latest = calls[call.output];
      latest = {std::move(call), where};
    }
  } catch (const std::invalid_argument& refusal) {
    fail(where, "{}", refusal.what());
  }
}

CallsByOutput read_records(const std::vector<fs::path>& records, Workspace& workspace) {
  CallsByOutput calls;
  for (const fs::path& path : records) {
    const Source& record = workspace.read(path);
    const fs::path folder = real_path(path).parent_path();
    const std::vector<std::string_view> lines = split(record.text, "\n");
    for (size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].empty()) continue;
      const Location where{record.path, static_cast<uint32_t>(i + 1)};
      if (i + 1 == lines.size()) fail(where, "this call is cut short; record the calls again");
      read_line(lines[i], folder, where, calls);
    }
  }
  return calls;
}

// Each path's last part. Those that would be the same get their folders in front, as far as needed.
std::vector<std::string> distinct_names(std::vector<fs::path> paths) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const fs::path& path : paths) names.push_back(path_text(path.filename()));
  for (bool grown = true; std::exchange(grown, false);) {
    std::map<std::string, std::vector<size_t>> holders;
    for (size_t i = 0; i < names.size(); ++i) holders[names[i]].push_back(i);
    for (const auto& [name, same] : holders) {
      const auto is_elsewhere = [&, &first = paths[same[0]]](size_t i) {
        return paths[i] != first;
      };
      if (std::ranges::none_of(same, is_elsewhere)) continue;
      for (const size_t i : same) {
        if (!paths[i].parent_path().has_filename()) continue;
        paths[i] = paths[i].parent_path();
        names[i] = fmt::format("{}_{}", trim_left(path_text(paths[i].filename()), "."), name);
        grown = true;
      }
    }
  }
  return names;
}

// Without -fshader-stage or an ending that says, a `#pragma shader_stage` must.
Stage stage_of(const glslc::Call& call, const Location& where) {
  return call.stage.empty() ? stage_by_ending(call.source) : parse_stage(call.stage, where);
}

void add_variant(Template& owner, const RecordedCall& recorded, const std::string& name,
                 const Request& request) {
  check_name(name, recorded.where);
  lang::Bindings params;
  for (const auto& [macro, value] : request.definitions) define(params, macro.name, value);
  Op alone = lone_op(name, recorded.where, params);
  owner.op.parameters = std::move(alone.parameters);
  owner.op.variants.push_back(std::move(alone.variants[0]));
  owner.calls.push_back(recorded.call);
}

Template template_for(const RecordedCall& recorded, const Request& request, Workspace& workspace) {
  const glslc::Call& call = recorded.call;
  Template owner{.op = {.defined_at = recorded.where, .dialect = &dialect::kPlain},
                 .source = workspace.find(call.source),
                 .search_path = {call.include_dirs.begin(), call.include_dirs.end()},
                 .header_variants = std::make_shared<HeaderVariants>()};
  if (owner.source == nullptr) fail(recorded.where, "there is no file {}", call.source);
  std::ranges::copy(request.include_dirs, std::back_inserter(owner.search_path));
  return owner;
}

void name_ops(std::vector<Template>& templates) {
  std::vector<fs::path> shaders;
  for (const Template& owner : templates) {
    const fs::path path = fs::path(owner.source->path).lexically_normal();
    const std::string file = path_text(path.filename());
    shaders.push_back(path.parent_path() / op_name_of(file));
  }
  const std::vector<std::string> names = distinct_names(shaders);
  std::set<std::string> taken(names.begin(), names.end());
  std::set<std::string> given;
  for (size_t i = 0; i < names.size(); ++i) {
    Op& op = templates[i].op;
    op.name = names[i];
    // One shader can be several ops.
    for (int n = 2; !given.insert(op.name).second; ++n) {
      const std::string numbered = fmt::format("{}_{}", names[i], n);
      if (!taken.contains(numbered)) op.name = numbered;
    }
    check_name(op.name, op.defined_at);
    if (op.variants.size() == 1) continue;
    for (Variant& variant : op.variants) variant.choices.push_back({"variant", variant.name, ""});
  }
}

}  // namespace

bool is_record(const fs::path& input) { return input.extension() == glslc::kRecordEnding; }

std::vector<Template> templates_of_records(const std::vector<fs::path>& records,
                                           const Request& request, Workspace& workspace) {
  const CallsByOutput calls = read_records(records, workspace);
  std::vector<fs::path> outputs;
  for (const auto& [output, recorded] : calls) {
    outputs.emplace_back(output.substr(0, output.size() - (output.ends_with(".spv") ? 4 : 0)));
  }
  const std::vector<std::string> names = distinct_names(std::move(outputs));

  std::map<std::tuple<std::string, Stage, std::vector<std::string>>, size_t> indices;
  std::vector<Template> templates;
  for (auto name = names.begin(); const auto& [output, recorded] : calls) {
    const glslc::Call& call = recorded.call;
    const auto [index, is_new] = indices.try_emplace(
        {call.source, stage_of(call, recorded.where), call.include_dirs}, templates.size());
    if (is_new) templates.push_back(template_for(recorded, request, workspace));
    add_variant(templates[index->second], recorded, *name++, request);
  }
  name_ops(templates);
  return templates;
}

const glslc::Call* call_of(const Job& job) {
  const Template& owner = *job.owner;
  if (owner.calls.empty()) return nullptr;
  return &owner.calls[static_cast<size_t>(job.variant - owner.op.variants.data())];
}

void apply_call(const glslc::Call& call, const Request& request, Job& job) {
  const Location& where = job.variant->defined_at;
  CompileOptions& options = job.options;
  const auto is_this = [&](const std::string& glob) { return glob_match(glob, job.variant->name); };
  // A build that turns the optimiser off for some shaders has its reasons.
  if (call.level == "0" || !request.level_is_given ||
      std::ranges::any_of(request.keep_level, is_this)) {
    options.optimization = parse_optimization(call.level);
  }
  options.vulkan_minor = parse_vulkan_minor(fmt::format("vulkan1.{}", call.vulkan_minor), where);
  options.spirv_minor = call.spirv_minor;
  options.debug |= call.debug;
  options.warnings_are_errors |= call.warnings_are_errors;
  options.hides_warnings = call.hides_warnings;
  options.stage = stage_of(call, where);
  options.stage_is_forced = !call.stage.empty();

  std::map<std::string, std::string> macros = call.macros;
  for (const auto& [macro, value] : request.definitions) macros[macro.name] = macro.value;
  const std::string& text = job.text->output.text;
  const size_t start = after_version(text);
  if (macros.empty() || start == 0) return;
  std::string lines;
  for (const auto& [name, value] : macros) lines += fmt::format("#define {} {}\n", name, value);
  // Under glslc, a macro does not move __LINE__.
  lines += fmt::format("#line {}\n", std::ranges::count(text.substr(0, start), '\n') + 1);
  Expansion spliced = *job.text;
  spliced.insert(start, lines);
  spliced.hash = hash(spliced.output.text);
  job.text = std::make_shared<const Expansion>(std::move(spliced));
}

}  // namespace shadergen::tool

#include "sanitize/kernel.hpp"

#include "frontend/glsl/glsl.hpp"
#include "frontend/wgsl/wgsl.hpp"
#include "spirv/encode.hpp"
#include "spirv/operands.hpp"

namespace shadergen::tool::sanitize {

Words glsl_module(std::string_view text) {
  std::string whole = "#version 450\n";
  for (const char* name :
       {"KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot", "KHR_shader_subgroup_vote",
        "KHR_shader_subgroup_shuffle", "KHR_shader_subgroup_shuffle_relative",
        "KHR_shader_subgroup_clustered", "KHR_shader_subgroup_quad", "KHR_memory_scope_semantics",
        "KHR_cooperative_matrix", "EXT_shader_explicit_arithmetic_types", "EXT_buffer_reference",
        "EXT_shader_atomic_float", "EXT_debug_printf", "EXT_nonuniform_qualifier", "EXT_bfloat16",
        "EXT_integer_dot_product", "EXT_shader_realtime_clock",
        "EXT_shader_subgroup_extended_types_int8", "EXT_shader_subgroup_extended_types_int64"}) {
    whole += fmt::format("#extension GL_{} : enable\n", name);
  }
  const auto added_lines = spirv::word(std::ranges::count(whole, '\n'));
  const size_t added_bytes = whole.size();
  whole += text;
  const GlslResult compiled = compile_glsl(whole, {.vulkan_minor = 2, .debug = true}, {});
  if (compiled.spirv.empty()) throw Error(compiled.diagnostics);

  Words module = spirv::encode(spirv::header_of(compiled.spirv));
  for (const spirv::Instruction instruction : spirv::Instructions(compiled.spirv)) {
    if (const auto line = instruction.as<spirv::OpLine>()) {
      spirv::append(module, spirv::Op::OpLine, {line.file(), line.line() - added_lines, 0});
    } else if (const auto source = instruction.as<spirv::OpSource>()) {
      spirv::append_with_text(
          module, spirv::Op::OpSource,
          {spirv::word(source.source_language()), source.version(), source.file()},
          source.source().substr(added_bytes));
    } else {
      spirv::append(module, instruction);
    }
  }
  return module;
}

Words wgsl_module(std::string_view text) {
  return wgsl::compile({"k.wgsl", std::string(text)}, {.debug_lines = true})
      .entry_points.at(0)
      .spirv;
}

void Trial::add_memory(size_t bytes) {
  Memory& memory = memories_.emplace_back(Memory{.bytes = bytes_.emplace_back(bytes)});
  dispatch.descriptors.push_back({.binding = spirv::word(memories_.size() - 1), .memory = &memory});
}

Trial& Trial::output(size_t words) {
  zeros(words).memories_.back().mark_uninitialised();
  return *this;
}

Trial& Trial::as_image(const Image& image, std::optional<Sampler> sampler) {
  dispatch.descriptors.back().image = image;
  dispatch.descriptors.back().sampler = sampler;
  return *this;
}

Trial& Trial::groups(uint32_t count) {
  dispatch.groups[0] = count;
  return *this;
}

Trial& Trial::subgroups_of(uint32_t size) {
  specialization.subgroup_size = size;
  return *this;
}

std::vector<std::string> Trial::run() {
  result = sanitize::run(Program(module_, specialization), dispatch, options);
  std::vector<std::string> texts;
  for (const Finding& finding : result.findings) {
    std::string& text = texts.emplace_back(
        fmt::format("{}: {}: {}", finding.site.where.line, name_of(finding.kind), finding.text));
    for (const Remark& note : finding.notes) {
      text += fmt::format(" [{}: {}]", note.site.where.line, note.text);
    }
  }
  return texts;
}

std::vector<std::string> Trial::places() {
  std::vector<std::string> texts = run();
  for (std::string& text : texts) text.resize(text.find(':', text.find(':') + 1));
  return texts;
}

Trial kernel(uint32_t lanes, std::string_view declarations, std::string_view body) {
  return Trial(glsl_module(fmt::format(
      "layout(local_size_x = {}) in; layout(binding = 0) buffer Y {{ uint y[]; }}; {} "
      "void main() {{ uint t = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x;\n{}\n}}",
      lanes, declarations, body)));
}

}  // namespace shadergen::tool::sanitize

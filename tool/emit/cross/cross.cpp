#include "emit/cross/cross.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <spirv_cross/spirv_hlsl.hpp>
#include <spirv_cross/spirv_msl.hpp>

#include "base/text.hpp"
#include "compile/optimize/disassemble.hpp"
#include "compile/optimize/optimize.hpp"
#include "emit/cross/array_lengths.hpp"
#include "platform/parallel.hpp"
#include "spirv/encode.hpp"

namespace shadergen::tool {
namespace {

struct Variable {
  uint32_t id;
  std::string name;
  const Binding* binding;  // null for the push constants
};

void name_stage_variables(spirv_cross::Compiler& compiler, const Interface& interface,
                          const std::vector<uint32_t>& ids) {
  for (const uint32_t id : ids) {
    const bool is_input = compiler.get_storage_class(id) == spv::StorageClassInput;
    if (!compiler.has_decoration(id, spv::DecorationLocation) ||
        compiler.get_type_from_variable(id).basetype == spirv_cross::SPIRType::Struct) {
      continue;
    }
    for (const StageVariable& variable : is_input ? interface.inputs : interface.outputs) {
      if (variable.location == compiler.get_decoration(id, spv::DecorationLocation) &&
          variable.component == compiler.get_decoration(id, spv::DecorationComponent) &&
          variable.blend_source == compiler.get_decoration(id, spv::DecorationIndex)) {
        compiler.set_name(id, variable.name);
      }
    }
  }
}

// The variables that the code uses. They get back the names that the optimiser stripped.
// Only they and `added`, which the translation itself brings, are declared.
std::vector<Variable> named_variables(spirv_cross::Compiler& compiler, const Interface& interface,
                                      uint32_t added = 0) {
  auto active = compiler.get_active_interface_variables();
  active.erase(added);
  std::vector<uint32_t> ids(active.begin(), active.end());
  std::ranges::sort(ids);
  if (added != 0) active.insert(added);
  compiler.set_enabled_interface_variables(std::move(active));
  std::vector<Variable> variables;
  for (const Binding& binding : interface.bindings) {
    for (const uint32_t id : ids) {
      if (compiler.has_decoration(id, spv::DecorationBinding) &&
          compiler.get_decoration(id, spv::DecorationBinding) == binding.binding &&
          compiler.get_decoration(id, spv::DecorationDescriptorSet) == binding.set) {
        variables.push_back({id, binding.name, &binding});
      }
    }
  }
  for (const uint32_t id : ids) {
    if (compiler.get_storage_class(id) == spv::StorageClassPushConstant) {
      variables.push_back({id, "push", nullptr});
    }
  }
  for (const Variable& variable : variables) compiler.set_name(variable.id, variable.name);
  name_stage_variables(compiler, interface, ids);
  return variables;
}

void add_slot(CrossCompiled& result, CrossSlot slot) {
  if (std::ranges::count(result.slots, slot) == 0) result.slots.push_back(std::move(slot));
}

// Two constants may share an id. If one became a macro and the other a function constant, setting
// either would leave the other behind.
void spell_shared_ids_alike(spirv_cross::Compiler& compiler) {
  const auto constants = compiler.get_specialization_constants();
  for (const auto& sizing : constants) {
    if (!compiler.get_constant(sizing.id).is_used_as_array_length) continue;
    for (const auto& other : constants) {
      if (other.constant_id == sizing.constant_id)
        compiler.get_constant(other.id).is_used_as_array_length = true;
    }
  }
}

CrossCompiled to_msl(const CompiledModule& module) {
  spirv_cross::CompilerMSL compiler(with_scalar_array_lengths(module.spirv));
  spell_shared_ids_alike(compiler);
  spirv_cross::CompilerMSL::Options options;
  options.set_msl_version(2, 3);
  options.texture_buffer_native = true;
  compiler.set_msl_options(options);
  const std::vector<Variable> variables = named_variables(compiler, module.interface);
  CrossCompiled result{.text = compiler.compile()};
  result.entry_point = compiler.get_cleansed_entry_point_name(module.interface.entry_point,
                                                              compiler.get_execution_model());
  for (const auto& [id, name, binding] : variables) {
    const uint32_t index = compiler.get_automatic_msl_resource_binding(id);
    if (index == UINT32_MAX) continue;
    const BindingKind kind = binding != nullptr ? binding->kind : BindingKind::uniform_buffer;
    add_slot(result, {name,
                      is_buffer(kind) || kind == BindingKind::acceleration_structure ? "buffer"
                      : kind == BindingKind::sampler                                 ? "sampler"
                                                                                     : "texture",
                      index});
    if (const uint32_t second = compiler.get_automatic_msl_resource_binding_secondary(id);
        second != UINT32_MAX) {
      // An image that takes atomics has a buffer beside it.
      add_slot(result,
               {name, kind == BindingKind::combined_image_sampler ? "sampler" : "buffer", second});
    }
  }
  if (compiler.needs_buffer_size_buffer()) {
    add_slot(result, {"buffer sizes", "buffer", options.buffer_size_buffer_index});
  }
  return result;
}

// A letter for each register that the binding takes.
std::string_view hlsl_registers(const spirv_cross::Compiler& compiler, const Variable& variable) {
  if (variable.binding->kind > BindingKind::storage_buffer) return "t";
  // By BindingKind.
  constexpr std::string_view kRegisters[] = {"s", "ts", "t", "u", "t", "u", "b", "u"};
  const bool read_only =
      variable.binding->kind == BindingKind::storage_buffer &&
      compiler.get_buffer_block_flags(variable.id).get(spv::DecorationNonWritable);
  return read_only ? "t" : kRegisters[static_cast<int>(variable.binding->kind)];
}

CrossCompiled to_hlsl(const CompiledModule& module) {
  const Interface& interface = module.interface;
  spirv_cross::CompilerHLSL compiler(module.spirv);
  spirv_cross::CompilerHLSL::Options options;
  // Numbers of other widths than 32 bits need the later model.
  options.enable_16bit_types = std::ranges::any_of(interface.features, [](const std::string& name) {
    return name.find("16") != std::string::npos || name.find("64") != std::string::npos;
  });
  options.shader_model = options.enable_16bit_types ? 62 : 60;
  // Direct3D has no point size, and its points are one pixel wide.
  options.point_size_compat = true;
  options.point_coord_compat = true;
  compiler.set_hlsl_options(options);
  CrossCompiled result{.entry_point = "main"};
  // What Vulkan passes outside descriptors goes into a space of its own.
  const uint32_t spare = interface.bindings.empty() ? 0 : interface.bindings.back().set + 1;
  const uint32_t counts = compiler.remap_num_workgroups_builtin();
  for (const Variable& variable : named_variables(compiler, interface, counts)) {
    if (variable.binding == nullptr) {
      compiler.set_root_constant_layouts({{0, (interface.push->size + 3) & ~3U, 0, spare}});
      add_slot(result, {variable.name, "b", 0, spare});
      continue;
    }
    for (const char letter : hlsl_registers(compiler, variable)) {
      add_slot(result, {variable.name, {letter}, variable.binding->binding, variable.binding->set});
    }
  }
  if (counts != 0) {
    compiler.set_decoration(counts, spv::DecorationDescriptorSet, spare);
    compiler.set_decoration(counts, spv::DecorationBinding, 1);
    add_slot(result, {"workgroup count", "b", 1, spare});
  }
  result.text = compiler.compile();
  return result;
}

CrossCompiled to_language(const CompiledModule& module, CrossLanguage language) {
  const auto translate = language == CrossLanguage::msl ? to_msl : to_hlsl;
  try {
    return translate(module);
  } catch (const spirv_cross::CompilerError&) {
    // Older versions stumble over some functions, and take the same code once it is inlined.
    const uint32_t minor = std::max(module.interface.vulkan_version >> 12 & 0x3ffU, 1U);
    return translate(
        {optimize(module.spirv, {Optimization::tuned, minor}).value().spirv, module.interface});
  }
}

// If `text` has a built-in's number after `before`, says that the language lacks it. Otherwise "".
std::string missing_builtin(const std::string& text, std::string_view before) {
  const size_t at = text.find(before);
  if (at == std::string::npos) return "";
  const auto number = static_cast<uint32_t>(std::strtoul(&text[at + before.size()], nullptr, 10));
  // The disassembler has the names.
  constexpr spirv::Id kVariable = 1;
  Words module = spirv::encode({.magic_number = spirv::kMagicNumber,
                                .version = spirv::make_version(1, 0),
                                .bound = kVariable + 1});
  spirv::append(module, spirv::Op::OpDecorate,
                {kVariable, word(spirv::Decoration::BuiltIn), number});
  const std::string line = disassemble(module);
  return fmt::format("it uses the built-in {}, which SPIRV-Cross cannot express there",
                     trim(std::string_view(line).substr(line.rfind(' ')), " \n"));
}

CrossCompiled try_cross(const CompiledModule& module, CrossLanguage language) {
  // For the other stages, SPIRV-Cross writes invalid code, or code that needs buffers of its own.
  const Stage stage = module.interface.stage;
  if (stage != Stage::compute && stage != Stage::vertex && stage != Stage::fragment) {
    return {.failure = fmt::format("it is a shader of the {} stage", name_of(stage))};
  }
  // For these, SPIRV-Cross would skip instructions or write types that the language lacks.
  const std::vector<std::string>& features = module.interface.features;
  for (const std::string& feature : features) {
    const bool bytes = feature == "shaderInt8" || feature.ends_with("8BitAccess") ||
                       feature == "storagePushConstant8";
    if (feature.starts_with("cooperative") || feature == "rayQuery" ||
        (bytes && language == CrossLanguage::hlsl)) {
      return {.failure = "it needs " + feature};
    }
    // It would abort on the first, and give every view the index 0.
    if (language == CrossLanguage::msl &&
        (feature == "runtimeDescriptorArray" || feature == "multiview")) {
      return {.failure = "it needs " + feature};
    }
  }
  for (const uint32_t step : module.interface.workgroup_size) {
    if (language == CrossLanguage::hlsl && module.interface.steps[step].op > Operator::constant) {
      return {.failure = "its workgroup size is computed from a constant; give it one of its own"};
    }
  }
  try {
    CrossCompiled result = to_language(module, language);
    // It leaves a comment in place of an instruction that it does not know.
    constexpr std::string_view kGap = "// unimplemented ";
    if (const size_t at = result.text.find(kGap); at != std::string::npos) {
      const size_t start = at + kGap.size();
      std::string what = result.text.substr(start, result.text.find('\n', start) - start);
      if (what.starts_with("op ")) what = opcode_name(std::stoul(what.substr(3)));
      result.failure = "the linked SPIRV-Cross lacks " + what;
    }
    // For a built-in that it does not know, it makes up a name.
    if (result.failure.empty()) result.failure = missing_builtin(result.text, "gl_BuiltIn_");
    return result;
  } catch (const spirv_cross::CompilerError& error) {
    std::string failure = missing_builtin(error.what(), "builtin in HLSL: ");
    if (!failure.empty()) return {.failure = std::move(failure)};
    return {.failure = fmt::format("SPIRV-Cross says: {}{}{}", error.what(),
                                   features.empty() ? "" : " The kernel needs ",
                                   fmt::join(features, ", "))};
  } catch (const Error& error) {
    return {.failure = error.diagnostics()[0].text};
  }
}

}  // namespace

std::vector<CrossCompiled> cross_compile(const Library& library, CrossLanguage language,
                                         unsigned jobs) {
  const std::vector<const LibraryKernel*> kernels = library.kernels();
  std::vector<CrossCompiled> results(kernels.size());
  parallel_for(kernels.size(), jobs,
               [&](size_t i) { results[i] = try_cross(*kernels[i]->module, language); });
  return results;
}

}  // namespace shadergen::tool

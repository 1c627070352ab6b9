#include "compile/optimize/validate.hpp"

#include <map>
#include <spirv-tools/libspirv.hpp>

#include "base/text.hpp"
#include "compile/optimize/environment.hpp"
#include "platform/arena.hpp"
#include "spirv/operands.hpp"

namespace shadergen::tool {
namespace {

// The last debug line before the instruction that is `index`th, counting from 1.
Location line_before(const Words& module, size_t index) {
  std::map<spirv::Id, std::string_view> strings;
  Location where;
  size_t seen = 0;
  for (const spirv::Instruction instruction : spirv::Instructions(module)) {
    if (++seen >= index) break;
    if (const auto text = instruction.as<spirv::OpString>()) strings[text.result()] = text.string();
    if (const auto line = instruction.as<spirv::OpLine>()) {
      where = {std::string(strings[line.file()]), line.line()};
    }
  }
  return where;
}

}  // namespace

std::optional<Diagnostic> validate(const Words& module, const CompileOptions& options) {
  const ArenaScope arena;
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

}  // namespace shadergen::tool

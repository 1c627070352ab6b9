#include "emit/executorch/registry.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "emit/cpp/embed.hpp"
#include "emit/cpp/names.hpp"

namespace shadergen::tool {
namespace {

using emission::literal_of;

// A table and a loop compile in a fraction of the time that a call for each kernel takes.
constexpr std::string_view kRegistry = R"(// {notice}

#include <executorch/backends/vulkan/runtime/api/ShaderRegistry.h>

#include <cstdint>
#include <vector>

{code}
namespace {{

using namespace vkcompute;

struct Shader {{
  const char* name;
  uint32_t offset;
  uint32_t bytes;
  const char* layout;  // a letter for each binding
  uint32_t tile[3];
  bool int16, storage_16bit, storage_8bit, integer_dot_product, int64, float64;
  uint32_t subgroup_size;
}};

const Shader shaders[] = {{
{rows}}};

VkDescriptorType descriptor_type(char letter) {{
  switch (letter) {{
{cases}    default: return VK_DESCRIPTOR_TYPE_MAX_ENUM;
  }}
}}

void register_all() {{
  for (const Shader& s : shaders) {{
    std::vector<VkDescriptorType> layout;
    for (const char* letter = s.layout; *letter; ++letter) layout.push_back(descriptor_type(*letter));
    api::shader_registry().register_shader(vkapi::ShaderInfo(
        s.name, reinterpret_cast<const uint32_t*>(&{symbol}) + s.offset / 4, s.bytes, layout,
        {{s.tile[0], s.tile[1], s.tile[2]}}, s.int16, s.storage_16bit, s.storage_8bit,
        s.integer_dot_product, s.int64, s.float64, s.subgroup_size));
  }}
{dispatches}}}

const api::ShaderRegisterInit registration(&register_all);

}}  // namespace
)";

struct DescriptorType {
  BindingKind kind;
  char letter;
  std::string_view name;
};

constexpr std::array<DescriptorType, 4> kDescriptorTypes{
    {{BindingKind::storage_buffer, 'b', "STORAGE_BUFFER"},
     {BindingKind::uniform_buffer, 'u', "UNIFORM_BUFFER"},
     {BindingKind::storage_image, 'i', "STORAGE_IMAGE"},
     {BindingKind::combined_image_sampler, 's', "COMBINED_IMAGE_SAMPLER"}}};

// In the order of ShaderInfo's flags.
constexpr std::array<std::string_view, 6> kFlaggedExtensions{
    "GL_EXT_shader_explicit_arithmetic_types_int16",
    "GL_EXT_shader_16bit_storage",
    "GL_EXT_shader_8bit_storage",
    "GL_EXT_integer_dot_product",
    "GL_EXT_shader_explicit_arithmetic_types_int64",
    "GL_EXT_shader_explicit_arithmetic_types_float64"};

// What a shader's own text, without its headers, says to the registry.
struct Annotations {
  std::vector<std::string_view> tile{"1", "1", "1"};
  std::vector<std::string_view> registered_for;  // an op, then dispatch keys
  std::array<bool, kFlaggedExtensions.size()> flags{};
};

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_word_char)) != text.end();) {
    const auto end = std::find_if_not(at, text.end(), is_word_char);
    words.emplace_back(std::exchange(at, end), end);
  }
  return words;
}

Annotations annotations_of(const Expansion& shader) {
  Annotations found;
  const std::string_view text = shader.output.text;
  for (const std::string_view line : split(text, "\n")) {
    const auto words_after = [&](std::string_view start, std::string_view closer) {
      if (!line.starts_with(start)) return std::vector<std::string_view>{};
      return words_in(split(line.substr(start.size()), closer)[0]);
    };
    if (auto words = words_after("#extension ", "/"); words.size() > 1 && words[1] == "require") {
      for (size_t i = 0; i < found.flags.size(); ++i)
        found.flags[i] |= words[0] == kFlaggedExtensions[i];
    }
    if (auto words = words_after(" * REGISTER_FOR = (", ")"); words.size() > 1) {
      found.registered_for = std::move(words);
    }
    if (auto words = words_after(" * TILE_SIZE = (", ")"); !words.empty()) {
      const auto is_number = [](std::string_view word) {
        return std::ranges::all_of(word, is_digit);
      };
      if (words.size() != 3 || !std::ranges::all_of(words, is_number)) {
        fail(shader.position_of(static_cast<size_t>(line.data() - text.data())),
             "TILE_SIZE must be three whole numbers");
      }
      found.tile = std::move(words);
    }
  }
  return found;
}

std::string layout_of(const LibraryKernel& kernel) {
  std::string letters;
  for (const Binding& binding : kernel.module->interface.bindings) {
    const auto type = std::ranges::find(kDescriptorTypes, binding.kind, &DescriptorType::kind);
    if (binding.set != 0 || binding.binding != letters.size() || type == kDescriptorTypes.end()) {
      fail(Location{kernel.units[0].source->path},
           "ExecuTorch cannot bind '{}' of {}: it takes buffers, images and combined samplers, "
           "numbered from 0 without gaps, in set 0",
           binding.name, kernel.name);
    }
    letters += type->letter;
  }
  return letters;
}

}  // namespace

OutputFile executorch_registry(const Library& library, bool assembly) {
  std::string code;
  std::map<Hash, size_t> offsets;
  std::string rows;
  std::string dispatches;
  for (const LibraryKernel* listed : library.kernels()) {
    const LibraryKernel& kernel = *listed;
    const std::string_view bytes = bytes_of(kernel.module->spirv);
    const auto [offset, is_new] = offsets.try_emplace(hash(bytes), code.size());
    if (is_new) code += bytes;
    const std::string name = literal_of(kernel.name);
    const Annotations notes = annotations_of(*kernel.units[0].text);
    rows += fmt::format("  {{{}, {}, {}, \"{}\", {{{}}}, {}, {}}},\n", name, offset->second,
                        bytes.size(), layout_of(kernel), fmt::join(notes.tile, ", "),
                        fmt::join(notes.flags, ", "), kernel.subgroup_size);
    for (size_t i = 1; i < notes.registered_for.size(); ++i) {
      dispatches += fmt::format(
          "  api::shader_registry().register_op_dispatch(\"{}\", api::DispatchKey::{}, {});\n",
          notes.registered_for[0], to_upper(notes.registered_for[i]), name);
    }
  }
  std::string cases;
  for (const DescriptorType& type : kDescriptorTypes) {
    cases += fmt::format("    case '{}': return VK_DESCRIPTOR_TYPE_{};\n", type.letter, type.name);
  }
  // A program may link several libraries, each from a file of the same name.
  const std::string symbol = "shadergen_spirv_" + hash(rows).hex().substr(0, 16);
  return {"spv.cpp",
          fmt::format(kRegistry, fmt::arg("notice", emission::kNotice), fmt::arg("rows", rows),
                      fmt::arg("cases", cases), fmt::arg("symbol", symbol),
                      fmt::arg("code", assembly ? emission::as_assembly(code, symbol)
                                                : emission::as_literals(code, symbol)),
                      fmt::arg("dispatches", dispatches))};
}

}  // namespace shadergen::tool

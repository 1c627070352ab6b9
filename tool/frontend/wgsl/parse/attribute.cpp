#include <algorithm>

#include "base/text.hpp"
#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/parse/parser.hpp"

namespace shadergen::tool::wgsl {
namespace {

struct AttributeRule {
  std::string_view name;
  uint32_t sites;
  uint32_t most_arguments;
  bool takes_words = false;  // rather than expressions
};

constexpr uint32_t kOnInterface = kOnMember | kOnParameter;

// In the order of Attr.
constexpr AttributeRule kAttributeRules[] = {
    {"align", kOnMember, 1},
    {"binding", kOnVariable, 1},
    {"blend_src", kOnMember, 1},
    {"builtin", kOnInterface, 2, true},
    {"compute", kOnFunction, 0},
    {"diagnostic", kOnFunction | kOnStatement, 2},
    {"fragment", kOnFunction, 0},
    {"group", kOnVariable, 1},
    {"id", kOnOverride, 1},
    {"interpolate", kOnInterface, 2, true},
    {"invariant", kOnInterface, 0},
    {"location", kOnInterface, 1},
    {"must_use", kOnFunction, 0},
    {"size", kOnMember, 1},
    {"subgroup_size", kOnFunction, 1},
    {"vertex", kOnFunction, 0},
    {"workgroup_size", kOnFunction, 3},
};

struct EnableExtension {
  std::string_view name;
  bool Extensions::* flag;
};

constexpr EnableExtension kEnableExtensions[] = {
    {"f16", &Extensions::f16},
    {"subgroups", &Extensions::subgroups},
    {"subgroup_size_control", &Extensions::subgroup_size_control},
    {"clip_distances", &Extensions::clip_distances},
    {"dual_source_blending", &Extensions::dual_source_blending},
    {"primitive_index", &Extensions::primitive_index},
};

constexpr std::string_view kLanguageExtensions[] = {
    "buffer_view",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
};

// In the order of FilterSeverity.
constexpr std::string_view kLevelNames[] = {"off", "info", "warning", "error"};

}  // namespace

ArenaRange Parser::attributes() {
  ArenaRange list{static_cast<uint32_t>(program_.attributes.size()), 0};
  for (; at(Tok::at); ++list.count) {
    if (list.count == limit::kAttributes) {
      program_.fail(next_->offset, "there are more attributes than the limit of {}",
                    limit::kAttributes);
    }
    const Attribute parsed = attribute();
    if (parsed.kind != Attr::diagnostic && program_.find(list, parsed.kind) != nullptr) {
      program_.fail(parsed.offset, "@{} is given twice",
                    kAttributeRules[static_cast<size_t>(parsed.kind)].name);
    }
    program_.attributes.push_back(parsed);
  }
  return list;
}

ArenaRange Parser::attributes(AttributeSite site, std::string_view what) {
  const ArenaRange list = attributes();
  check_site(list, site, what);
  return list;
}

void Parser::check_site(ArenaRange attributes, AttributeSite site, std::string_view what) const {
  for (const Attribute& attribute : program_.attributes_in(attributes)) {
    const AttributeRule& rule = kAttributeRules[static_cast<size_t>(attribute.kind)];
    if ((rule.sites & site) == 0) {
      program_.fail(attribute.offset, "@{} does not apply to {}", rule.name, what);
    }
  }
}

Attribute Parser::attribute() {
  const uint32_t offset = (next_++)->offset;
  if (accept(Tok::diagnostic)) return diagnostic_control(offset);
  const std::string_view name = program_.symbols[expect_name("an attribute's name")];
  const auto rule = std::ranges::find(kAttributeRules, name, &AttributeRule::name);
  if (rule == std::end(kAttributeRules)) {
    program_.fail(offset, "unknown attribute '{}'{}", name,
                  did_you_mean(name, names_of(kAttributeRules)));
  }
  Attribute parsed{.kind = static_cast<Attr>(rule - kAttributeRules), .offset = offset};
  if (rule->most_arguments == 0) return parsed;
  expect(Tok::open_paren);
  if (rule->takes_words) {
    uint32_t count = 0;
    do {
      parsed.words[count++] = expect_name();
    } while (accept(Tok::comma) && count < rule->most_arguments && !at(Tok::close_paren));
    expect(Tok::close_paren);
    return parsed;
  }
  parsed.args = expression_list(Tok::close_paren);
  if (parsed.args.count == 0 || parsed.args.count > rule->most_arguments) {
    program_.fail(offset, "@{} takes {}", name,
                  rule->most_arguments == 1 ? "one argument" : "one to three arguments");
  }
  return parsed;
}

Attribute Parser::diagnostic_control(uint32_t offset) {
  expect(Tok::open_paren);
  const auto* level =
      std::ranges::find(kLevelNames, at(Tok::name) ? program_.symbols[next_->data] : "");
  if (level == std::end(kLevelNames)) expected("'error', 'warning', 'info' or 'off'");
  ++next_;
  Attribute parsed{.kind = Attr::diagnostic,
                   .level = static_cast<FilterSeverity>(level - kLevelNames),
                   .offset = offset};
  expect(Tok::comma);
  parsed.words[0] = expect_name("a diagnostic rule");
  if (accept(Tok::dot)) parsed.words[1] = expect_name("a diagnostic rule");
  accept(Tok::comma);
  expect(Tok::close_paren);
  return parsed;
}

void Parser::extension_names(bool enable) {
  do {
    const uint32_t offset = next_->offset;
    const std::string_view name = program_.symbols[expect_name("an extension's name")];
    if (enable) {
      const auto found = std::ranges::find(kEnableExtensions, name, &EnableExtension::name);
      if (found == std::end(kEnableExtensions)) {
        program_.fail(offset, "the extension '{}' is not supported{}", name,
                      did_you_mean(name, names_of(kEnableExtensions)));
      }
      program_.enabled.*found->flag = true;
      program_.enabled.subgroups |= program_.enabled.subgroup_size_control;
    } else if (std::ranges::count(kLanguageExtensions, name) == 0) {
      program_.fail(
          offset, "the language extension '{}' is not supported{}", name,
          did_you_mean(name, {std::begin(kLanguageExtensions), std::end(kLanguageExtensions)}));
    }
  } while (accept(Tok::comma) && !at(Tok::semicolon));
}

}  // namespace shadergen::tool::wgsl

#include "template/dialects/expander.hpp"

#include <array>
#include <unordered_map>
#include <variant>

#include "base/memo.hpp"
#include "template/dialects/markup.hpp"
#include "template/dialects/renderer.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool {
namespace {

using dialect::Block;

// A template's tree, or why it has none.
using ParseResult = std::variant<Block, Diagnostics>;

}  // namespace

ExpansionPtr finished(Expansion expansion, const Source& source) {
  expansion.output.path = source.path;
  expansion.output.text.shrink_to_fit();
  expansion.origins.shrink_to_fit();
  expansion.hash = hash(expansion.output.text);
  return std::make_shared<const Expansion>(std::move(expansion));
}

// What one parser has made of each file.
class ParseCache {
 public:
  explicit ParseCache(Dialect::Parse parse) : parse_(parse) {}

  bool parses(const Source& source) { return std::holds_alternative<Block>(result(source)); }

  const Block& tree(const Source& source) {
    const ParseResult& parsed = result(source);
    if (const auto* faults = std::get_if<Diagnostics>(&parsed)) throw Error(*faults);
    return std::get<Block>(parsed);
  }

  const Outline& outline(const Source& source) {
    return outlines_.get(&source, [&] {
      return parses(source) ? outline_of(tree(source)) : Outline{.complete = false};
    });
  }

  // The expansion of a template that is only text, as most headers are; null for any other.
  const ExpansionPtr& constant(const Source& source) {
    return constants_.get(&source, [&]() -> ExpansionPtr {
      Expansion expansion;
      for (const dialect::TreeNode& node : tree(source)) {
        if (node.kind != dialect::TreeNode::Kind::text) return nullptr;
        expansion.append(node.text, node.where, true, 0);
      }
      return finished(std::move(expansion), source);
    });
  }

 private:
  const ParseResult& result(const Source& source) {
    return results_.get(&source, [&]() -> ParseResult {
      // No variant pays for this, or the first to come would meet its limit sooner than the others.
      lang::Budget budget(lang::kMaxSteps, "reading one file");
      const lang::Meter meter(budget);
      try {
        return parse_(source);
      } catch (const Error& error) {
        return error.diagnostics();
      }
    });
  }

  Dialect::Parse parse_;
  Memo<const Source*, ParseResult> results_;
  Memo<const Source*, ExpansionPtr> constants_;
  Memo<const Source*, Outline> outlines_;
};

struct Expander::Caches {
  std::array<Memo<const Source*, dialect::Markup>, 2> markup;  // by language
  std::unordered_map<Dialect::Parse, ParseCache> by_parser;    // its keys never change
};

Expander::Expander() : caches_(std::make_unique<Caches>()) {
  for (const Dialect* row : all_dialects()) {
    if (row->parse != nullptr) caches_->by_parser.try_emplace(row->parse, row->parse);
  }
}

Expander::~Expander() = default;

const Dialect* Expander::dialect_of(const Source& source, Language language,
                                    const lang::Bindings& params) {
  return caches_->markup[static_cast<size_t>(language)]
      .get(&source, [&] { return dialect::Markup(source, language); })
      .detect(params);
}

bool Expander::parses(const Source& source, const Dialect* dialect) {
  return caches_->by_parser.at(dialect->parse).parses(source);
}

const Outline& Expander::outline(const Source& source, const Dialect* dialect) {
  const Dialect* chosen = dialect;
  for (const Dialect* candidate : dialect->candidates) {
    chosen = candidate;
    if (parses(source, candidate)) break;
  }
  return caches_->by_parser.at(chosen->parse).outline(source);
}

ExpansionPtr Expander::expand(const Source& source, const ExpandOptions& options) {
  const Dialect& row = *options.dialect;
  if (row.choose != nullptr) return row.choose(*this, source, options);
  ParseCache& cache = caches_->by_parser.at(row.parse);
  if (const ExpansionPtr& constant = cache.constant(source)) return constant;

  lang::Budget budget = options.budget;
  const lang::Meter meter(budget);
  const dialect::LoadTree load = [&](std::string_view name, const Source& from) -> const Block* {
    const Source* found = options.find(name, from);
    return found != nullptr ? &cache.tree(*found) : nullptr;
  };
  const lang::ScopePtr context = lang::nested_scope(
      row.helpers != nullptr ? row.helpers(options.language, cache.outline(source).names) : nullptr,
      lang::deep_copy(options.params));
  return finished(render(cache.tree(source), *row.semantics, context, load), source);
}

}  // namespace shadergen::tool

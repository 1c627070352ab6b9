#include "template/dialects/expander.hpp"

#include <algorithm>
#include <variant>

#include "base/memo.hpp"
#include "template/dialects/renderer.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool {
namespace {

using dialect::Block;

// A template's tree, or why it has none.
using Parsed = std::variant<Block, Diagnostics>;

ExpansionPtr finished(Expansion expansion, const Source& source) {
  expansion.output.path = source.path;
  expansion.output.text.shrink_to_fit();
  expansion.origins.shrink_to_fit();
  expansion.hash = hash(expansion.output.text);
  return std::make_shared<const Expansion>(std::move(expansion));
}

[[noreturn]] void refuse_difference(const Expansion& tera, const Expansion& jinja) {
  const std::string& text = tera.output.text;
  const auto offset =
      static_cast<size_t>(std::ranges::mismatch(text, jinja.output.text).in1 - text.begin());
  // Where one output is the other cut short, as "2" is of "2.0", the part that goes on is the
  // cause.
  const Position first = tera.position_of(offset);
  const Position second = jinja.position_of(offset);
  const auto reading = [&](std::string_view name, const Expansion& expansion) {
    return Note{.text =
                    fmt::format("{} gives: {}", name, expansion.output.locate(offset).line_text)};
  };
  throw Error(
      Diagnostic{.where = (first.offset <= second.offset ? first : second).locate(),
                 .text = fmt::format("Tera and Jinja2 read this differently; {}", kNameTheDialect),
                 .notes = {reading("tera", tera), reading("jinja2", jinja)}});
}

void add_names(const lang::Expr& expr, Outline& to) {
  if (expr.kind == lang::Expr::Kind::name) to.names.insert(expr.name);
  for (const lang::Expr& operand : expr.operands) add_names(operand, to);
}

void add_file_names(const lang::Expr& expr, Outline& to) {
  if (expr.kind == lang::Expr::Kind::constant && expr.value.is_text()) {
    to.files.push_back(expr.value.text());
  } else if (expr.kind == lang::Expr::Kind::sequence) {
    for (const lang::Expr& operand : expr.operands) add_file_names(operand, to);
  } else {
    to.complete = false;
  }
}

void add_outline(const Block& nodes, Outline& to) {
  using Kind = dialect::Node::Kind;
  for (const dialect::Node& node : nodes) {
    if (node.kind == Kind::include || node.kind == Kind::import) add_file_names(node.exprs[0], to);
    for (const lang::Expr& expr : node.exprs) add_names(expr, to);
    for (const Block& block : node.blocks) add_outline(block, to);
  }
}

// To Tera an undefined name in a condition is false, which hides a misspelling from an author who
// never asked for Tera.
const dialect::Rules& strict_tera_rules() {
  static const dialect::Rules rules = [] {
    dialect::Rules strict = dialect::kTeraRules;
    strict.meaning.conditions_must_be_defined = true;
    return strict;
  }();
  return rules;
}

}  // namespace

struct Expander::Caches {
  std::array<Memo<const Source*, Markup>, 2> markup;  // by language
  std::array<Memo<const Source*, Parsed>, kDialectNames.size()> trees;
  // Of the templates that are only text, which most headers are; null for the others.
  std::array<Memo<const Source*, ExpansionPtr>, kDialectNames.size()> constant;
  std::array<Memo<const Source*, Outline>, kDialectNames.size() + 1> outlines;

  const Parsed& parse(const Source& source, Dialect in) {
    return trees[static_cast<size_t>(in)].get(&source, [&]() -> Parsed {
      // No variant pays for this, or the first to come would meet its limit sooner than the others.
      lang::Budget budget(lang::kMaxSteps, "reading one file");
      const lang::Meter meter(budget);
      try {
        if (in == Dialect::plain) return Block{{.where = {&source, 0}, .text = source.text}};
        return in == Dialect::dollar ? dialect::parse_dollar(source)
                                     : dialect::parse_braces(source, in);
      } catch (const Error& error) {
        return error.diagnostics();
      }
    });
  }

  const Block& tree(const Source& source, Dialect in) {
    const Parsed& parsed = parse(source, in);
    if (const auto* faults = std::get_if<Diagnostics>(&parsed)) throw Error(*faults);
    return std::get<Block>(parsed);
  }

  const Outline& outline(const Source& source, Dialect dialect) {
    return outlines[static_cast<size_t>(dialect)].get(&source, [&] {
      const bool either = dialect == Dialect::tera_or_jinja2;
      const Parsed* parsed = &parse(source, either ? Dialect::jinja2 : dialect);
      if (either && parsed->index() != 0) parsed = &parse(source, Dialect::tera);
      Outline found{.complete = parsed->index() == 0};
      if (found.complete) add_outline(std::get<Block>(*parsed), found);
      return found;
    });
  }

  ExpansionPtr expand(const Source& source, Dialect in, const Reading& reading) {
    lang::Budget budget = reading.budget;
    const lang::Meter meter(budget);
    const Block& nodes = tree(source, in);
    const ExpansionPtr& fixed =
        constant[static_cast<size_t>(in)].get(&source, [&]() -> ExpansionPtr {
          Expansion expansion;
          for (const dialect::Node& node : nodes) {
            if (node.kind != dialect::Node::Kind::text) return nullptr;
            expansion.append(node.text, node.where, true, 0);
          }
          return finished(std::move(expansion), source);
        });
    if (fixed) return fixed;

    const dialect::LoadTree load = [&](std::string_view name, const Source& from) -> const Block* {
      const Source* found = reading.find(name, from);
      return found != nullptr ? &tree(*found, in) : nullptr;
    };
    const bool dollar = in == Dialect::dollar;
    const auto context = lang::nested_scope(
        dollar ? dialect::dollar_helpers(reading.language, outline(source, in).names) : nullptr,
        lang::deep_copy(reading.params));
    const dialect::Rules& rules = dollar                             ? dialect::kDollarRules
                                  : in == Dialect::jinja2            ? dialect::kJinjaRules
                                  : reading.dialect == Dialect::tera ? dialect::kTeraRules
                                                                     : strict_tera_rules();
    return finished(render(nodes, rules, context, load), source);
  }

  bool works_as_tera(const Source& source, Reading reading) {
    reading.dialect = Dialect::tera;
    try {
      return expand(source, Dialect::tera, reading) != nullptr;
    } catch (const Error&) {
      return false;
    }
  }

  ExpansionPtr expand_either(const Source& source, const Reading& reading) {
    struct Attempt {
      Dialect in;
      ExpansionPtr result;
      Diagnostic fault;
    };
    std::array<Attempt, 2> attempts{{{Dialect::jinja2}, {Dialect::tera}}};
    for (Attempt& attempt : attempts) {
      try {
        attempt.result = expand(source, attempt.in, reading);
      } catch (const lang::OutOfSteps&) {
        throw;
      } catch (const Error& error) {
        attempt.fault = error.diagnostics().front();
      }
    }
    const auto& [jinja, tera] = attempts;
    if (jinja.result && tera.result && jinja.result->hash != tera.result->hash) {
      refuse_difference(*tera.result, *jinja.result);
    }
    if (jinja.result || tera.result) return jinja.result ? jinja.result : tera.result;

    if (works_as_tera(source, reading)) {
      Diagnostic fault = tera.fault;
      fault.notes.push_back(
          {.text = fmt::format("if this is Tera, which takes that as false, {}", kNameTheDialect)});
      throw Error(std::move(fault));
    }

    // The reading that got further is likelier to be the author's.
    const auto progress = [&](const Attempt& attempt) {
      return std::pair(parse(source, attempt.in).index() == 0, attempt.fault.where.line);
    };
    const bool tera_first = progress(tera) > progress(jinja);
    Diagnostic fault = (tera_first ? tera : jinja).fault;
    const Diagnostic& other = (tera_first ? jinja : tera).fault;
    if (other.where.line != fault.where.line) {
      fault.notes.push_back(
          {other.where, fmt::format("read as {}: {}", tera_first ? "jinja2" : "tera", other.text)});
    }
    throw Error(std::move(fault));
  }
};

Expander::Expander() : caches_(std::make_unique<Caches>()) {}
Expander::~Expander() = default;

Dialect Expander::dialect_of(const Source& source, Language language,
                             const lang::Bindings& params) {
  return caches_->markup[static_cast<size_t>(language)]
      .get(&source, [&] { return Markup(source, language); })
      .dialect(params);
}

const Outline& Expander::outline(const Source& source, Dialect dialect) {
  return caches_->outline(source, dialect);
}

ExpansionPtr Expander::expand(const Source& source, const Reading& reading) {
  if (reading.dialect == Dialect::tera_or_jinja2) return caches_->expand_either(source, reading);
  return caches_->expand(source, reading.dialect, reading);
}

}  // namespace shadergen::tool

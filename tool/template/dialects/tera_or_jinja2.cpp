#include <algorithm>
#include <array>

#include "template/dialects/braces/markup.hpp"
#include "template/dialects/expander.hpp"
#include "template/dialects/jinja2/jinja2.hpp"
#include "template/dialects/tera/tera.hpp"

// A file with braces that names no dialect is expanded as both Jinja2 and Tera. It is accepted if
// only one of them works, or if they agree.
namespace shadergen::tool::dialect {
namespace {

constexpr std::array kBraceCandidates{&kJinja2, &kStrictTera};

struct Attempt {
  const Dialect* dialect = nullptr;
  ExpansionPtr result;  // null if it failed
  Diagnostic fault;
};

[[noreturn]] void refuse_difference(const Expansion& tera, const Expansion& jinja) {
  const std::string& text = tera.output.text;
  const auto offset =
      static_cast<size_t>(std::ranges::mismatch(text, jinja.output.text).in1 - text.begin());
  // Where one output is the other cut short, as "2" is of "2.0", the part that goes on is the
  // cause.
  const Position first = tera.position_of(offset);
  const Position second = jinja.position_of(offset);
  const auto gives = [&](std::string_view name, const Expansion& expansion) {
    return Note{.text =
                    fmt::format("{} gives: {}", name, expansion.output.locate(offset).line_text)};
  };
  throw Error(
      Diagnostic{.where = (first.offset <= second.offset ? first : second).locate(),
                 .text = fmt::format("Tera and Jinja2 read this differently; {}", kNameTheDialect),
                 .notes = {gives("tera", tera), gives("jinja2", jinja)}});
}

ExpansionPtr expand_as(const Dialect* dialect, Expander& expander, const Source& source,
                       ExpandOptions options) {
  options.dialect = dialect;
  return expander.expand(source, options);
}

Attempt attempt_as(const Dialect* dialect, Expander& expander, const Source& source,
                   const ExpandOptions& options) {
  try {
    return {dialect, expand_as(dialect, expander, source, options)};
  } catch (const lang::OutOfSteps&) {
    throw;
  } catch (const Error& error) {
    return {dialect, nullptr, error.diagnostics().front()};
  }
}

bool works_as_tera(Expander& expander, const Source& source, const ExpandOptions& options) {
  try {
    return expand_as(&kTera, expander, source, options) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

ExpansionPtr expand_as_both(Expander& expander, const Source& source,
                            const ExpandOptions& options) {
  const Attempt jinja = attempt_as(&kJinja2, expander, source, options);
  const Attempt tera = attempt_as(&kStrictTera, expander, source, options);
  if (jinja.result && tera.result && jinja.result->hash != tera.result->hash) {
    refuse_difference(*tera.result, *jinja.result);
  }
  if (jinja.result || tera.result) return jinja.result ? jinja.result : tera.result;

  if (works_as_tera(expander, source, options)) {
    Diagnostic fault = tera.fault;
    fault.notes.push_back(
        {.text = fmt::format("if this is Tera, which takes that as false, {}", kNameTheDialect)});
    throw Error(std::move(fault));
  }

  // The dialect that got further is likelier to be the author's.
  const auto progress = [&](const Attempt& attempt) {
    return std::pair(expander.parses(source, attempt.dialect), attempt.fault.where.line);
  };
  const bool tera_first = progress(tera) > progress(jinja);
  Diagnostic fault = (tera_first ? tera : jinja).fault;
  const Attempt& other = tera_first ? jinja : tera;
  if (other.fault.where.line != fault.where.line) {
    fault.notes.push_back(
        {other.fault.where, fmt::format("read as {}: {}", other.dialect->name, other.fault.text)});
  }
  throw Error(std::move(fault));
}

}  // namespace

constinit const Dialect kTeraOrJinja2{
    .markup = &kBraceMarkup, .candidates = kBraceCandidates, .choose = expand_as_both};

}  // namespace shadergen::tool::dialect

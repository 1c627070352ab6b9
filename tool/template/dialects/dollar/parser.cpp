#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "template/dialects/dollar/dollar.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/modules.hpp"
#include "template/lang/parser.hpp"

// Lines that start with '$' are statements, with blocks by indentation as in Python. A block's
// extra indentation is not part of the text that it writes.
namespace shadergen::tool::dialect {
namespace {

using lang::Expr;
using lang::Parser;

bool is_lint_marker(std::string_view content) {
  if (!content.starts_with("//")) return false;
  const std::string_view words = trim_left(content.substr(2));
  return words.starts_with("NOLINT") ||
         (words.starts_with("LINT") && (words.size() == 4 || !is_word_char(words[4])));
}

class DollarParser {
 public:
  explicit DollarParser(const Source& source) : source_(source), text_(source.text) {}

  Block run() { return block("", 0, 0); }

 private:
  struct Line {
    size_t start = 0;
    std::string_view indent;
    std::string_view content;  // empty for a blank line

    size_t content_start() const { return start + indent.size(); }
    size_t end() const { return content_start() + content.size(); }
    bool is_statement() const {
      return content.starts_with('$') && !content.starts_with("${") && !content.starts_with("$<");
    }
  };

  Line line_at(size_t start) const {
    const std::string_view all = text_.substr(start, text_.find('\n', start) - start);
    const std::string_view content = trim_left(all);
    return {start, all.substr(0, all.size() - content.size()), content};
  }

  // Blank lines have no say in the structure: they go with the next line that has.
  std::optional<Line> next_solid_line() const {
    for (size_t start = at_; start < text_.size();) {
      const Line line = line_at(start);
      lang::located({&source_, start}, [&] { lang::spend(1 + line.indent.size() / 64); });
      if (!line.content.empty() && !is_lint_marker(line.content)) return line;
      start = line.end() + 1;
    }
    return std::nullopt;
  }

  Block block(std::string_view indent, size_t dropped, size_t depth) {
    if (depth > lang::kMaxNesting) {
      fail(Position{&source_, at_}, "blocks nest deeper than the limit of {}", lang::kMaxNesting);
    }
    Block nodes;
    while (at_ < text_.size()) {
      const std::optional<Line> solid = next_solid_line();
      if (solid && !solid->indent.starts_with(indent)) {
        if (indent.starts_with(solid->indent)) break;
        fail(Position{&source_, solid->content_start()},
             "this line and the block above it are indented with different mixes of tabs and "
             "spaces, so it is unclear whether the line is in the block");
      }
      while (at_ < (solid ? solid->start : text_.size())) text_line(nodes, line_at(at_), dropped);
      if (solid && solid->is_statement()) {
        statement(nodes, *solid, dropped, depth);
      } else if (solid) {
        text_line(nodes, *solid, dropped);
      }
    }
    return nodes;
  }

  void add_text(Block& nodes, size_t begin, size_t end) const {
    if (begin == end) return;
    const std::string_view piece = text_.substr(begin, end - begin);
    if (!nodes.empty() && nodes.back().kind == TreeNode::Kind::text &&
        nodes.back().text.data() + nodes.back().text.size() == piece.data()) {
      nodes.back().text = {nodes.back().text.data(), nodes.back().text.size() + piece.size()};
    } else {
      lang::located({&source_, begin}, [] { lang::spend(lang::kParseSteps); });
      nodes.push_back({.where = {&source_, begin}, .text = piece});
    }
  }

  void text_line(Block& nodes, const Line& line, size_t dropped) {
    at_ = line.end() + 1;
    if (is_lint_marker(line.content)) return;
    const std::string_view text = text_.substr(0, line.end());
    size_t begin = line.start + std::min(dropped, line.indent.size());
    for (size_t at = begin; at + 1 < text.size(); ++at) {
      if (text[at] == '\\' && text[at + 1] == '\\') {
        add_text(nodes, begin, ++at);
        begin = at + 1;
      } else if (text[at] == '$' && (text[at + 1] == '{' || text[at + 1] == '<')) {
        add_text(nodes, begin, at);
        const lang::LexOptions rules{.closers = {text[at + 1] == '{' ? "}" : ">"}};
        Parser parser(source_, lang::tokenize(source_, at + 2, text.size(), rules));
        nodes.push_back({.kind = TreeNode::Kind::output, .where = {&source_, at}});
        nodes.back().exprs.push_back(
            lang::located(parser.here(), [&] { return parser.expression_list(); }));
        at = parser.expect_end().offset;
        begin = at + 1;
      }
    }
    add_text(nodes, begin, std::min(at_, text_.size()));
    if (at_ > text_.size()) nodes.push_back({.where = {&source_, line.end()}, .text = "\n"});
  }

  void statement(Block& nodes, const Line& line, size_t dropped, size_t depth) {
    auto tokens = lang::tokenize(source_, line.content_start(), text_.size(),
                                 {.closers = {"\n"}, .dollars = true});
    at_ = tokens.back().offset + 1;
    Parser parser(source_, std::move(tokens));
    lang::located(parser.here(), [&] {
      TreeNode* const owner = block_header(nodes, parser);
      if (owner == nullptr) return simple_statements(nodes, parser);
      parser.expect(":");
      const auto outer = std::pair(in_loop_, in_function_);
      if (owner->kind != TreeNode::Kind::branch) in_loop_ = owner->kind != TreeNode::Kind::function;
      in_function_ |= owner->kind == TreeNode::Kind::function;
      Block body;
      if (parser.at_end()) {
        body = indented_block(line, dropped, depth);
      } else {
        simple_statements(body, parser);
      }
      owner->blocks.push_back(std::move(body));
      std::tie(in_loop_, in_function_) = outer;
    });
  }

  Block indented_block(const Line& header, size_t dropped, size_t depth) {
    const std::optional<Line> first = next_solid_line();
    if (!first || !first->indent.starts_with(header.indent) || first->indent == header.indent) {
      fail(Position{&source_, header.content_start()},
           "expected a block under this line, indented further and with the same mix of tabs and "
           "spaces");
    }
    return block(first->indent, dropped + first->indent.size() - header.indent.size(), depth + 1);
  }

  // The node that the statement's block belongs to, or null if it opens none.
  static TreeNode* block_header(Block& nodes, Parser& parser) {
    const Position where = parser.here();
    if (parser.at("elif") || parser.at("else")) {
      const auto is_blank = [](const TreeNode& node) {
        return node.kind == TreeNode::Kind::text && trim(node.text).empty();
      };
      while (!nodes.empty() && is_blank(nodes.back())) nodes.pop_back();
      if (nodes.empty() || nodes.back().kind != TreeNode::Kind::branch ||
          nodes.back().blocks.size() > nodes.back().exprs.size()) {
        fail(where, "this '${}' follows no '$if' block", parser.peek().text);
      }
      if (parser.expect_name() == "elif") nodes.back().exprs.push_back(parser.expression());
      return &nodes.back();
    }
    TreeNode node{.where = where};
    if (parser.at("if") || parser.at("while")) {
      node.kind = parser.expect_name() == "if" ? TreeNode::Kind::branch : TreeNode::Kind::repeat;
      node.exprs.push_back(parser.expression());
    } else if (parser.accept("for")) {
      node.kind = TreeNode::Kind::for_each;
      node.exprs.push_back(parser.target_list());
      parser.expect("in");
      node.exprs.push_back(parser.expression_list());
    } else if (parser.accept("def")) {
      function_header(node, parser);
    } else {
      return nullptr;
    }
    return &nodes.emplace_back(std::move(node));
  }

  static Expr variable(Parser& parser) {
    return {.kind = Expr::Kind::name, .where = parser.here(), .name = parser.expect_name()};
  }

  static void function_header(TreeNode& node, Parser& parser) {
    node.kind = TreeNode::Kind::function;
    node.text = parser.peek().text;
    parser.expect_name();
    parser.expect("(");
    while (!parser.accept(")")) {
      Expr& parameter = node.exprs.emplace_back(variable(parser));
      if (parser.accept("=")) {
        parameter.kind = Expr::Kind::keyword;
        Parser::append(parameter, parser.expression());
      }
      if (!parser.at(")")) parser.expect(",");
    }
  }

  static void raise_statement(TreeNode& node, Parser& parser) {
    node.kind = TreeNode::Kind::raise;
    node.text = parser.peek().text;
    parser.expect_name();
    if (!parser.accept("(")) return;
    Expr call;
    parser.arguments(call);
    node.exprs = std::move(call.operands);
  }

  // `import a as b, c` and `from a import b as c, d`, as assignments.
  static void import_statement(Block& nodes, Parser& parser) {
    std::optional<lang::Value> module;
    if (parser.accept("from")) module = lang::python_module(parser.expect_name());
    parser.expect("import");
    do {
      const Expr taken = variable(parser);
      const lang::Value value =
          module ? lang::module_member(*module, taken.name) : lang::python_module(taken.name);
      TreeNode& node =
          nodes.emplace_back(TreeNode{.kind = TreeNode::Kind::assign, .where = taken.where});
      node.exprs.push_back(parser.accept("as") ? variable(parser) : taken);
      node.exprs.push_back(Parser::constant(taken.where, value));
    } while (parser.accept(","));
  }

  void simple_statements(Block& nodes, Parser& parser) const {
    while (!parser.at_end()) {
      if (!parser.accept("pass")) simple_statement(nodes, parser);
      if (!parser.accept(";")) parser.expect_end();
    }
  }

  void simple_statement(Block& nodes, Parser& parser) const {
    if (parser.at("import") || parser.at("from")) return import_statement(nodes, parser);
    TreeNode node{.kind = TreeNode::Kind::evaluate, .where = parser.here()};
    if (parser.at("break") || parser.at("continue")) {
      if (!in_loop_) fail(node.where, "'{}' is outside any loop", parser.peek().text);
      node.kind = parser.expect_name() == "break" ? TreeNode::Kind::break_loop
                                                  : TreeNode::Kind::continue_loop;
    } else if (parser.accept("raise")) {
      raise_statement(node, parser);
    } else if (parser.accept("return")) {
      if (!in_function_) fail(node.where, "'return' is outside any function");
      node.kind = TreeNode::Kind::return_from_function;
      if (!parser.at_end() && !parser.at(";")) node.exprs.push_back(parser.expression_list());
    } else if (parser.accept("assert")) {
      node.kind = TreeNode::Kind::check;
      node.exprs.push_back(parser.expression());
      if (parser.accept(",")) node.exprs.push_back(parser.expression());
    } else {
      node.exprs.push_back(parser.expression_list());
      if (std::optional<Expr> updated = augmented(nodes, parser, node.exprs[0])) {
        node.exprs.push_back(*std::move(updated));
      }
      while (parser.accept("=")) node.exprs.push_back(parser.expression_list());
      if (node.exprs.size() > 1) node.kind = TreeNode::Kind::assign;
    }
    nodes.push_back(std::move(node));
  }

  // Moves the container and the index of `target` into variables that no template can spell, so
  // that each is computed once.
  static void hoist_parts(Block& nodes, Expr& target) {
    for (size_t i = 0; i < target.operands.size(); ++i) {
      Expr& part = target.operands[i];
      const Expr held{.kind = Expr::Kind::name, .where = part.where, .name = fmt::format(" {}", i)};
      TreeNode& assignment =
          nodes.emplace_back(TreeNode{.kind = TreeNode::Kind::assign, .where = part.where});
      assignment.exprs.push_back(held);
      assignment.exprs.push_back(std::exchange(part, held));
    }
  }

  // For `x += 1`, the expression `x + 1`, marked to extend a list in place.
  static std::optional<Expr> augmented(Block& nodes, Parser& parser, Expr& target) {
    const Position where = parser.here();
    for (int code = 0; code <= static_cast<int>(lang::Operator::bit_xor); ++code) {
      const auto op = static_cast<lang::Operator>(code);
      if (!parser.accept(std::string(spelling(op)) + '=')) continue;
      if (target.kind == Expr::Kind::index) hoist_parts(nodes, target);
      return Parser::binary(op == lang::Operator::add ? lang::Operator::add_in_place : op, where,
                            target, parser.expression_list());
    }
    return std::nullopt;
  }

  const Source& source_;
  std::string_view text_;
  size_t at_ = 0;  // the start of the next line
  bool in_loop_ = false;
  bool in_function_ = false;
};

}  // namespace

Block parse_dollar(const Source& source) { return DollarParser(source).run(); }

}  // namespace shadergen::tool::dialect

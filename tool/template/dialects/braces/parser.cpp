#include "template/dialects/braces/parser.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "template/dialects/braces/markup.hpp"
#include "template/lang/meter.hpp"

// The tags of Jinja2 and Tera.
namespace shadergen::tool::dialect {
namespace {

using lang::Expr;
using Tag = std::unique_ptr<BraceGrammar>;

class BraceParser {
 public:
  BraceParser(const Source& source, const BraceSyntax& syntax)
      : source_(source), text_(source.text), syntax_(syntax) {}

  Block run() {
    Block nodes;
    block(nodes, {}, {});
    return nodes;
  }

 private:
  struct Statement {
    std::string_view name;
    void (BraceParser::*parse)(TreeNode&, BraceGrammar&);
  };

  // Reads up to a tag that starts with one of `enders`, and returns that tag with its first word
  // still unread.
  Tag block(Block& nodes, Position opener, std::initializer_list<std::string_view> enders) {
    if (++depth_ > lang::kMaxNesting) {
      fail(opener, "blocks nest deeper than the limit of {}", lang::kMaxNesting);
    }
    for (size_t open = next_opener(); open != std::string_view::npos; open = next_opener()) {
      const Position where{&source_, open};
      lang::located(where, [] { lang::spend(2 * lang::kParseSteps); });
      const char kind = text_[open + 1];
      const size_t begin = open + 2 + (is_control(open + 2) ? 1 : 0);
      add_text(nodes, open, text_[begin - 1] == '-');
      if (kind == '#') {
        const size_t close = text_.find("#}", begin);
        if (close == std::string_view::npos) fail(where, "this comment is never closed");
        resume(close + 2, close > begin && text_[close - 1] == '-');
        continue;
      }
      Tag tag = open_tag(begin, kind);
      note_special_names(*tag);
      if (kind == '%' && std::ranges::count(enders, tag->peek().text) != 0) {
        --depth_;
        return tag;
      }
      TreeNode node{.kind = TreeNode::Kind::output, .where = where};
      lang::located(where, [&] {
        if (kind == '%') return statement(node, *tag, nodes);
        node.exprs.push_back(value(*tag));
        close(*tag);
      });
      nodes.push_back(std::move(node));
    }
    if (enders.size() != 0) fail(opener, "expected '{{% {} %}}' to close this", *enders.begin());
    add_text(nodes, text_.size(), false);
    return nullptr;
  }

  size_t next_opener() const {
    for (size_t at = text_.find('{', at_); at != std::string_view::npos;
         at = text_.find('{', at + 1)) {
      const std::string_view rest = text_.substr(at);
      if (rest.starts_with("{%") || rest.starts_with("{#")) return at;
      if (rest.starts_with("{{") && !opens_initializer(rest) && !rest.starts_with("{{%")) return at;
    }
    return std::string_view::npos;
  }

  bool is_control(size_t at) const {
    return at < text_.size() &&
           (text_[at] == '-' || (text_[at] == '+' && syntax_.plus_keeps_blanks));
  }

  Tag open_tag(size_t begin, char kind) const {
    lang::LexOptions options{
        .closers = {"%}", "-%}", "+%}"}, .python = false, .escapes = syntax_.string_escapes};
    if (kind == '{') options.closers = {"}}", "-}}"};
    return syntax_.grammar(source_, tokenize(source_, begin, text_.size(), options));
  }

  void add_text(Block& nodes, size_t end, bool trim_end) const {
    std::string_view piece = text_.substr(at_, end - at_);
    if (trim_end) piece = trim_right(piece);
    if (!piece.empty()) nodes.push_back({.where = {&source_, at_}, .text = piece});
  }

  void resume(size_t at, bool skip_space) {
    at_ = skip_space ? text_.size() - trim_left(text_.substr(at)).size() : at;
  }

  void close(const BraceGrammar& tag) {
    const lang::Token& closer = tag.expect_end();
    resume(closer.offset + closer.text.size(), closer.text.starts_with('-'));
  }

  Expr value(BraceGrammar& tag) const {
    return syntax_.bare_tuples ? tag.expression_list() : tag.expression();
  }

  // Closes `tag`, and reads the block that it opens.
  Tag body(TreeNode& node, const BraceGrammar& tag,
           std::initializer_list<std::string_view> enders) {
    close(tag);
    return block(node.blocks.emplace_back(), node.where, enders);
  }

  void finish(const Tag& ender) {
    if (ender->expect_name() == "endmacro" && syntax_.named_endmacro && !ender->at_end())
      ender->expect_name();
    close(*ender);
  }

  // A block that runs apart from the loops around it.
  void own_body(TreeNode& node, const BraceGrammar& tag, std::string_view ender) {
    const size_t loops = std::exchange(loops_, 0);
    finish(body(node, tag, {ender}));
    loops_ = loops;
  }

  // These variables exist only where a block uses them.
  void note_special_names(const BraceGrammar& tag) {
    for (size_t i = 0; tag.peek(i).kind != lang::Token::Kind::end; ++i) {
      if (i > 0 && tag.at(".", i - 1)) continue;
      if (tag.at("loop", i) || (syntax_.loop_reaches_includes && tag.at("include", i)))
        ++loop_uses_;
      if (tag.at("varargs", i) || tag.at("kwargs", i)) ++rest_uses_;
    }
  }

  void statement(TreeNode& node, BraceGrammar& tag, Block& earlier) {
    static constexpr auto kStatements = std::to_array<Statement>({
        {"if", &BraceParser::branch},
        {"for", &BraceParser::for_each},
        {"break", &BraceParser::jump},
        {"continue", &BraceParser::jump},
        {"set", &BraceParser::set},
        {"set_global", &BraceParser::set},
        {"include", &BraceParser::include},
        {"import", &BraceParser::import_all},
        {"from", &BraceParser::import_names},
        {"macro", &BraceParser::macro},
        {"call", &BraceParser::call},
        {"filter", &BraceParser::filter},
        {"with", &BraceParser::with},
        {"do", &BraceParser::evaluate},
        {"raw", &BraceParser::raw},
    });
    if (tag.peek().kind != lang::Token::Kind::name) tag.expected("the name of a tag");
    const Position where = tag.here();
    keyword_ = tag.expect_name();
    if (syntax_.imports_drop_blanks && keyword_ == "import" && !earlier.empty() &&
        trim(earlier.back().text).empty() && earlier.back().kind == TreeNode::Kind::text) {
      earlier.pop_back();
    }
    const auto found = std::ranges::find(kStatements, keyword_, &Statement::name);
    if (found != kStatements.end() && std::ranges::count(syntax_.tags, keyword_) != 0) {
      return (this->*found->parse)(node, tag);
    }
    if (keyword_ == "extends" || keyword_ == "block") {
      fail(where, "template inheritance is not supported; use 'include' or a macro");
    }
    if (keyword_.starts_with("end") || keyword_ == "else" || keyword_ == "elif") {
      fail(where, "'{}' does not belong to the block that is open here", keyword_);
    }
    fail(where, "{} has no tag '{}'{}", syntax_.name, keyword_,
         did_you_mean(keyword_, {syntax_.tags.begin(), syntax_.tags.end()}));
  }

  void branch(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::branch;
    node.exprs.push_back(tag.condition());
    Tag next = body(node, tag, {"endif", "elif", "else"});
    while (next->accept("elif")) {
      node.exprs.push_back(next->condition());
      next = body(node, *next, {"endif", "elif", "else"});
    }
    if (next->accept("else")) next = body(node, *next, {"endif"});
    finish(next);
  }

  void for_each(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::for_each;
    node.exprs.push_back(tag.target_list());
    tag.expect("in");
    node.exprs.push_back(tag.disjunction());
    if (syntax_.loop_filters && tag.accept("if")) node.exprs.push_back(tag.expression());
    if (tag.at("recursive")) fail(tag.here(), "recursive loops are not supported; use a macro");
    const size_t uses = loop_uses_;
    ++loops_;
    Tag next = body(node, tag, {"endfor", "else"});
    --loops_;
    node.open_ended = loop_uses_ > uses;
    if (next->accept("else")) next = body(node, *next, {"endfor"});
    finish(next);
  }

  void jump(TreeNode& node, BraceGrammar& tag) {
    if (loops_ == 0) fail(node.where, "'{}' is outside any loop", keyword_);
    node.kind = keyword_ == "break" ? TreeNode::Kind::break_loop : TreeNode::Kind::continue_loop;
    close(tag);
  }

  static Expr captured_name(Position where) {
    return {.kind = Expr::Kind::name, .where = where, .name = std::string(kCaptured)};
  }

  static Expr captured(BraceGrammar& tag, bool starts_with_filter) {
    Expr expr = captured_name(tag.here());
    if (starts_with_filter) expr = tag.filter(std::move(expr));
    while (tag.accept("|")) expr = tag.filter(std::move(expr));
    return expr;
  }

  void set(TreeNode& node, BraceGrammar& tag) {
    node.kind = keyword_ == "set" ? TreeNode::Kind::assign : TreeNode::Kind::assign_global;
    Expr target = tag.target_list();
    if (syntax_.sets_only_names && target.kind != Expr::Kind::name)
      fail(target.where, "Tera sets one name at a time");
    if (!syntax_.sets_only_names && tag.accept(".")) {
      target = BraceGrammar::node(Expr::Kind::index, node.where, std::move(target),
                                  BraceGrammar::constant(node.where, tag.expect_name()));
    }
    if (syntax_.sets_only_names || tag.at("=")) {
      tag.expect("=");
      node.exprs.push_back(std::move(target));
      node.exprs.push_back(value(tag));
      return close(tag);
    }
    node.kind = TreeNode::Kind::capture;
    node.exprs.push_back(captured(tag, false));
    node.exprs.push_back(std::move(target));
    own_body(node, tag, "endset");
  }

  void filter(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::capture;
    node.exprs.push_back(captured(tag, true));
    own_body(node, tag, "endfilter");
  }

  void context_clause(TreeNode& node, BraceGrammar& tag) {
    if (syntax_.context_clauses && (tag.at("with") || tag.at("without"))) {
      node.with_context = tag.expect_name() == "with";
      tag.expect("context");
    }
    close(tag);
  }

  void include(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::include;
    node.exprs.push_back(tag.expression());
    node.optional = tag.accept("ignore");
    if (node.optional) tag.expect("missing");
    context_clause(node, tag);
  }

  static Expr new_name(BraceGrammar& tag) {
    return {.kind = Expr::Kind::name, .where = tag.here(), .name = tag.expect_name()};
  }

  void import_all(TreeNode& node, BraceGrammar& tag) {
    node = {.kind = TreeNode::Kind::import, .where = node.where, .with_context = false};
    node.exprs.push_back(tag.expression());
    tag.expect("as");
    node.exprs.push_back(new_name(tag));
    context_clause(node, tag);
    if (syntax_.imports_drop_blanks) resume(at_, true);
  }

  void import_names(TreeNode& node, BraceGrammar& tag) {
    node = {.kind = TreeNode::Kind::import, .where = node.where, .with_context = false};
    node.exprs.push_back(tag.expression());
    tag.expect("import");
    do {
      Expr taken = new_name(tag);
      BraceGrammar::append(taken, tag.accept("as") ? new_name(tag) : taken);
      taken.kind = Expr::Kind::keyword;
      node.exprs.push_back(std::move(taken));
    } while (tag.accept(","));
    context_clause(node, tag);
  }

  static void parameters(TreeNode& node, BraceGrammar& tag) {
    while (!tag.accept(")")) {
      Expr& parameter = node.exprs.emplace_back(new_name(tag));
      if (tag.accept("=")) {
        parameter.kind = Expr::Kind::keyword;
        BraceGrammar::append(parameter, tag.expression());
      }
      if (!tag.at(")")) tag.expect(",");
    }
  }

  void callable_body(TreeNode& node, const BraceGrammar& tag, std::string_view ender) {
    const size_t uses = rest_uses_;
    own_body(node, tag, ender);
    node.open_ended = syntax_.macros_take_any_arguments || rest_uses_ > uses;
  }

  void macro(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::macro;
    node.text = tag.peek().text;
    tag.expect_name();
    tag.expect("(");
    parameters(node, tag);
    callable_body(node, tag, "endmacro");
  }

  void call(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::call;
    node.text = "caller";
    if (tag.accept("(")) parameters(node, tag);
    Expr& callee = node.exprs.emplace_back(tag.expression());
    if (callee.kind != Expr::Kind::call) fail(callee.where, "expected the call of a macro");
    Expr caller = BraceGrammar::node(Expr::Kind::keyword, node.where, captured_name(node.where));
    caller.name = "caller";
    BraceGrammar::append(callee, std::move(caller));
    callable_body(node, tag, "endcall");
  }

  void with(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::with;
    while (!tag.at_end()) {
      if (!node.exprs.empty()) tag.expect(",");
      node.exprs.push_back(new_name(tag));
      tag.expect("=");
      node.exprs.push_back(tag.expression());
    }
    finish(body(node, tag, {"endwith"}));
  }

  void evaluate(TreeNode& node, BraceGrammar& tag) {
    node.kind = TreeNode::Kind::evaluate;
    node.exprs.push_back(value(tag));
    close(tag);
  }

  void raw(TreeNode& node, BraceGrammar& tag) {
    close(tag);
    for (size_t open = text_.find("{%", at_); open != std::string_view::npos;
         open = text_.find("{%", open + 2)) {
      const size_t begin = open + 2 + (is_control(open + 2) ? 1 : 0);
      const std::string_view word = trim_left(text_.substr(begin));
      if (!word.starts_with("endraw") || !trim_left(word.substr(6), " \t\n+-").starts_with("%}"))
        continue;
      const std::string_view inside = text_.substr(at_, open - at_);
      node = {.where = {&source_, at_},
              .text = text_[begin - 1] == '-' ? trim_right(inside) : inside};
      return finish(open_tag(begin, '%'));
    }
    fail(node.where, "expected '{{% endraw %}}' to close this");
  }

  const Source& source_;
  std::string_view text_;
  const BraceSyntax& syntax_;
  size_t at_ = 0;
  size_t depth_ = 0;
  size_t loops_ = 0;
  size_t loop_uses_ = 0;  // of the name `loop`, so far
  size_t rest_uses_ = 0;  // of `varargs` and `kwargs`
  std::string keyword_;   // of the latest statement
};

}  // namespace

Block parse_braces(const Source& source, const BraceSyntax& syntax) {
  return BraceParser(source, syntax).run();
}

}  // namespace shadergen::tool::dialect

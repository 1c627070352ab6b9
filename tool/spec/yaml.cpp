#include "spec/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <unordered_map>

#include "base/text.hpp"
#include "lang/format.hpp"
#include "lang/library.hpp"
#include "lang/operators.hpp"

namespace shadergen::tool::spec {
namespace {

using lang::Value;

// Whether `text` is `word` in lower case, capitalised, or in upper case.
bool spells(std::string_view text, std::string_view word) {
  return text.size() == word.size() && to_lower(text) == word &&
         (text.substr(1) == word.substr(1) || text == to_upper(word));
}

bool consists_of(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

// As in 1:30, which is 90.
std::optional<Value> sexagesimal(std::string_view digits) {
  const std::vector<std::string_view> parts = split(digits, ":");
  Value total = 0;
  for (const std::string_view& part : parts) {
    const std::string_view whole = &part == &parts.back() ? split(part, ".")[0] : part;
    const auto number =
        consists_of(whole, "0123456789") ? lang::parse_integer(whole, 10) : std::nullopt;
    if (!number || (&part != parts.data() && (whole.size() > 2 || *number >= 60)))
      return std::nullopt;
    const auto real = lang::parse_real(part);
    if (!real || !consists_of(part, "0123456789.")) return std::nullopt;
    total = apply(lang::Operator::add, apply(lang::Operator::multiply, total, 60),
                  whole == part ? Value(*number) : Value(*real));
  }
  if (digits[0] == '0' && total.is_whole()) return std::nullopt;
  return total;
}

std::optional<Value> yaml_number(std::string_view text) {
  const bool has_sign = text[0] == '-' || text[0] == '+';
  const std::string sign = text[0] == '-' ? "-" : "";
  const std::string_view body = text.substr(has_sign ? 1 : 0);
  if (body.starts_with('.') && spells(body.substr(1), "inf"))
    return sign.empty() ? HUGE_VAL : -HUGE_VAL;
  if (text == ".nan" || text == ".NaN" || text == ".NAN") return std::nan("");
  const bool bare_fraction = text.size() > 1 && text[0] == '.' && is_digit(text[1]);
  if (!bare_fraction && (body.empty() || !is_digit(body[0]))) return std::nullopt;

  const std::string digits = replace_all(body, "_", "");
  if (digits.find(':') != std::string::npos) {
    const auto value = sexagesimal(digits);
    return value ? std::optional(apply_sign(text[0], *value)) : std::nullopt;
  }
  const auto whole = [&](size_t prefix, std::string_view letters,
                         int base) -> std::optional<Value> {
    if (digits.size() == prefix || !consists_of(digits.substr(prefix), letters))
      return std::nullopt;
    const auto number = lang::parse_integer(sign + digits, base);
    if (!number) lang::fault("{} does not fit in 64 bits; quote it to pass it on as text", text);
    return *number;
  };
  if (body.starts_with("0x")) return whole(2, "0123456789abcdefABCDEF", 16);
  if (body.starts_with("0b")) return whole(2, "01", 2);
  if (digits.find('.') == std::string::npos) {
    return body[0] == '0' ? whole(0, "01234567", 8) : whole(0, "0123456789", 10);
  }
  // An exponent needs its sign.
  const size_t exponent = digits.find_first_of("eE");
  if (exponent != std::string::npos && digits.find_first_of("+-") != exponent + 1)
    return std::nullopt;
  const auto real = lang::parse_real(sign + digits);
  return real ? std::optional<Value>(*real) : std::nullopt;
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const Source& source) : source_(source) {}

  std::vector<YamlPtr> documents;

  void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(node_at(mark, YamlNode::Kind::scalar), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      fail(position_of(mark), "an alias cannot be used inside its own anchor");
    add(found->second);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlNode node = node_at(mark, YamlNode::Kind::scalar);
    node.text = text;
    lang::reset_steps();
    node.scalar = lang::located(node.position, [&]() -> Value {
      if (tag == "!" || tag == "tag:yaml.org,2002:str") return text;
      if (tag == "tag:yaml.org,2002:float") return lang::call_python("float", {plain_scalar(text)});
      if (tag == "?" || tag == "tag:yaml.org,2002:int" || tag == "tag:yaml.org,2002:bool") {
        return plain_scalar(text);
      }
      lang::fault("the YAML tag '{}' is not supported", tag);
    });
    finish(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(node_at(mark, YamlNode::Kind::list), anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(node_at(mark, YamlNode::Kind::map), anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  Position position_of(const YAML::Mark& mark) const {
    return {&source_, std::min(static_cast<size_t>(std::max(mark.pos, 0)), source_.text.size())};
  }

 private:
  YamlNode node_at(const YAML::Mark& mark, YamlNode::Kind kind) const {
    return {.kind = kind,
            .position = position_of(mark),
            .line = static_cast<uint32_t>(mark.line + 1),
            .column = static_cast<uint32_t>(mark.column + 1)};
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    check_height(node, open_.size());
    open_.emplace_back(std::move(node), anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == YamlNode::Kind::map) node.entries = entries_of(std::exchange(node.items, {}));
    finish(std::move(node), anchor);
  }

  void finish(YamlNode node, YAML::anchor_t anchor) {
    const auto shared = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != 0) anchors_[anchor] = shared;
    add(shared);
  }

  void add(const YamlPtr& node) {
    if (open_.empty()) return documents.push_back(node);
    YamlNode& parent = open_.back().first;
    parent.items.push_back(node);
    parent.weight += node->weight;
    parent.height = std::max(parent.height, node->height + 1);
    check_height(parent, parent.height);
    if (parent.weight > kMaxYamlNodes) {
      fail(parent.position, "with its aliases written out, this is past the limit of {} YAML nodes",
           kMaxYamlNodes);
    }
  }

  static void check_height(const YamlNode& node, size_t height) {
    if (height > lang::kMaxNesting) {
      fail(node.position, "the YAML nests deeper than the limit of {}", lang::kMaxNesting);
    }
  }

  static void merge_into(std::vector<YamlEntry>& merged, const YamlNode& node) {
    if (node.kind == YamlNode::Kind::scalar)
      fail(node.position, "'<<' takes a map or a list of maps");
    // Of a list of maps, the first one wins.
    std::for_each(node.items.rbegin(), node.items.rend(),
                  [&](const YamlPtr& item) { merge_into(merged, *item); });
    merged.insert(merged.end(), node.entries.begin(), node.entries.end());
  }

  static std::vector<YamlEntry> entries_of(const std::vector<YamlPtr>& keys_and_values) {
    std::vector<YamlEntry> all;
    std::vector<YamlEntry> own;
    std::unordered_map<std::string_view, const YamlNode*> seen;
    for (size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
      const YamlPtr& key = keys_and_values[i];
      if (key->kind != YamlNode::Kind::scalar) fail(key->position, "a key must be a plain value");
      if (key->text == "<<") {
        merge_into(all, *keys_and_values[i + 1]);
      } else if (const auto [first, is_new] = seen.emplace(key->text, key.get()); is_new) {
        own.push_back({key, keys_and_values[i + 1]});
      } else {
        throw Error(Diagnostic{.where = key->where(),
                               .text = fmt::format("the key '{}' appears twice", key->text),
                               .notes = {{first->second->where(), "it first appears here"}}});
      }
    }
    if (all.empty()) return own;
    all.insert(all.end(), own.begin(), own.end());
    std::vector<YamlEntry> entries;
    std::unordered_map<std::string_view, size_t> index_of;
    for (const YamlEntry& entry : all) {
      const auto [found, is_new] = index_of.emplace(entry.key->text, entries.size());
      (is_new ? entries.emplace_back() : entries[found->second]) = entry;
    }
    return entries;
  }

  const Source& source_;
  std::vector<std::pair<YamlNode, YAML::anchor_t>> open_;
  std::unordered_map<YAML::anchor_t, YamlPtr> anchors_;
};

}  // namespace

const YamlNode* YamlNode::find(std::string_view key) const {
  for (const YamlEntry& entry : entries) {
    if (entry.key->text == key) return entry.value.get();
  }
  return nullptr;
}

Value YamlNode::value() const {
  if (kind == Kind::scalar) return scalar;
  lang::Items list;
  lang::Dict dict;
  for (const YamlPtr& item : items) list.push_back(item->value());
  for (const YamlEntry& entry : entries)
    dict.entries.emplace_back(entry.key->scalar, entry.value->value());
  return kind == Kind::list ? Value(std::move(list)) : Value(std::move(dict));
}

Location YamlNode::where() const { return position.source->locate(position.offset, line, column); }

Value plain_scalar(std::string_view text) {
  if (text.empty() || text == "~" || spells(text, "null")) return {};
  if (spells(text, "true") || spells(text, "yes") || spells(text, "on")) return true;
  if (spells(text, "false") || spells(text, "no") || spells(text, "off")) return false;
  if (auto number = yaml_number(text)) return *std::move(number);
  return text;
}

std::vector<YamlPtr> parse_yaml(const Source& source) {
  std::istringstream stream(source.text);
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
      // yaml-cpp makes empty documents without end from a stray ','.
      if (builder.documents.size() > source.text.size()) {
        fail(builder.documents.back()->position, "this is not valid YAML");
      }
    }
  } catch (const YAML::Exception& error) {
    const Location where = builder.position_of(error.mark).locate();
    const bool has_tab = trim_left(where.line_text, " ").starts_with('\t');
    fail(where, "this is not valid YAML: {}", has_tab ? "it is indented with a tab" : error.msg);
  }
  return std::move(builder.documents);
}

}  // namespace shadergen::tool::spec

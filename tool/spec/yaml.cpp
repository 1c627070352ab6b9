#include "spec/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "base/text.hpp"
#include "spec/yaml_scalar.hpp"
#include "template/lang/builtins.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::spec {
namespace {

using lang::Value;

[[noreturn]] void refuse_size(Position where) {
  fail(where, "with its aliases written out, the file is past the limit of {} YAML nodes",
       kMaxYamlNodes);
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const Source& source) : latest{&source, 0}, source_(source) {}

  std::vector<YamlPtr> documents;
  Position latest;  // of the last node that was read

  void OnDocumentStart(const YAML::Mark& mark) override {
    anchors_.clear();
    // yaml-cpp starts a new document with whatever does not fit into the one before.
    const Position where = position_of(mark);
    if (!documents.empty() && source_.text.compare(where.offset, 3, "---") != 0) {
      fail(where, "this is not valid YAML: it belongs to nothing above it");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const bool in_list = !open_.empty() && open_.back().first.kind == YamlNode::Kind::list;
    if (in_list && source_.text[position_of(mark).offset] == ',') {
      fail(position_of(mark), "this is not valid YAML: a value is missing before this ','");
    }
    finish(node_at(mark, YamlNode::Kind::scalar), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      fail(position_of(mark), "an alias cannot be used inside its own anchor");
    count(position_of(mark), found->second->weight);
    add(found->second);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlNode node = node_at(mark, YamlNode::Kind::scalar);
    node.text = text;
    node.weight += text.size() / kYamlNodeBytes;
    lang::Budget own;  // the limit on nodes bounds the sum of these
    const lang::Meter meter(own);
    node.scalar = lang::located(node.position, [&]() -> Value {
      if (tag == "!" || tag == "tag:yaml.org,2002:str") return text;
      if (tag == "tag:yaml.org,2002:float") {
        const Value value = plain_scalar(text);
        return value.is(Value::Kind::real) ? value : lang::call_python("float", {text});
      }
      if (tag == "?") return plain_scalar(text);
      if (tag != "tag:yaml.org,2002:int" && tag != "tag:yaml.org,2002:bool") refuse_tag(mark, tag);
      Value value = plain_scalar(text);
      if (!tag.ends_with(value.type_name())) lang::fault("'{}' is not what its tag says", text);
      return value;
    });
    finish(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    if (tag.size() > 1 && tag != "tag:yaml.org,2002:seq") refuse_tag(mark, tag);
    open(node_at(mark, YamlNode::Kind::list), anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    if (tag.size() > 1 && tag != "tag:yaml.org,2002:map") refuse_tag(mark, tag);
    open(node_at(mark, YamlNode::Kind::map), anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  Position position_of(const YAML::Mark& mark) const {
    return {&source_, std::min(static_cast<size_t>(std::max(mark.pos, 0)), source_.text.size())};
  }

 private:
  [[noreturn]] void refuse_tag(const YAML::Mark& mark, const std::string& tag) const {
    fail(position_of(mark), "the YAML tag '{}' is not supported", tag);
  }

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
    count(node.position, node.kind == YamlNode::Kind::scalar ? node.weight : 1);
    latest.offset = std::max(latest.offset, node.position.offset);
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
  }

  void count(Position where, size_t nodes) {
    nodes_ += nodes;
    if (nodes_ > kMaxYamlNodes) refuse_size(where);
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
      if (key->text == "<<" && key->position.source->text[key->position.offset] == '<') {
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
  size_t nodes_ = 0;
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
  for (const YamlEntry& entry : entries) {
    if (dict.set(entry.key->scalar, entry.value->value())) continue;
    fail(entry.key->where(), "the key '{}' has the value of an earlier one", entry.key->text);
  }
  return kind == Kind::list ? Value(std::move(list)) : Value(std::move(dict));
}

Value YamlNode::value(lang::Budget& budget) const {
  const lang::Meter meter(budget);
  return value();
}

Location YamlNode::where() const { return position.source->locate(position.offset, line, column); }

std::vector<YamlPtr> parse_yaml(const Source& source) {
  // yaml-cpp may hold all that stands in brackets before it tells of any of it.
  const auto marks =
      std::ranges::count_if(source.text, [](char c) { return c == '[' || c == '{' || c == ','; });
  if (static_cast<size_t>(marks) > 2 * kMaxYamlNodes) refuse_size({&source, 0});
  // yaml-cpp lets the end of the file close a string, if the last line is blank.
  const std::string_view text = trim_right(source.text, " \t");
  std::istringstream stream(text.ends_with('\n') ? std::string(text) + '#' : source.text);
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      fail(builder.latest, "this is not valid YAML: a string after this is never closed");
    }
    const Location where = builder.position_of(error.mark).locate();
    const bool has_tab = trim_left(where.line_text, " ").starts_with('\t');
    fail(where, "this is not valid YAML: {}", has_tab ? "it is indented with a tab" : error.msg);
  }
  return std::move(builder.documents);
}

}  // namespace shadergen::tool::spec

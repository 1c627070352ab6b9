#include "frontend/glsl/prune/pruner.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "frontend/glsl/prune/plain_struct.hpp"
#include "platform/arena.hpp"

namespace shadergen::tool {
namespace prune {
namespace {

using LoadHeader = std::function<const SegmentedText*(const IncludeRequest&)>;

// In ES an undefined name in a condition is an error, and old versions cannot continue a line.
bool has_usual_version(const SegmentedText& shader) {
  if (shader.segments.empty()) return false;
  const Segment& first = shader.segments[0];
  return first.text.starts_with("#version 4") && !first.tokens.empty() && first.tokens[0] >= "420";
}

// Where the lines end that give a variant its version and its macros. The variants of a plain
// shader share all that follows.
size_t end_of_macros(std::string_view text) {
  size_t at = 0;
  for (size_t end = 0; (end = text.find_first_of("\n\\/\"", at)) != text.npos; at = end + 1) {
    const std::string_view line = text.substr(at, end - at);
    if (text[end] != '\n' || !(line.starts_with("#version ") || line.starts_with("#define ") ||
                               line.starts_with("#line "))) {
      break;
    }
  }
  return text.substr(0, at).find("#define ") != text.npos ? at : text.size();
}

// Each function that returns a bool gives false if the text must go to the compiler as it is.
class Walk {
 public:
  explicit Walk(LoadHeader load) : load_(std::move(load)) {}

  std::optional<PrunedText> run(const SegmentedText& start, const SegmentedText& rest) {
    if (!walk(start.segments, 0, start.segments.size(), 0, 0) ||
        !walk(rest.segments, 0, rest.segments.size(), 0, 0) || !find_used_macros()) {
      return std::nullopt;
    }
    return text();
  }

 private:
  using Kind = Segment::Kind;
  using Segments = std::vector<Segment>;

  struct Kept {
    const Segment* segment = nullptr;  // null where a directive was dropped
    bool opens = false;                // an #elif whose earlier branches are gone
    std::optional<Hash> struct_key;  // of a plain struct, with all that decides whether it is valid
  };

  bool walk(const Segments& all, size_t at, size_t end, size_t unit, size_t depth) {
    constexpr size_t kDeepest = 30;  // the compiler's limit is 64, and a file may add 32
    if (depth > kDeepest) return false;
    for (; at < end; ++at) {
      const Segment& segment = all[at];
      if (segment.kind == Kind::if_) {
        if (!conditional(all, at, unit, depth)) return false;
        while (all[at].kind != Kind::endif) at = all[at].next_branch;
      } else if (segment.kind == Kind::include) {
        const SegmentedText* header =
            load_({unit, std::string(segment.name.substr(1)), segment.name[0] == '"'});
        kept_.emplace_back();
        if (header == nullptr ||
            !walk(header->segments, 0, header->segments.size(), ++last_unit_, depth + 1)) {
          return false;
        }
        kept_.emplace_back();
      } else if (!keep(segment, false)) {
        return false;
      }
    }
    return true;
  }

  bool conditional(const Segments& all, size_t at, size_t unit, size_t depth) {
    kept_.emplace_back();
    for (; all[at].kind != Kind::endif; at = all[at].next_branch) {
      const std::optional<bool> taken =
          all[at].kind == Kind::else_ ? true : evaluate(all[at].tokens, macros_);
      if (!taken) return keep_undecided(all, at);
      if (!*taken) continue;
      if (!walk(all, at + 1, all[at].next_branch, unit, depth + 1)) return false;
      kept_.emplace_back();
      break;
    }
    return true;
  }

  // Leaves this branch and the later ones to the compiler.
  bool keep_undecided(const Segments& all, size_t first) {
    size_t last = first;
    while (all[last].kind != Kind::endif) last = all[last].next_branch;
    kept_.push_back({&all[first], all[first].kind == Kind::elif});
    return std::all_of(&all[first] + 1, &all[last] + 1,
                       [&](const Segment& segment) { return keep(segment, true); });
  }

  bool keep(const Segment& segment, bool uncertain) {
    if (segment.kind == Kind::unusual || segment.kind == Kind::include) return false;
    kept_.push_back({&segment});
    if (segment.kind == Kind::plain_struct && !uncertain) kept_.back().struct_key = key_of(segment);
    if (segment.name.empty()) {
      follow(segment, uncertain);
      return true;
    }
    MacroState& macro = macros_[segment.name];
    const bool defines = segment.kind == Kind::define;
    // What the compiler may object to is left for it to see.
    if (is_reserved(segment.name) ||
        (defines && (macro.definition != nullptr || macro.uncertain)) ||
        std::ranges::count(segment.tokens, "#") != 0 ||
        (!segment.tokens.empty() && segment.tokens.back() == "##")) {
      suspect_.push_back(segment.name);
    }
    if (defines) definitions_.emplace(segment.name, &segment);
    macro = {defines ? &segment : nullptr, uncertain};
    return true;
  }

  // Nothing if the struct's meaning is unclear.
  std::optional<Hash> key_of(const Segment& declared) const {
    std::string text(declared.text);
    if (!is_between_declarations_ || !directives_ ||
        !add_struct_macros(declared.tokens, macros_, text)) {
      return std::nullopt;
    }
    return combine(*directives_, hash(text));
  }

  void follow(const Segment& segment, bool uncertain) {
    if (!trim_left(segment.text, " ").starts_with('#')) {
      is_between_declarations_ =
          !uncertain && (segment.text.ends_with(";\n") || segment.text.ends_with("}\n"));
    } else if (segment.kind == Kind::code && directives_) {
      directives_ =
          uncertain ? std::nullopt : std::optional(combine(*directives_, hash(segment.text)));
    }
  }

  bool find_used_macros() {
    std::vector<std::string_view> names = suspect_;
    for (const Kept& kept : kept_) {
      if (kept.segment == nullptr || !kept.segment->name.empty()) continue;
      names.insert(names.end(), kept.segment->tokens.begin(), kept.segment->tokens.end());
      if (kept.struct_key) struct_mentions_[kept.segment->tokens[1]] = 0;
    }
    while (!names.empty()) {
      const std::string_view name = names.back();
      names.pop_back();
      if (name == "__LINE__" || name == "__FILE__") return false;
      if (name == "##" && !std::exchange(pastes_, true)) {
        // A pasted name can be any macro's.
        for (const auto& macro : macros_) names.push_back(macro.first);
      }
      if (const auto found = struct_mentions_.find(name); found != struct_mentions_.end())
        ++found->second;
      if (!macros_.contains(name) || !used_.insert(name).second) continue;
      for (auto [one, end] = definitions_.equal_range(name); one != end; ++one) {
        names.insert(names.end(), one->second->tokens.begin(), one->second->tokens.end());
      }
    }
    return true;
  }

  PrunedText text() const {
    PrunedText out;
    // An empty directive stands for the dropped ones, which are errors among a macro's arguments.
    bool dropped = false;
    for (const auto& [segment, opens, struct_key] : kept_) {
      if (segment == nullptr || (!segment->name.empty() && !used_.contains(segment->name))) {
        dropped = true;
        continue;
      }
      const bool is_code = segment->kind == Kind::code || segment->kind == Kind::plain_struct;
      if (std::exchange(dropped, false) && is_code) out.text += "#\n";
      if (struct_key && !pastes_ && struct_mentions_.at(segment->tokens[1]) == 1) {
        out.unused_structs.push_back({out.text.size(), segment->text.size(), *struct_key});
      }
      if (opens) out.text += "#if";
      out.text += segment->text.substr(opens ? segment->text.find("elif") + 4 : 0);
    }
    return out;
  }

  LoadHeader load_;
  size_t last_unit_ = 0;
  std::vector<Kept> kept_;
  Macros macros_;
  std::unordered_multimap<std::string_view, const Segment*> definitions_;
  std::vector<std::string_view> suspect_;
  std::unordered_set<std::string_view> used_;
  bool pastes_ = false;
  std::optional<Hash> directives_ = Hash{};  // such as #extension, while they are certain
  bool is_between_declarations_ = true;
  std::unordered_map<std::string_view, size_t> struct_mentions_;
};

}  // namespace
}  // namespace prune

std::optional<PrunedText> GlslPruner::prune(std::string_view text, const Includer& includer) {
  const auto shared = [&](std::string_view part) {
    return shared_texts_.get(hash(part), [&] { return prune::segment(part); }).get();
  };
  const size_t cut = prune::end_of_macros(text);
  const auto start = prune::segment(text.substr(0, cut));
  if (!start || !prune::has_usual_version(*start)) return std::nullopt;
  const prune::SegmentedText* rest = shared(text.substr(cut));
  if (rest == nullptr) return std::nullopt;
  return prune::Walk([&](const IncludeRequest& request) { return shared(includer(request)); })
      .run(*start, *rest);
}

Words GlslPruner::compile(const PrunedText& pruned, const CompileOptions& options) {
  const Hash settings = hash(options.text());
  std::string text;
  size_t start = 0;
  std::unique_lock lock(mutex_);
  for (const auto& [offset, size, key] : pruned.unused_structs) {
    if (!valid_structs_.contains(combine(settings, key))) continue;
    text.append(pruned.text, start, offset - start);
    start = offset + size;
  }
  lock.unlock();
  text.append(pruned.text, start);

  GlslResult compiled;
  try {
    const ArenaScope arena;
    compiled = compile_glsl(text, options, {});
  } catch (const Error&) {
    return {};
  }
  if (!compiled.diagnostics.empty()) return {};
  lock.lock();
  for (const auto& unused : pruned.unused_structs)
    valid_structs_.insert(combine(settings, unused.key));
  return std::move(compiled.spirv);
}

}  // namespace shadergen::tool

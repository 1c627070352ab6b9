#include "emit/cpp/choices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace shadergen::tool::emission {
namespace {

struct Axis {
  std::string_view name;
  std::vector<const Choice*> values;  // each once; the first is the default
  std::map<decltype(Choice::value), size_t> index_of;
  size_t kernels = 0;                  // that have a value on it
  std::vector<std::string> spellings;  // of the values, and then of none if some kernel has none

  bool is_partial(const LibraryOp& op) const { return kernels < op.kernels.size(); }

  size_t place_of(const LibraryKernel& kernel) const {
    const auto choice = std::ranges::find(kernel.choices, name, &Choice::axis);
    return choice != kernel.choices.end() ? index_of.at(choice->value) : values.size();
  }
};

std::vector<Axis> axes_of(const LibraryOp& op) {
  std::vector<Axis> axes;
  for (const LibraryKernel& kernel : op.kernels) {
    for (const Choice& choice : kernel.choices) {
      auto axis = std::ranges::find(axes, choice.axis, &Axis::name);
      if (axis == axes.end()) axis = axes.insert(axis, {choice.axis});
      ++axis->kernels;
      if (axis->index_of.try_emplace(choice.value, axis->values.size()).second) {
        axis->values.push_back(&choice);
      }
    }
  }
  return axes;
}

std::string text_of(const Choice& choice) {
  return std::visit([](const auto& value) { return fmt::to_string(value); }, choice.value);
}

// "bool" or "int" if all the values are; otherwise "", and the axis gets an enum.
std::string_view built_in_type(const Axis& axis) {
  const auto all = [&](auto holds) { return std::ranges::all_of(axis.values, holds); };
  if (all([](const Choice* choice) { return std::holds_alternative<bool>(choice->value); })) {
    return "bool";
  }
  const bool integers = all([](const Choice* choice) {
    const auto* number = std::get_if<int64_t>(&choice->value);
    return number != nullptr && *number > INT32_MIN && *number <= INT32_MAX;
  });
  return integers ? "int" : "";
}

// "OUT_DTYPE" becomes "OutDtype".
std::string camel_case(std::string_view name) {
  std::string result;
  for (const std::string_view part : split(name, "_")) {
    if (!part.empty()) (result += to_upper(part[0])) += to_lower(part.substr(1));
  }
  return result;
}

std::vector<std::string> enumerators(const Axis& axis, bool partial) {
  std::vector<std::string> texts;
  for (const Choice* choice : axis.values) {
    const std::string text = text_of(*choice);
    const bool readable = !text.empty() && word_of(text) == text;
    texts.push_back(readable || choice->suffix.empty() ? text : choice->suffix);
  }
  if (partial) texts.emplace_back("unset");
  return Scope().claim_all({texts.begin(), texts.end()});
}

// The axis's first value; but in a variant that lacks that value, the variant's own first.
std::string default_of(const Axis& axis, const Axis& variants, std::string_view member,
                       const LibraryOp& op) {
  // Compilers limit how deeply an expression nests.
  constexpr size_t kMostCases = 100;
  if (variants.name != "variant" || &axis == &variants) return axis.spellings[0];
  std::map<size_t, size_t> places;  // by variant
  for (const LibraryKernel& kernel : op.kernels) {
    const size_t place = axis.place_of(kernel);
    size_t& chosen = places.try_emplace(variants.place_of(kernel), place).first->second;
    if (place == 0) chosen = 0;
  }
  std::string text;
  for (size_t cases = 0; const auto& [variant, place] : places) {
    if (place == 0 || ++cases > kMostCases) continue;
    text += fmt::format("{} == {} ? {}\n      : ", member, variants.spellings[variant],
                        axis.spellings[place]);
  }
  return text + axis.spellings[0];
}

}  // namespace

std::string declare_choices(const LibraryOp& op, const Signatures& signatures, Scope& types) {
  std::vector<Axis> axes = axes_of(op);
  std::vector<std::string> members;
  members.reserve(axes.size());
  for (const Axis& axis : axes) members.push_back(to_lower(axis.name));
  members = Scope().claim_all({members.begin(), members.end()});
  for (const std::string& member : members) types.reserve(member);

  std::string text;
  std::string body;
  std::string unset;
  for (size_t i = 0; i < axes.size(); ++i) {
    Axis& axis = axes[i];
    std::string type(built_in_type(axis));
    if (type.empty()) {
      type = types.claim(camel_case(axis.name));
      axis.spellings = enumerators(axis, axis.is_partial(op));
      text += fmt::format("enum class {} {{ {} }};\n", type, fmt::join(axis.spellings, ", "));
      for (std::string& spelling : axis.spellings) spelling.insert(0, type + "::");
    } else {
      for (const Choice* choice : axis.values) axis.spellings.push_back(text_of(*choice));
      if (axis.is_partial(op)) {
        if (unset.empty()) {
          unset = types.claim("kUnset");
          text += fmt::format("inline constexpr int {} = {} - 1;\n", unset, INT32_MIN + 1);
        }
        type = "int";
        axis.spellings.push_back(unset);
      }
    }
    body +=
        fmt::format("  {} {} = {};\n", type, members[i], default_of(axis, axes[0], members[0], op));
  }
  text += fmt::format(
      "{}struct Choice {{\n{}{}"
      "  friend constexpr bool operator==(const Choice&, const Choice&) = default;\n}};\n\n"
      "inline constexpr shadergen::Listed<Choice> kVariants[] = {{\n",
      text.empty() ? "" : "\n", body, body.empty() ? "" : "\n");

  std::vector<std::string_view> row;
  for (size_t i = 0; i < op.kernels.size(); ++i) {
    row.clear();
    for (const Axis& axis : axes) row.emplace_back(axis.spellings[axis.place_of(op.kernels[i])]);
    fmt::format_to(std::back_inserter(text), "    {{{}, {{{}}}, {}}},\n",
                   literal_of(op.kernels[i].name), fmt::join(row, ", "), signatures.of_kernel[i]);
  }
  return text += "};\n\n";
}

}  // namespace shadergen::tool::emission

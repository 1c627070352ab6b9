#include "emit/choices.hpp"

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
  std::vector<std::string> spellings;  // of the values
};

std::vector<Axis> axes_of(const LibraryOp& op) {
  std::vector<Axis> axes;
  for (const LibraryKernel& kernel : op.kernels) {
    for (const Choice& choice : kernel.choices) {
      auto axis = std::ranges::find(axes, choice.axis, &Axis::name);
      if (axis == axes.end()) axis = axes.insert(axis, {choice.axis});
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

std::vector<std::string> enumerators(const Axis& axis) {
  std::vector<std::string> texts;
  for (const Choice* choice : axis.values) {
    const std::string text = text_of(*choice);
    const bool readable = !text.empty() && word_of(text) == text;
    texts.push_back(readable || choice->suffix.empty() ? text : choice->suffix);
  }
  return Scope().claim_all({texts.begin(), texts.end()});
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
  for (size_t i = 0; i < axes.size(); ++i) {
    Axis& axis = axes[i];
    std::string type(built_in_type(axis));
    if (type.empty()) {
      type = types.claim(camel_case(axis.name));
      axis.spellings = enumerators(axis);
      text += fmt::format("enum class {} {{ {} }};\n", type, fmt::join(axis.spellings, ", "));
      for (std::string& spelling : axis.spellings) spelling.insert(0, type + "::");
    } else {
      for (const Choice* choice : axis.values) axis.spellings.push_back(text_of(*choice));
    }
    body += fmt::format("  {} {} = {};\n", type, members[i], axis.spellings[0]);
  }
  text += fmt::format(
      "{}struct Choice {{\n{}{}"
      "  friend constexpr bool operator==(const Choice&, const Choice&) = default;\n}};\n\n"
      "inline constexpr shadergen::Listed<Choice> kVariants[] = {{\n",
      text.empty() ? "" : "\n", body, body.empty() ? "" : "\n");

  std::vector<std::string_view> row;
  for (size_t i = 0; i < op.kernels.size(); ++i) {
    const std::vector<Choice>& choices = op.kernels[i].choices;
    row.clear();
    for (const Axis& axis : axes) {
      const auto choice = std::ranges::find(choices, axis.name, &Choice::axis);
      row.emplace_back(
          axis.spellings[choice != choices.end() ? axis.index_of.at(choice->value) : 0]);
    }
    fmt::format_to(std::back_inserter(text), "    {{{}, {{{}}}, {}}},\n",
                   literal_of(op.kernels[i].name), fmt::join(row, ", "), signatures.of_kernel[i]);
  }
  return text += "};\n\n";
}

}  // namespace shadergen::tool::emission

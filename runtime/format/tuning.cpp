#include "shadergen/tuning.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <tuple>
#include <utility>

#include "format/number_text.hpp"
#include "shadergen/types.hpp"

namespace shadergen {
namespace {

constexpr std::string_view kTuningTitle = "shadergen tuning";
constexpr std::string_view kTuningVersion = "1";
constexpr std::string_view kBlanks = " \t\r";
constexpr std::size_t kMostQuoted = 80;  // characters of bad input in a message
constexpr std::size_t kValueColumn = 13;

auto key_of(const TunedChoice& entry) { return std::tie(entry.device, entry.op, entry.problem); }

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Takes what comes before the first of `ends` off the front of `text`.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

void check_text(const std::string& text, std::string_view what, std::string_view banned = "") {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  if (text.empty() || without_blanks(text) != text || std::ranges::any_of(text, is_control) ||
      text.find_first_of(banned) != std::string::npos) {
    throw Error("a tuning file cannot hold '" + text.substr(0, kMostQuoted) + "' as " +
                std::string(what));
  }
}

void check_entry(const TunedChoice& entry) {
  check_text(entry.device, "a device");
  check_text(entry.op, "an op");
  check_text(entry.choice.kernel, "a kernel");
  for (const auto& [name, value] : entry.problem) {
    check_text(name, "a name", " =");
    check_text(value, "a value", " ");
  }
  for (const auto& [name, value] : entry.choice.constants) {
    check_text(name, "a name", " =");
    if (!std::isfinite(value)) throw Error("the constant " + name + " is not finite");
  }
  if (!std::isfinite(entry.microseconds)) throw Error("the time is not finite");
}

double read_number(std::string_view text) {
  if (const std::optional<double> value = detail::parse_double(text)) return *value;
  throw Error("'" + std::string(text.substr(0, kMostQuoted)) + "' is not a number");
}

Problem read_pairs(std::string_view text) {
  Problem pairs;
  while (!(text = without_blanks(text)).empty()) {
    std::string_view value = take_until(text, kBlanks);
    const std::string name(take_until(value, "="));
    if (value.empty()) throw Error("expected NAME=VALUE at '" + name.substr(0, kMostQuoted) + "'");
    if (!pairs.emplace(name, value).second)
      throw Error(name.substr(0, kMostQuoted) + " is given twice");
  }
  return pairs;
}

class TuningReader {
 public:
  explicit TuningReader(std::string_view text) : rest_(text) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  }

  std::size_t line() const { return std::max<std::size_t>(line_, 1); }

  bool at_end() {
    while (!rest_.empty()) {
      std::string_view after = rest_;
      const std::string_view next = without_blanks(take_until(after, "\n"));
      if (!next.empty() && !next.starts_with('#')) break;
      if (!next.empty()) (comments_ += next) += '\n';
      rest_ = after;
      ++line_;
    }
    return rest_.empty();
  }

  // Those that were passed since the last call.
  std::string take_comments() { return std::exchange(comments_, ""); }

  bool next_is(std::string_view key) { return !at_end() && without_blanks(rest_).starts_with(key); }

  // The rest of the next line, which must start with `key`.
  std::string_view field(std::string_view key) {
    if (!at_end()) {
      ++line_;
      const std::string_view text = without_blanks(take_until(rest_, "\n"));
      if (text.starts_with(key) &&
          (text == key || kBlanks.find(text[key.size()]) != std::string_view::npos)) {
        return without_blanks(text.substr(key.size()));
      }
    }
    throw Error("expected a line that starts with '" + std::string(key) + "'");
  }

  TunedChoice entry() {
    TunedChoice read;
    read.device = field("device");
    read.op = field("op");
    read.problem = read_pairs(field("problem"));
    read.choice.kernel = field("kernel");
    for (const auto& [name, value] : read_pairs(field("constants"))) {
      read.choice.constants[name] = read_number(value);
    }
    read.microseconds = read_number(field("microseconds"));
    check_entry(read);
    return read;
  }

 private:
  std::string_view rest_;
  std::size_t line_ = 0;
  std::string comments_;
};

std::string constants_text(const KernelChoice& choice) {
  Problem pairs;
  for (const auto& [name, value] : choice.constants) pairs[name] = detail::shortest_text(value);
  return to_string(pairs);
}

}  // namespace

std::string to_string(const Problem& problem) {
  std::string text;
  for (const auto& [name, value] : problem) {
    text.append(text.empty() ? "" : " ").append(name).append("=").append(value);
  }
  return text;
}

std::string to_string(const KernelChoice& choice) {
  return choice.kernel + (choice.constants.empty() ? "" : " ") + constants_text(choice);
}

Tuning Tuning::load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 4096> chunk{};
  while (file && text.size() <= kMaxBytes) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file && !file.eof()) throw Error("cannot read the tuning file " + path);
  return parse(text, path);
}

Tuning Tuning::parse(std::string_view text, std::string_view name) {
  TuningReader reader(text);
  try {
    if (text.size() > kMaxBytes) throw Error("the file is larger than the limit of 16 MiB");
    if (const std::string_view version = reader.field(kTuningTitle); version != kTuningVersion) {
      throw Error("the file is of version '" + std::string(version.substr(0, kMostQuoted)) +
                  "', and this runtime reads version " + std::string(kTuningVersion));
    }
    Tuning tuning;
    tuning.opening_ = reader.take_comments();
    std::map<std::tuple<std::string, std::string, Problem>, std::pair<TunedChoice, std::string>>
        sorted;
    while (!reader.at_end()) {
      const TunedChoice entry = reader.entry();
      if (!sorted.try_emplace(key_of(entry), entry, reader.take_comments()).second) {
        throw Error("an earlier entry has the same device, op and problem");
      }
    }
    tuning.closing_ = reader.take_comments();
    for (auto& [key, read] : sorted) {
      tuning.entries_.push_back(std::move(read.first));
      tuning.comments_.push_back(std::move(read.second));
    }
    return tuning;
  } catch (const Error& error) {
    throw Error(std::string(name) + ":" + std::to_string(reader.line()) + ": " + error.what());
  }
}

bool Tuning::is_tuning(std::string_view text) { return TuningReader(text).next_is(kTuningTitle); }

const KernelChoice* Tuning::find(std::string_view device, std::string_view op,
                                 const Problem& problem) const {
  const auto key = std::tie(device, op, problem);
  const auto found = std::ranges::partition_point(
      entries_, [&](const TunedChoice& entry) { return key_of(entry) < key; });
  return found != entries_.end() && key_of(*found) == key ? &found->choice : nullptr;
}

void Tuning::set(TunedChoice entry) {
  check_entry(entry);
  const auto place = std::ranges::lower_bound(entries_, key_of(entry), {}, key_of);
  if (place != entries_.end() && key_of(*place) == key_of(entry)) {
    *place = std::move(entry);
  } else {
    comments_.emplace(comments_.begin() + (place - entries_.begin()));
    entries_.insert(place, std::move(entry));
  }
}

std::string Tuning::text() const {
  std::string text =
      opening_ + std::string(kTuningTitle) + " " + std::string(kTuningVersion) + "\n";
  const auto line = [&](std::string key, const std::string& value) {
    if (!value.empty()) key.resize(kValueColumn, ' ');
    text += key + value + "\n";
  };
  for (auto comments = comments_.begin(); const TunedChoice& entry : entries_) {
    text += "\n" + *comments++;
    line("device", entry.device);
    line("op", entry.op);
    line("problem", to_string(entry.problem));
    line("kernel", entry.choice.kernel);
    line("constants", constants_text(entry.choice));
    line("microseconds", detail::shortest_text(entry.microseconds));
  }
  return closing_.empty() ? text : text + "\n" + closing_;
}

}  // namespace shadergen

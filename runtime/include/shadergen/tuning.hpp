// The results of `shadergen tune`: the fastest kernel for each device, op and problem.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shadergen {

// What an op is asked to do, such as {{"DTYPE", "half"}, {"M", "512"}}. Booleans are "0" and "1".
using Problem = std::map<std::string, std::string>;

// One way to do it: a kernel, and values for some of its specialisation constants.
struct KernelChoice {
  std::string kernel;
  std::map<std::string, double> constants;

  friend bool operator==(const KernelChoice&, const KernelChoice&) = default;
};

// "kernel A=1 B=2" and "A=1 B=2".
std::string to_string(const KernelChoice& choice);
std::string to_string(const Problem& problem);

struct TunedChoice {
  std::string device;  // DeviceInfo::name
  std::string op;
  Problem problem;
  KernelChoice choice;
  double microseconds = 0;

  friend bool operator==(const TunedChoice&, const TunedChoice&) = default;
};

class Tuning {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{16} << 20;

  // Both throw an Error that starts with "name:line:".
  static Tuning load(const std::string& path);
  static Tuning parse(std::string_view text, std::string_view name = "tuning");
  // Whether the text starts as a tuning file of any version does.
  static bool is_tuning(std::string_view text);

  // Null if that very problem was not tuned on that device.
  const KernelChoice* find(std::string_view device, std::string_view op,
                           const Problem& problem) const;
  // Replaces what there was for its device, op and problem. Throws for what a file cannot hold.
  void set(TunedChoice entry);

  // Sorted, so that the text does not depend on the order of tuning.
  const std::vector<TunedChoice>& entries() const { return entries_; }
  // With the comments of the text that was parsed, each above the entry that it was above or in.
  std::string text() const;

 private:
  std::vector<TunedChoice> entries_;
  std::vector<std::string> comments_;  // of each entry
  std::string opening_, closing_;      // comments above the title, and below the last entry
};

}  // namespace shadergen

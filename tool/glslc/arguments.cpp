#include "glslc/arguments.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace shadergen::tool::glslc {
namespace {

[[noreturn]] void refuse(std::string_view argument, std::string_view why) {
  throw std::invalid_argument("cannot honour '" + std::string(argument) + "': " + std::string(why));
}

// The N of "<prefix>1.N".
std::optional<unsigned> minor_version(std::string_view text, std::string_view prefix) {
  const bool fits = text.size() == prefix.size() + 3 && text.starts_with(prefix) &&
                    text.substr(prefix.size(), 2) == "1." && text.back() >= '0' &&
                    text.back() <= '9';
  return fits ? std::optional<unsigned>(text.back() - '0') : std::nullopt;
}

// Under -c, glslc writes into the working folder, and keeps an ending that names a stage.
std::string output_for(std::string_view source) {
  constexpr std::array<std::string_view, 6> kKept{".vert", ".frag", ".tesc",
                                                  ".tese", ".geom", ".comp"};
  const std::string_view name = source.substr(source.find_last_of("/\\") + 1);
  const bool kept = std::ranges::any_of(kKept, [&](auto ending) { return name.ends_with(ending); });
  return std::string(kept ? name : name.substr(0, name.rfind('.'))) + ".spv";
}

class ArgumentReader {
 public:
  explicit ArgumentReader(std::span<const std::string> arguments) : rest_(arguments) {}

  std::vector<Call> calls() && {
    while (!rest_.empty()) read(next());
    if (sources_.empty()) throw std::invalid_argument("the call names no shader");
    if (sources_.size() > 1 && (!each_ || !all_.output.empty() || !all_.depfile.empty())) {
      refuse(sources_[1].first, "several shaders need -c, and neither -o nor -MF");
    }
    if (all_.output == "-" || all_.output == "/dev/null" || all_.output == "/dev/stdout") {
      refuse("-o " + all_.output, kAtOnce);
    }
    settle_spirv_version();
    std::vector<Call> calls;
    for (const auto& [source, stage] : sources_) {
      Call& call = calls.emplace_back(all_);
      call.source = source;
      call.stage = stage;
      if (call.output.empty()) call.output = each_ ? output_for(source) : "a.spv";
      if (call.depfile.empty()) call.depfile = call.output + ".d";
      if (!writes_depfile_) call.depfile.clear();
      if (call.depfile_target.empty()) call.depfile_target = call.output;
    }
    return calls;
  }

 private:
  static constexpr std::string_view kAtOnce =
      "a call is only recorded, so it can give no answer; see 'shadergen extensions --help'";

  std::string_view next() {
    const std::string_view word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  // Of a flag that takes it in the same word or in the next.
  std::optional<std::string_view> value_of(std::string_view word, std::string_view flag) {
    if (!word.starts_with(flag)) return std::nullopt;
    const std::string_view joined = word.substr(flag.size());
    if (!joined.empty()) return joined.substr(flag.ends_with('=') || joined[0] != '=' ? 0 : 1);
    if (flag.ends_with('=') || rest_.empty()) refuse(word, "it needs a value");
    return next();
  }

  void read(std::string_view word) {
    if (word == "-" || !word.starts_with('-')) {
      if (word == "-" || word.ends_with(".hlsl") || word.ends_with(".spvasm")) {
        refuse(word, "a source must be a file of GLSL");
      }
      sources_.emplace_back(word, all_.stage);
    } else if (word.starts_with("-D")) {
      read_macro(word);
    } else if (!read_switch(word) && !read_text(word) && !read_target(word)) {
      const bool asks = word == "--version" || word == "-E" || word == "-M" || word == "-MM";
      refuse(word, asks ? kAtOnce : "shadergen has nothing like it");
    }
  }

  void read_macro(std::string_view word) {
    const size_t equals = std::min(word.find('='), word.size());
    const std::string_view name = word.substr(2, equals - 2);
    const std::string_view value = word.substr(std::min(equals + 1, word.size()));
    if (name.empty()) refuse(word, "it names no macro");
    if (word.find_first_of("\r\n") != std::string_view::npos || word.ends_with('\\')) {
      refuse(word, "a macro must be one line");
    }
    all_.macros[std::string(name)] = value;
  }

  bool read_switch(std::string_view word) {
    if (word == "-O" || word == "-O0" || word == "-Os") {
      all_.level = word == "-O" ? "2" : word.substr(2);
      return true;
    }
    for (const auto& [flag, setting] : {std::pair("-c", &each_),
                                        {"-g", &all_.debug},
                                        {"-w", &all_.hides_warnings},
                                        {"-Werror", &all_.warnings_are_errors},
                                        {"-MD", &writes_depfile_}}) {
      if (word == flag) return *setting = true;
    }
    return word == "-mfmt=bin" || word == "-fentry-point=main";
  }

  bool read_text(std::string_view word) {
    for (const auto& [flag, setting] : {std::pair("-o", &all_.output),
                                        {"-MF", &all_.depfile},
                                        {"-MT", &all_.depfile_target},
                                        {"-fshader-stage=", &all_.stage}}) {
      if (const auto value = value_of(word, flag)) {
        *setting = *value;
        return true;
      }
    }
    if (const auto folder = value_of(word, "-I")) {
      all_.include_dirs.emplace_back(*folder);
      return true;
    }
    const auto language = value_of(word, "-x");
    if (language && *language != "glsl") refuse(*language, "a source must be a file of GLSL");
    return language.has_value();
  }

  bool read_target(std::string_view word) {
    if (const auto target = value_of(word, "--target-env=")) {
      const auto minor = *target == "vulkan" ? 0U : minor_version(*target, "vulkan");
      if (!minor) refuse(word, "the target must be Vulkan");
      all_.vulkan_minor = *minor;
      return true;
    }
    const auto version = value_of(word, "--target-spv=");
    if (version) all_.spirv_minor = minor_version(*version, "spv");
    if (version && !all_.spirv_minor) refuse(word, "that is no version of SPIR-V");
    return version.has_value();
  }

  void settle_spirv_version() {
    // By Vulkan's minor version. VK_KHR_spirv_1_4 lets Vulkan 1.1 take one more.
    constexpr std::array<unsigned, 4> kOwn{0, 3, 5, 6};
    const unsigned own = kOwn[std::min<size_t>(all_.vulkan_minor, kOwn.size() - 1)];
    if (all_.spirv_minor > (all_.vulkan_minor == 1 ? own + 1 : own)) {
      refuse("--target-spv=spv1." + std::to_string(*all_.spirv_minor),
             "no such module is valid for vulkan1." + std::to_string(all_.vulkan_minor) +
                 "; give a later --target-env");
    }
    if (all_.spirv_minor == own) all_.spirv_minor.reset();
  }

  std::span<const std::string> rest_;
  Call all_;
  std::vector<std::pair<std::string, std::string>> sources_;  // with the stage that holds there
  bool each_ = false;
  bool writes_depfile_ = false;
};

}  // namespace

std::vector<Call> parse_arguments(std::span<const std::string> arguments) {
  return ArgumentReader(arguments).calls();
}

}  // namespace shadergen::tool::glslc

#pragma once

#include <string_view>

// The shader toolchain is built without exceptions and can overflow its stack or run for ever, so
// there is no unwinding from its worst faults. These end the program with a message instead.
namespace shadergen::tool {

// For the program alone, never for the library. Until it is called, the scopes below do nothing.
void install_crash_handlers();

[[noreturn]] void exit_out_of_memory();

// While it lives, a crash on this thread is blamed on the shader compiler and this variant.
class VariantScope {
 public:
  VariantScope(std::string_view file, std::string_view variant);
  ~VariantScope();
  VariantScope(const VariantScope&) = delete;
  VariantScope& operator=(const VariantScope&) = delete;
};

// In seconds of CPU time.
inline constexpr unsigned kDefaultTimeLimit = 10;
void set_time_limit(unsigned seconds);

// Ends the program if this thread spends more than the time limit while it lives.
class TimeLimitScope {
 public:
  TimeLimitScope();
  ~TimeLimitScope();
  TimeLimitScope(const TimeLimitScope&) = delete;
  TimeLimitScope& operator=(const TimeLimitScope&) = delete;

 private:
  bool is_timed_;
};

}  // namespace shadergen::tool

// The program that the tests of processes start. Its first argument says what it does.
#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <thread>

#include "platform/crash.hpp"
#include "platform/driver_crash.hpp"
#include "platform/parallel.hpp"
#include "platform/process.hpp"

#ifdef SHADERGEN_UNDER_WINE
#include "platform/bare/windows/win32.hpp"
#endif

namespace shadergen::tool {
namespace {

volatile bool goes_on = true;

int recurse(const volatile char* outer) {
  const volatile char frame[1024] = {*outer};
  return goes_on ? recurse(frame) + frame[1] : 0;
}

void overflow_stack() {
#ifdef SHADERGEN_UNDER_WINE
  // Wine 8 leaves its guard page at the stack's end, whatever room the thread has asked for.
  ULONG_PTR low = 0;
  ULONG_PTR high = 0;
  GetCurrentThreadStackLimits(&low, &high);
  VirtualAlloc(reinterpret_cast<void*>(low + (60 << 10)), 1, MEM_COMMIT,
               PAGE_READWRITE | PAGE_GUARD);
#endif
  recurse("");
}

void write_nowhere() {
  static int* volatile nowhere = nullptr;
  *nowhere = 1;
}

// On a thread that parallel_for started.
void in_variant(const std::function<void()>& work) {
  install_crash_handlers();
  parallel_for(2, 2, [&, main = std::this_thread::get_id()](size_t /*index*/) {
    if (std::this_thread::get_id() == main)
      return std::this_thread::sleep_for(std::chrono::seconds(20));
    const VariantScope variant("k.glsl", "k_half");
    work();
  });
}

void run(std::span<char*> words) {
  const std::map<std::string_view, std::function<void()>> actions{
      {"exit", [&] { std::exit(std::stoi(words[2])); }},
      {"report",
       [&] {
         Channel parent = Channel::to_parent();
         parent.send(std::getenv("GREETING"));
         for (const char* word : words.subspan(2)) parent.send(word);
       }},
      {"echo",
       [] {
         Channel parent = Channel::to_parent();
         parent.send(parent.receive().value());
       }},
      {"crash",
       [] {
         install_crash_handlers();
         write_nowhere();
       }},
      {"overflow", [] { in_variant(overflow_stack); }},
      {"abort", [] { in_variant(std::abort); }},
      {"spin",
       [] {
         set_time_limit(1);
         in_variant([] {
           const TimeLimitScope limit;
           while (goes_on) {
           }
         });
       }},
      {"driver",
       [] {
         const DriverCrashReport report("k_half");
         std::thread(write_nowhere).join();
       }},
      // Exits with the number of threads that took part.
      {"threads", [] {
         std::vector<std::thread::id> threads(40);
         parallel_for(threads.size(), 8, [&](size_t index) {
           threads[index] = std::this_thread::get_id();
           std::this_thread::sleep_for(std::chrono::milliseconds(20));
         });
         std::exit(static_cast<int>(std::set(threads.begin(), threads.end()).size()));
       }}};
  actions.at(words[1])();
}

}  // namespace
}  // namespace shadergen::tool

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  shadergen::tool::run({argv, static_cast<size_t>(argc)});
}

// Keeps LeakSanitizer from reporting the memory of other libraries.

#include <cstdlib>

// lavapipe's LLVM never frees its JIT event listeners, nor the validation layer some of its state.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libLLVM\n"
         "leak:libVkLayer_khronos_validation\n";
}

// The Vulkan loader unloads drivers and layers, after which all that their globals held looks
// leaked, and has no name to be suppressed by. This keeps them loaded.
extern "C" int dlclose(void* /*library*/) { return 0; }

// Mesa's layer for choosing a device would then keep the system's libxcb loaded, which is too old
// for conda-forge's lavapipe.
[[gnu::constructor]] static void turn_off_device_selection() { setenv("NODEVICE_SELECT", "1", 1); }

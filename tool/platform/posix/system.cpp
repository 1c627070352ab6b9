#include "platform/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "platform/posix/variants.hpp"
#include "platform/process.hpp"

namespace shadergen::tool::os {

uint64_t process_id() { return static_cast<uint64_t>(getpid()); }

char* reserve_address_space(size_t bytes) {
  // Under a limit on address space, the program has better uses for it.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) {
    return nullptr;
  }
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  posix::prefer_huge_pages(start, bytes);
  return static_cast<char*>(start);
}

bool commit_memory(char* /*start*/, size_t /*bytes*/) { return true; }

Held start_thread(const std::function<void()>& work, size_t stack_bytes) {
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  pthread_attr_setstacksize(&settings, stack_bytes);
  const auto enter = [](void* function) -> void* {
    (*static_cast<const std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  const int error =
      pthread_create(&thread, &settings, enter, const_cast<std::function<void()>*>(&work));
  pthread_attr_destroy(&settings);
  return error == 0 ? held_until([thread] { pthread_join(thread, nullptr); }) : nullptr;
}

Held lock_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  flock(descriptor, LOCK_EX);
  return held_until([descriptor] { close(descriptor); });
}

}  // namespace shadergen::tool::os

void shadergen::tool::keep_this_library_loaded() {
  static constexpr char kInThisLibrary = 0;
  if (Dl_info library{}; dladdr(&kInThisLibrary, &library) != 0) {
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

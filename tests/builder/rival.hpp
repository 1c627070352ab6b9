// Work that goes on beside a test's own.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <optional>
#include <thread>

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

namespace shadergen::tool {

#ifdef _WIN32

// With no fork it is a thread, which can be neither killed nor given a full disk.
class Rival {
 public:
  Rival(const std::function<void()>& work, std::optional<size_t> /*largest_file*/)
      : thread_(work) {}

  void wait() { thread_.join(); }
  void interrupt(std::chrono::microseconds /*after*/) { wait(); }

 private:
  std::thread thread_;
};

#else

class Rival {
 public:
  Rival(const std::function<void()>& work, std::optional<size_t> largest_file) : child_(fork()) {
    if (child_ != 0) return;
    if (largest_file) {
      std::signal(SIGXFSZ, SIG_IGN);
      const rlimit limit{*largest_file, *largest_file};
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    work();
    _exit(0);
  }

  void wait() const {
    int status = 0;
    waitpid(child_, &status, 0);
    EXPECT_EQ(status, 0);
  }

  void interrupt(std::chrono::microseconds after) const {
    std::this_thread::sleep_for(after);
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }

 private:
  pid_t child_;
};

#endif

}  // namespace shadergen::tool

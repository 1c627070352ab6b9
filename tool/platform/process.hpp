// Starting other programs, and exchanging messages with them.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace shadergen::tool {

// Between the items of a variable such as PATH.
extern const char kPathListSeparator;

// The usual name of Python 3.
extern const char* const kPythonProgram;

// The file that this program was started from.
fs::path this_program();

// For code in a shared library, which is then never unloaded.
void keep_this_library_loaded();

// Empty if it is not set.
std::string environment_variable(const char* name);
// For this process and its children. No other thread may be running.
void set_environment_variable(const std::string& name, const std::string& value);

// The words as a shell would have to be given them.
std::string command_text(const std::vector<std::string>& words);

struct ExitStatus {
  int code = 0;        // as a shell gives it: 128 and the number of a signal that ended the program
  std::string signal;  // that signal's description, such as "Segmentation fault", or on Windows the
                       // exception's
};

// One end of a two-way connection. A message travels as its length, in 8 little-endian bytes, and
// then its bytes.
class Channel {
 public:
  using Seconds = std::chrono::duration<double>;

  // In a child that was started with a channel. The process ends as soon as its parent has gone.
  static Channel to_parent();

  // False if the other end has gone.
  bool send(std::string_view message);
  // Nothing if the other end has gone, or has been silent for longer than `patience`.
  std::optional<std::string> receive(std::optional<Seconds> patience = {});
  bool has_timed_out() const { return timed_out_; }

 private:
  friend class ChildProcess;
  explicit Channel(intptr_t connection) : connection_(connection) {}
  bool fill(std::span<char> bytes, std::optional<Seconds> patience);

  // Each system defines these. They give 0 if the other end has gone, and reading gives nothing
  // after the time limit, unless that is negative.
  size_t write_some(std::string_view bytes) const;
  std::optional<size_t> read_some(std::span<char> bytes, int milliseconds) const;

  intptr_t connection_;  // a descriptor or a handle
  bool timed_out_ = false;
};

struct ProcessOptions {
  std::vector<std::string> command;  // a program without a folder is looked for on the PATH
  std::vector<std::pair<std::string, std::string>> environment;  // added to this process's
  // Its standard input is then the channel, and what it prints goes to standard error.
  bool with_channel = false;
};

class ChildProcess {
 public:
  // Throws Error if the program cannot be started.
  explicit ChildProcess(const ProcessOptions& options);
  // Kills it, if it has not been waited for.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  Channel& channel() { return channel_; }
  ExitStatus wait();
  // Meanwhile, a request to end this process, such as Ctrl-C, ends only the child.
  ExitStatus wait_relaying_signals();

 private:
  static constexpr intptr_t kNone = -1;

  // Throws std::system_error.
  void start(const ProcessOptions& options);

  intptr_t id_ = kNone;
  Channel channel_{kNone};
};

}  // namespace shadergen::tool

#include "platform/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "platform/bare/posix/posix.hpp"
#include "platform/posix/variants.hpp"
#include "platform/system.hpp"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace shadergen::tool {
namespace {

using posix::retrying;

std::vector<std::string> environment_with(const ProcessOptions& options) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
  for (const auto& [name, value] : options.environment) {
    const std::string start = name + '=';
    std::erase_if(all, [&](const std::string& entry) { return entry.starts_with(start); });
    all.push_back(start + value);
  }
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

const char kPathListSeparator = ':';
const char* const kPythonProgram = "python3";

void set_environment_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

std::string os::quoted_for_shell(std::string_view word) {
  return fmt::format("'{}'", replace_all(word, "'", R"('\'')"));
}

Channel Channel::to_parent() {
  // The main thread may be stuck in a driver.
  std::thread([] {
    posix::wait_until_parent_has_gone();
    std::_Exit(EXIT_SUCCESS);
  }).detach();
  return Channel(STDIN_FILENO);
}

size_t Channel::write_some(std::string_view bytes) const {
  const int socket = static_cast<int>(connection_);
  const ssize_t sent =
      retrying([&] { return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL); });
  return static_cast<size_t>(std::max<ssize_t>(sent, 0));
}

std::optional<size_t> Channel::read_some(std::span<char> bytes, int milliseconds) const {
  pollfd input{.fd = static_cast<int>(connection_), .events = POLLIN};
  if (retrying([&] { return poll(&input, 1, milliseconds); }) == 0) return std::nullopt;
  const ssize_t count = retrying([&] { return read(input.fd, bytes.data(), bytes.size()); });
  return static_cast<size_t>(std::max<ssize_t>(count, 0));
}

void ChildProcess::start(const ProcessOptions& options) {
  // macOS has no SOCK_CLOEXEC, so no other child may start until the ends have that flag.
  static std::mutex starting;
  const std::lock_guard lock(starting);
  std::array<int, 2> ends{-1, -1};
  if (options.with_channel) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
      throw std::system_error(posix::last_error());
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  std::vector<std::string> command = options.command;
  std::vector<std::string> environment = environment_with(options);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (options.with_channel) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  }
  pid_t id = 0;
  const int error = posix_spawnp(&id, command.at(0).c_str(), &actions, nullptr,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (options.with_channel) close(ends[1]);
  if (error != 0) {
    if (options.with_channel) close(ends[0]);
    throw std::system_error(error, std::generic_category());
  }
  id_ = id;
  channel_ = Channel(ends[0]);
}

ChildProcess::~ChildProcess() {
  if (id_ != kNone) {
    kill(static_cast<pid_t>(id_), SIGKILL);
    wait();
  }
  if (channel_.connection_ != kNone) close(static_cast<int>(channel_.connection_));
}

ExitStatus ChildProcess::wait_relaying_signals() {
  static std::atomic<pid_t> child;
  child = static_cast<pid_t>(id_);
  struct sigaction relay{};
  relay.sa_flags = SA_SIGINFO | SA_RESTART;
  relay.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
    // A terminal sends its signals to the child as well.
    if (info->si_pid != 0) kill(child, number);
  };
  struct sigaction old_interrupt{};
  struct sigaction old_terminate{};
  sigaction(SIGINT, &relay, &old_interrupt);
  sigaction(SIGTERM, &relay, &old_terminate);
  ExitStatus status = wait();
  sigaction(SIGINT, &old_interrupt, nullptr);
  sigaction(SIGTERM, &old_terminate, nullptr);
  return status;
}

ExitStatus ChildProcess::wait() {
  int status = 0;
  retrying([&] { return waitpid(static_cast<pid_t>(id_), &status, 0); });
  id_ = kNone;
  if (!WIFSIGNALED(status)) return {WEXITSTATUS(status)};
  return {128 + WTERMSIG(status), strsignal(WTERMSIG(status))};
}

}  // namespace shadergen::tool

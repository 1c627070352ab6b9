#include "platform/process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace shadergen::tool {
namespace {

using Length = std::array<char, sizeof(uint64_t)>;

auto retrying(const auto& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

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

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

std::string command_text(const std::vector<std::string>& words) {
  const auto is_plain = [](char c) {
    return is_word_char(c) || std::string_view("+,-./:=@").find(c) != std::string_view::npos;
  };
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    const bool plain = !word.empty() && std::ranges::all_of(word, is_plain);
    text += plain ? word : fmt::format("'{}'", replace_all(word, "'", R"('\'')"));
  }
  return text;
}

Channel Channel::to_parent() {
  // The main thread may be stuck in a driver.
  std::thread([] {
    pollfd hang_up{.fd = STDIN_FILENO};
    retrying([&] { return poll(&hang_up, 1, -1); });
    std::_Exit(EXIT_SUCCESS);
  }).detach();
  return Channel(STDIN_FILENO);
}

bool Channel::send(std::string_view message) {
  const auto length = std::bit_cast<Length>(uint64_t{message.size()});
  timed_out_ = false;
  for (std::string_view rest : {std::string_view(length.data(), length.size()), message}) {
    while (!rest.empty()) {
      const ssize_t sent =
          retrying([&] { return ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL); });
      if (sent < 0) return false;
      rest.remove_prefix(static_cast<size_t>(sent));
    }
  }
  return true;
}

bool Channel::fill(std::span<char> bytes, std::optional<Seconds> patience) {
  const int milliseconds =
      patience ? static_cast<int>(std::min<double>(patience->count() * 1000, INT32_MAX)) : -1;
  while (!bytes.empty()) {
    pollfd input{.fd = descriptor_, .events = POLLIN};
    timed_out_ = retrying([&] { return poll(&input, 1, milliseconds); }) == 0;
    if (timed_out_) return false;
    const ssize_t count = retrying([&] { return read(descriptor_, bytes.data(), bytes.size()); });
    if (count <= 0) return false;
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
  return true;
}

std::optional<std::string> Channel::receive(std::optional<Seconds> patience) {
  Length length{};
  if (!fill(length, patience)) return std::nullopt;
  std::string message(std::bit_cast<uint64_t>(length), '\0');
  if (!fill(message, patience)) return std::nullopt;
  return message;
}

ChildProcess::ChildProcess(const ProcessOptions& options) {
  const auto refuse = [&](int error) {
    fail(Location{}, "cannot start '{}': {}", options.command.at(0),
         std::generic_category().message(error));
  };
  std::array<int, 2> ends{-1, -1};
  if (options.with_channel && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    refuse(errno);
  std::vector<std::string> command = options.command;
  std::vector<std::string> environment = environment_with(options);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (options.with_channel) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  }
  const int error = posix_spawnp(&id_, command.at(0).c_str(), &actions, nullptr,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (options.with_channel) close(ends[1]);
  if (error != 0) {
    if (options.with_channel) close(ends[0]);
    refuse(error);
  }
  channel_ = Channel(ends[0]);
}

ChildProcess::~ChildProcess() {
  if (id_ >= 0) {
    kill(id_, SIGKILL);
    wait();
  }
  if (channel_.descriptor_ >= 0) close(channel_.descriptor_);
}

ExitStatus ChildProcess::wait_relaying_signals() {
  static std::atomic<int> child;
  child = id_;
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
  retrying([&] { return waitpid(id_, &status, 0); });
  id_ = -1;
  if (!WIFSIGNALED(status)) return {WEXITSTATUS(status)};
  return {128 + WTERMSIG(status), strsignal(WTERMSIG(status))};
}

}  // namespace shadergen::tool

#include "platform/jobserver.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

std::optional<intptr_t> find_jobserver() {
  constexpr std::string_view kOption = "--jobserver-auth=";
  const char* const variable = std::getenv("MAKEFLAGS");
  const std::string_view flags = variable != nullptr ? variable : "";
  const size_t at = flags.rfind(kOption);
  if (at == std::string_view::npos) return std::nullopt;
  return os::open_jobserver(split(flags.substr(at + kOption.size()), " ")[0]);
}

}  // namespace

void with_job_slot(const std::function<bool()>& still_wanted, const std::function<void()>& work) {
  static const std::optional<intptr_t> kServer = find_jobserver();
  if (!kServer) return work();
  while (still_wanted()) {
    if (const os::Held slot = os::try_take_job_slot(*kServer, std::chrono::milliseconds(2))) {
      return work();
    }
  }
}

}  // namespace shadergen::tool

// Which recordings must be submitted before which.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace shadergen::detail {

struct PrerequisiteState {
  std::string what;
  std::atomic<bool> is_submitted = false;
};

// Of one recording: those that stand for it, and those of others that it requires.
class Prerequisites {
 public:
  using Shared = std::shared_ptr<const PrerequisiteState>;

  Shared offer(std::string what);
  void require(const Shared& earlier);
  // Throws unless all that it requires have been submitted.
  void check() const;
  void mark_submitted();

 private:
  std::vector<std::shared_ptr<PrerequisiteState>> offered_;
  std::vector<Shared> required_;
};

}  // namespace shadergen::detail

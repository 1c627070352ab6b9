// The program's compute pipelines and shader objects.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "sanitize/layer/session.hpp"
#include "sanitize/layer/subgroups.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool::layer {

struct ShaderModule {
  std::shared_ptr<const Words> words;
  std::string name;  // that the program gave it
};

struct Robustness {
  bool storage_buffers = false;
  bool uniform_buffers = false;
  bool images = false;
};

// Keeps the checks of one kernel within --max-repeats and --max-dispatches. A `shape` is a hash of
// a dispatch's grid, push constants and sizes.
class CheckQuota {
 public:
  // Throws Skip if there is none left.
  void take(Hash shape);
  void give_back(Hash shape);

 private:
  std::mutex mutex_;
  uint64_t taken_ = 0;
  std::map<Hash, uint64_t> taken_by_shape_;
};

struct Kernel {
  std::string name;
  std::string file;         // that its debug information names
  std::string unsupported;  // why it cannot be checked

  std::shared_ptr<const Words> words;
  Hash module_hash;
  sanitize::Specialization specialization;
  Robustness robust;
  // What the code does with the descriptors, by set and binding. It has none that are unused.
  std::map<std::pair<uint32_t, uint32_t>, Access> bindings;
  bool uses_addresses = false;
  // Whether its results depend on the subgroup size, and the driver's is not the one checked.
  bool runs_at_other_subgroup_size = false;

  std::shared_ptr<CheckQuota> quota = std::make_shared<CheckQuota>();
  std::optional<sanitize::Program> program;  // decoded at its first check
};

}  // namespace shadergen::tool::layer

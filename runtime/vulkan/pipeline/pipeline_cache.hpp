#pragma once

#include <filesystem>

#include "vulkan/device/logical_device.hpp"

namespace shadergen::detail {

// A VkPipelineCache and its file. Drivers trust the data that they are given, so the file has a
// checksum, and a damaged one or another driver's is ignored.
class PipelineCache {
 public:
  explicit PipelineCache(const LogicalDevice& device);

  VkPipelineCache handle() const { return cache_.get(); }
  std::size_t loaded_bytes() const { return loaded_bytes_; }
  void save() const;

 private:
  std::string header_for(std::string_view data) const;
  std::string load() const;

  const LogicalDevice& device_;
  std::filesystem::path file_;  // empty for none
  Owned<VkPipelineCache> cache_;
  std::size_t loaded_bytes_ = 0;
};

}  // namespace shadergen::detail

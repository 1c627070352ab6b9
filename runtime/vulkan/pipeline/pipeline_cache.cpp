#include "vulkan/pipeline/pipeline_cache.hpp"

#include <cstdlib>
#include <fstream>
#include <random>

namespace shadergen::detail {
namespace {

// Pipelines of kernels that are long gone pile up, so a larger file is started afresh.
constexpr std::uintmax_t kLargestCacheFile = std::uintmax_t{128} << 20;

}  // namespace

PipelineCache::PipelineCache(const LogicalDevice& device) : device_(device) {
  if (!device.handles.pipeline_cache.empty()) {
    const VkPhysicalDeviceProperties& properties = device.info.properties;
    file_ = std::filesystem::path(device.handles.pipeline_cache) /
            concat({"pipelines-", properties.vendorID, "-", properties.deviceID, ".bin"});
  }
  const std::string data = load();
  loaded_bytes_ = data.size();
  cache_ = device.make(device.vk.CreatePipelineCache, device.vk.DestroyPipelineCache,
                       {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                        .initialDataSize = data.size(),
                        .pInitialData = data.data()},
                       "make a pipeline cache");
}

// One line that names the driver and sums the data.
std::string PipelineCache::header_for(std::string_view data) const {
  const VkPhysicalDeviceProperties& properties = device_.info.properties;
  const std::string_view uuid(reinterpret_cast<const char*>(properties.pipelineCacheUUID),
                              VK_UUID_SIZE);
  const std::hash<std::string_view> sum;
  return concat({"shadergen pipelines ", properties.vendorID, " ", properties.deviceID, " ",
                 properties.driverVersion, " ", sum(uuid), " ", data.size(), " ", sum(data), "\n"});
}

std::string PipelineCache::load() const {
  std::error_code failed;
  const std::uintmax_t size = std::filesystem::file_size(file_, failed);
  if (failed || size > kLargestCacheFile) return "";
  std::string bytes(static_cast<std::size_t>(size), '\0');
  std::ifstream(file_, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size));
  const std::size_t start = bytes.find('\n') + 1;
  std::string data = bytes.substr(start);
  return bytes.compare(0, start, header_for(data)) == 0 ? data : "";
}

void PipelineCache::save() const {
  if (file_.empty()) return;
  std::size_t size = 0;
  const char* action = "read the pipeline cache";
  check(device_.vk.GetPipelineCacheData(device_.handle(), handle(), &size, nullptr), action);
  std::string data(size, '\0');
  check(device_.vk.GetPipelineCacheData(device_.handle(), handle(), &size, data.data()), action);
  data.resize(size);

  std::error_code failed;
  std::filesystem::create_directories(file_.parent_path(), failed);
  const auto temporary = std::filesystem::path(file_) += concat({".", std::random_device()()});
  std::ofstream out(temporary, std::ios::binary);
  out << header_for(data) << data;
  out.close();
  if (out) std::filesystem::rename(temporary, file_, failed);
  if (out && !failed) return;
  std::filesystem::remove(temporary, failed);
  fail({"cannot write the pipeline cache ", file_.string()});
}

}  // namespace shadergen::detail

namespace shadergen {

std::string default_cache_folder() {
  constexpr std::pair<const char*, const char*> kHomes[] = {{"XDG_CACHE_HOME", "/shadergen"},
                                                            {"LOCALAPPDATA", "/shadergen"},
                                                            {"HOME", "/.cache/shadergen"}};
  for (const auto& [variable, below] : kHomes) {
    const char* home = std::getenv(variable);
    if (home != nullptr && *home != '\0') return std::string(home) + below;
  }
  return "";
}

}  // namespace shadergen

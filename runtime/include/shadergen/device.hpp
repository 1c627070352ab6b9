// A Vulkan device: finding one, asking what it can do, and making things on it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "device_info.hpp"
#include "resources.hpp"

namespace shadergen {

namespace detail {
struct DeviceState;

// Of a contiguous range. <ranges> would slow every user's compile.
template <typename R>
using ElementOf = typename decltype(std::span(std::declval<const R&>()))::value_type;
}  // namespace detail

// Freeing buffers or images may help. The Device stays usable.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// The Device, and all that was made on it, is good only for destroying.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

struct Message {
  enum class Kind { error, warning, shader_print };
  Kind kind;
  std::string_view text;
};

struct DeviceOptions {
  // An index, or a part of a name. If empty, $SHADERGEN_DEVICE; if that is too, the most capable.
  std::string device;
  // Turns down devices without these features.
  std::vector<std::string> required;
  // Leaves these off. Every other feature that the runtime knows is on where the device has it.
  std::vector<std::string> disabled;
  // Where compiled pipelines are kept between runs; empty for nowhere. See default_cache_folder.
  std::string pipeline_cache;
  // Keeps a kernel's accesses inside its buffers and images, at some cost in speed. Without the
  // device's robustBufferAccess2, a stray write may still land elsewhere in the same buffer.
  bool robust_access = false;
  // Each needs the Khronos validation layer. `validation` includes synchronisation validation;
  // `shader_print` delivers the output of debugPrintfEXT.
  bool validation = false;
  bool shader_print = false;
  // Gets the layer's messages, from any thread. By default they go to stderr.
  std::function<void(const Message&)> on_message;
  // By default the system loader's. Set it for a Vulkan that the program links or opens itself.
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  // Labels each command with VK_EXT_debug_utils. That happens anyway under a tool that tells Vulkan
  // that it shows labels, as RenderDoc does.
  bool labels = false;
};

// An application's own device. It must outlive everything that the runtime makes on it.
struct AdoptedDevice {
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;  // with compute; not to be used elsewhere during a submit
  std::uint32_t queue_family = 0;
  std::uint32_t vulkan_version = VK_API_VERSION_1_1;  // that the instance was created with
  std::vector<std::string> features;                  // that the device was created with
  std::string pipeline_cache;
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;  // by default the system loader's
  bool labels = false;  // as in DeviceOptions; the instance must have VK_EXT_debug_utils
};

// An application's own image, with one mip level and one sample.
struct AdoptedImage {
  VkImage image = VK_NULL_HANDLE;
  ImageOptions options;
  VkImageUsageFlags usage = 0;
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;  // that each recording finds and leaves it in
};

struct DeviceStatistics {
  std::size_t pipelines = 0;
  std::size_t memory_blocks = 0;  // Vulkan allocations
  std::uint64_t memory_bytes = 0;
  std::size_t pipeline_cache_bytes = 0;  // that were read from the file
};

// A figure for a compiled kernel, such as its registers. Each driver has its own.
struct PipelineStatistic {
  std::string name;
  std::string description;
  double value = 0;
};

// Every device that the loader shows, with why each would be turned down. Throws an Error that
// says what to install if there is no loader or no driver.
std::vector<DeviceInfo> list_devices(const DeviceOptions& options = {});

// The user's cache folder with "shadergen" appended, or "" if the environment names none.
std::string default_cache_folder();

// Any thread may call any of its functions. Its destructor waits for the work that was submitted.
class Device {
 public:
  explicit Device(const DeviceOptions& options = {});
  // A template, so that braces which suit both structs mean the options.
  template <int = 0>
  explicit Device(const AdoptedDevice& adopted);
  Device(Device&&) noexcept;
  Device& operator=(Device&&) noexcept;
  ~Device();

  const DeviceInfo& info() const;
  DeviceStatistics statistics() const;
  // The Vulkan objects, whether adopted or not.
  const AdoptedDevice& handles() const;

  // Why the kernel cannot run here, or "" if it can. `constants` is as in Call: for a generated
  // struct of specialisation constants, pass `bytes_of(spec)`.
  std::string why_unsupported(Kernel kernel, std::span<const std::byte> constants = {}) const;
  bool supports(Kernel kernel, std::span<const std::byte> constants = {}) const {
    return why_unsupported(kernel, constants).empty();
  }
  // Makes the pipeline now and not at the first dispatch. Returns its workgroup size.
  std::array<std::uint32_t, 3> prepare(Kernel kernel, std::span<const std::byte> constants = {});
  // Has the driver compile the kernel anew, and says what came of it. Throws Unsupported without
  // the feature pipelineExecutableInfo.
  std::vector<PipelineStatistic> pipeline_statistics(
      Kernel kernel, std::span<const std::byte> constants = {}) const;

  // The contents of new buffers and images are undefined.
  template <typename T = std::byte>
  Buffer<T> buffer(std::uint64_t count, Memory memory = Memory::device) {
    auto state = make_buffer(count, sizeof(T), memory);
    const BufferRange all(state.get(), count * sizeof(T));
    return {all, std::move(state)};
  }
  Image image(const ImageOptions& options);
  Sampler sampler(const SamplerOptions& options = {});

  // The application keeps these alive until the work that uses them is done.
  template <typename T = std::byte>
  Buffer<T> adopt(VkBuffer buffer, std::uint64_t count,
                  VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) {
    auto state = adopt_buffer(buffer, count * sizeof(T), usage);
    const BufferRange all(state.get(), count * sizeof(T));
    return {all, std::move(state)};
  }
  Image adopt(const AdoptedImage& adopted);

  // Transfers come after all that was submitted before them, and return when they are done.
  // The host's side and the device's must be of one size.
  template <typename R>
  Buffer<detail::ElementOf<R>> upload(const R& values) {
    auto result = buffer<detail::ElementOf<R>>(std::span(values).size());
    write_unused(std::as_bytes(std::span(values)), result);
    return result;
  }
  template <typename R, typename Target, typename = detail::ElementOf<R>>
  void upload(const R& values, const Target& to) {
    write(std::as_bytes(std::span(values)), to);
  }
  template <typename T>
  std::vector<T> download(const BufferView<T>& from) {
    std::vector<T> values(static_cast<std::size_t>(from.size()));
    read(from.slice(0, from.size()), std::as_writable_bytes(std::span(values)));
    return values;
  }
  template <typename T>
  std::vector<T> download(const ImageView& from) {
    std::vector<T> values(static_cast<std::size_t>(from.size_bytes() / sizeof(T)));
    read(from, std::as_writable_bytes(std::span(values)));
    return values;
  }
  void write(std::span<const std::byte> bytes, const BufferRange& to);
  void write(std::span<const std::byte> bytes, const ImageView& to);
  void read(const BufferRange& from, std::span<std::byte> bytes);
  void read(const ImageView& from, std::span<std::byte> bytes);

  Commands record(const RecordOptions& options = {});
  void wait_idle();
  // The destructor does this too.
  void save_pipeline_cache();

 private:
  void write_unused(std::span<const std::byte> bytes, const BufferRange& to);
  void write_staged(std::span<const std::byte> bytes, const BufferRange& to);
  Buffer<> readback_buffer(std::uint64_t size);
  std::shared_ptr<detail::BufferState> make_buffer(std::uint64_t count, std::size_t element_bytes,
                                                   Memory memory);
  std::shared_ptr<detail::BufferState> adopt_buffer(VkBuffer buffer, std::uint64_t size,
                                                    VkBufferUsageFlags usage);

  std::shared_ptr<detail::DeviceState> device_state_;
  std::shared_ptr<detail::Queue> queue_;
};

}  // namespace shadergen

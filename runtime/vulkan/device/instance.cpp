#include "vulkan/device/instance.hpp"

#include <algorithm>
#include <cstdio>

#include "vulkan/device/loader.hpp"

namespace shadergen::detail {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

// VK_EXT_layer_settings, which is newer than the oldest headers that we build with.
constexpr std::uint32_t kFirstHeaderWithSettings = 272;
struct LayerSetting {
  const char* layer;
  const char* name;
  std::uint32_t type = 0;  // VK_LAYER_SETTING_TYPE_BOOL32_EXT
  std::uint32_t count = 1;
  const VkBool32* values;
};
struct LayerSettings {
  std::uint32_t type = 1000496000;  // VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT
  const void* next;
  std::uint32_t count = 1;
  const LayerSetting* settings;
};

// Without it, newer layers leave what shaders touch out of synchronisation validation.
constexpr VkBool32 kOn = VK_TRUE;
constexpr LayerSetting kCheckShaderAccesses{
    .layer = kValidationLayer, .name = "syncval_shader_accesses_heuristic", .values = &kOn};

void print_message(const Message& message) {
  std::fprintf(stderr, "%.*s\n", static_cast<int>(message.text.size()), message.text.data());
}

// Each version of the layer puts a preamble of its own before what the shader printed.
std::string_view printed_text(std::string_view text) {
  if (const std::size_t id = text.find("| MessageID = "); id != std::string_view::npos) {
    text.remove_prefix(std::min(text.size(), text.find(" | ", id) + 3));
  }
  constexpr std::string_view kTag = "DebugPrintf:\n";
  if (const std::size_t tag = text.find(kTag); tag != std::string_view::npos) {
    text.remove_prefix(tag + kTag.size());
  }
  if (text.ends_with('\n')) text.remove_suffix(1);
  return text;
}

VKAPI_ATTR VkBool32 VKAPI_CALL deliver(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                       VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                       const VkDebugUtilsMessengerCallbackDataEXT* data,
                                       void* user) {
  const auto& on_message = *static_cast<const MessageHandler*>(user);
  const std::string_view id = data->pMessageIdName != nullptr ? data->pMessageIdName : "";
  if (severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) {
    on_message({Message::Kind::error, data->pMessage});
  } else if (severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT) {
    on_message({Message::Kind::warning, data->pMessage});
  } else if (id.ends_with("DEBUG-PRINTF")) {
    on_message({Message::Kind::shader_print, printed_text(data->pMessage)});
  }
  return VK_FALSE;
}

std::uint32_t layer_header_version(const Api& api) {
  const auto list = api.find<PFN_vkEnumerateInstanceLayerProperties>(
      VK_NULL_HANDLE, "vkEnumerateInstanceLayerProperties");
  for (const VkLayerProperties& layer : enumerate(VkLayerProperties{}, list)) {
    if (std::string_view(layer.layerName) == kValidationLayer) {
      return VK_API_VERSION_PATCH(layer.specVersion);
    }
  }
  fail_without_layer(kValidationLayer);
}

bool has_instance_extension(const Api& api, std::string_view name) {
  const auto list = api.find<PFN_vkEnumerateInstanceExtensionProperties>(
      VK_NULL_HANDLE, "vkEnumerateInstanceExtensionProperties");
  return std::ranges::any_of(
      enumerate(VkExtensionProperties{}, list, nullptr),
      [&](const VkExtensionProperties& extension) { return name == extension.extensionName; });
}

}  // namespace

Instance::Instance(const DeviceOptions& options)
    : prints(options.shader_print),
      owned_(true),
      on_message_(options.on_message ? options.on_message : MessageHandler(print_message)) {
  api.GetInstanceProcAddr = entry_point_or_loader(options.get_instance_proc_addr);
  // Any later loader takes any version, and a device may be newer than its loader.
  if (api.GetInstanceProcAddr(VK_NULL_HANDLE, "vkEnumerateInstanceVersion") == nullptr)
    fail_without_driver("the Vulkan loader is older than Vulkan 1.1");

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "shadergen",
                                      .apiVersion = version};
  VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};
  std::vector<const char*> extensions;
#ifdef __APPLE__
  constexpr bool kPortableDrivers = true;
#else
  constexpr bool kPortableDrivers = false;  // and asking would load every driver once more
#endif
  if (kPortableDrivers && has_instance_extension(api, "VK_KHR_portability_enumeration")) {
    extensions.push_back("VK_KHR_portability_enumeration");
    create.flags = 1;  // VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR
  }

  std::vector<VkValidationFeatureEnableEXT> checks;
  std::vector<VkValidationFeatureDisableEXT> skips{
      VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT};
  if (options.validation)
    checks.push_back(VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT);
  if (options.shader_print) checks.push_back(VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT);
  if (!options.validation) skips.push_back(VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT);
  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = deliver,
      .pUserData = &on_message_};
  // With no listener while it starts, the layer would print notes on its settings to stdout.
  VkDebugUtilsMessengerCreateInfoEXT first_listener = listener;
  first_listener.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  const VkValidationFeaturesEXT validation{
      .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
      .pNext = &first_listener,
      .enabledValidationFeatureCount = static_cast<std::uint32_t>(checks.size()),
      .pEnabledValidationFeatures = checks.data(),
      .disabledValidationFeatureCount = static_cast<std::uint32_t>(skips.size()),
      .pDisabledValidationFeatures = skips.data()};
  const LayerSettings settings{.next = &validation, .settings = &kCheckShaderAccesses};
  if (!checks.empty()) {
    known_header = layer_header_version(api);
    extensions.push_back("VK_EXT_validation_features");
    create.pNext = &validation;
    if (options.validation && known_header >= kFirstHeaderWithSettings) {
      extensions.push_back("VK_EXT_layer_settings");
      create.pNext = &settings;
    }
    create.enabledLayerCount = 1;
    create.ppEnabledLayerNames = &kValidationLayer;
  }
  // It names pipelines for debuggers and the sanitizer. All but old Android loaders have it.
  extensions.push_back("VK_EXT_debug_utils");
  create.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  create.ppEnabledExtensionNames = extensions.data();
  const auto start = api.find<PFN_vkCreateInstance>(VK_NULL_HANDLE, "vkCreateInstance");
  VkResult result = start(&create, nullptr, &handle);
  if (result == VK_ERROR_EXTENSION_NOT_PRESENT && checks.empty()) {
    --create.enabledExtensionCount;
    result = start(&create, nullptr, &handle);
  }
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail_without_driver("there is no Vulkan driver");
  check(result, "start Vulkan");
  api.load(handle, create.enabledExtensionCount == extensions.size());
  if (checks.empty()) return;

  const VkResult listening =
      api.CreateDebugUtilsMessengerEXT(handle, &listener, nullptr, &messenger_);
  if (listening != VK_SUCCESS) api.DestroyInstance(handle, nullptr);
  check(listening, "listen to the validation layer");
}

Instance::Instance(const AdoptedDevice& adopted)
    : handle(adopted.instance), version(std::min(adopted.vulkan_version, kNewestVersion)) {
  if (adopted.instance == VK_NULL_HANDLE || adopted.physical_device == VK_NULL_HANDLE ||
      adopted.device == VK_NULL_HANDLE || adopted.queue == VK_NULL_HANDLE) {
    fail({"an adopted device needs its instance, physical device, device and queue"});
  }
  api.GetInstanceProcAddr = entry_point_or_loader(adopted.get_instance_proc_addr);
  api.load(handle, adopted.labels);
}

Instance::~Instance() {
  if (messenger_ != VK_NULL_HANDLE) api.DestroyDebugUtilsMessengerEXT(handle, messenger_, nullptr);
  if (owned_) api.DestroyInstance(handle, nullptr);
}

}  // namespace shadergen::detail

#include "execute/run/sources.hpp"

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "execute/arrays/npy.hpp"
#include "execute/arrays/numbers.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kRawPrefix = "raw:";
constexpr std::string_view kPoisonPrefix = "poison:";

bool is_generated(std::string_view source) {
  return source.starts_with("zeros:") || source.starts_with(kPoisonPrefix);
}

Array with_binding_in_errors(const BindingInfo& binding, const std::string& source,
                             const auto& make) {
  try {
    return make();
  } catch (const Error& error) {
    fail(Location{}, "binding '{}': {} {}", binding.name.view(), source,
         error.diagnostics()[0].text);
  }
}

Array parse_zeros(std::string_view source, uint64_t most_bytes) {
  const std::vector<std::string_view> parts = split(source, ":");
  const Scalar scalar = scalar_named(parts[1]);
  bool valid = parts.size() == 3 && scalar != Scalar::none;
  std::vector<uint64_t> shape;
  for (const std::string_view length : split(parts.back(), "x")) {
    const auto number = number_as<uint64_t>(length);
    valid = valid && number;
    shape.push_back(number.value_or(0));
  }
  if (!valid)
    fail(Location{}, "should look like {}:f32:2x3x4, with a type such as f16, i32 or u8", parts[0]);
  return zeros(scalar, std::move(shape), most_bytes);
}

}  // namespace

Array read_array(const BindingInfo& binding, const std::string& path) {
  return with_binding_in_errors(binding, path, [&] {
    const std::optional<std::string> file = try_read_file(path);
    if (!file) fail(Location{}, "cannot be read");
    return parse_npy(*file);
  });
}

std::string file_behind(const std::string& source) {
  if (is_generated(source) || source.starts_with("sampler:")) return "";
  return source.starts_with(kRawPrefix) ? source.substr(kRawPrefix.size()) : source;
}

bool bind_source(Device& device, Dispatch& dispatch, const BindingInfo& binding,
                 const std::string& source) {
  if (binding.kind == BindingKind::sampler || source.starts_with("sampler:")) {
    if (source != "sampler:nearest" && source != "sampler:linear") {
      fail(Location{}, "binding '{}': a sampler is sampler:nearest or sampler:linear",
           binding.name.view());
    }
    const VkFilter filter = source == "sampler:linear" ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    dispatch.bind(binding, device.sampler({filter}));
    return false;
  }
  const uint64_t most_bytes = binding.block.empty() ? device.info().max_allocation_bytes
                                                    : device.info().limits().maxStorageBufferRange;
  const auto generate = [&] { return parse_zeros(source, most_bytes); };
  Array array = is_generated(source) ? with_binding_in_errors(binding, source, generate)
                                     : read_array(binding, file_behind(source));
  const bool reordered = array.was_reordered;
  const DeviceArrayOptions options{.raw = source.starts_with(kRawPrefix),
                                   .poisoned = source.starts_with(kPoisonPrefix)};
  dispatch.bind(binding, std::make_shared<DeviceArray>(device, binding, std::move(array), options));
  return reordered;
}

void bind_output_for(Device& device, Dispatch& dispatch, const Descriptor& descriptor,
                     const Array& expected) {
  const BindingInfo& binding = *descriptor.binding;
  if (descriptor.index != dispatch.bound_count(binding)) return;
  if (binding.kind == BindingKind::sampler) return;
  // A reference is often float64, whatever the kernel writes.
  Scalar scalar = expected.scalar;
  if (binding.format != Format::unknown) {
    scalar = facts(binding.format).stored;
  } else if (!binding.block.empty() || facts(scalar).bytes == sizeof(double)) {
    scalar = binding.scalar;
  }
  const bool typed = scalar != Scalar::none && expected.scalar != Scalar::none;
  dispatch.bind(binding, std::make_shared<DeviceArray>(
                             device, binding, typed ? zeros(scalar, expected.shape) : expected,
                             DeviceArrayOptions{.poisoned = true}));
}

}  // namespace shadergen::tool

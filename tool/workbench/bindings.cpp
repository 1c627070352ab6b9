#include "workbench/bindings.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "workbench/npy.hpp"
#include "workbench/numbers.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kRawPrefix = "raw:";

Array naming_binding(const BindingInfo& binding, const std::string& source, const auto& make) {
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
    fail(Location{}, "should look like zeros:f32:2x3x4, with a type such as f16, i32 or u8");
  return zeros(scalar, std::move(shape), most_bytes);
}

}  // namespace

Array read_array(const BindingInfo& binding, const std::string& path) {
  return naming_binding(binding, path, [&] {
    const std::optional<std::string> file = try_read_file(path);
    if (!file) fail(Location{}, "cannot be read");
    return parse_npy(*file);
  });
}

std::string file_behind(const std::string& source) {
  if (source.starts_with("zeros:") || source.starts_with("sampler:")) return "";
  return source.starts_with(kRawPrefix) ? source.substr(kRawPrefix.size()) : source;
}

void Binder::bind(const BindingInfo& binding, const Resource& resource) {
  std::vector<Resource>& list = lists_[&binding];
  if (list.size() == std::max(binding.count, 1U)) {
    fail(Location{}, "binding '{}' is bound too many times", binding.name.view());
  }
  list.push_back(resource);
  arguments_.bind(binding.name.view(), binding.count == 1 ? resource : list_of(list));
}

// The arguments keep the earlier elements alive.
void Binder::bind(const BindingInfo& binding, Operand operand) {
  bind(binding, operand.resource());
  last_.insert_or_assign(&binding, std::move(operand));
}

bool Binder::add(const BindingInfo& binding, const std::string& source) {
  if (binding.kind == BindingKind::sampler || source.starts_with("sampler:")) {
    if (source != "sampler:nearest" && source != "sampler:linear") {
      fail(Location{}, "binding '{}': a sampler is sampler:nearest or sampler:linear",
           binding.name.view());
    }
    bind(binding,
         device_.sampler({source == "sampler:linear" ? VK_FILTER_LINEAR : VK_FILTER_NEAREST}));
    return false;
  }
  const uint64_t most_bytes = binding.block.empty() ? device_.info().max_allocation_bytes
                                                    : device_.info().limits().maxStorageBufferRange;
  Array array =
      source.starts_with("zeros:")
          ? naming_binding(binding, source, [&] { return parse_zeros(source, most_bytes); })
          : read_array(binding, file_behind(source));
  const bool reordered = array.was_reordered;
  bind(binding,
       Operand(device_, binding, std::move(array), {.raw = source.starts_with(kRawPrefix)}));
  return reordered;
}

void Binder::add_room_for(const BindingInfo& binding, const Array& expected) {
  // A reference is often float64, whatever the kernel writes.
  Scalar scalar = expected.scalar;
  if (binding.format != Format::unknown) {
    scalar = facts(binding.format).stored;
  } else if (!binding.block.empty() || facts(scalar).bytes == 8) {
    scalar = binding.scalar;
  }
  const bool typed = scalar != Scalar::none && expected.scalar != Scalar::none;
  Array room = typed ? zeros(scalar, expected.shape) : expected;
  std::ranges::fill(room.bytes, '\0');
  bind(binding, Operand(device_, binding, std::move(room)));
}

Array Binder::download(const BindingInfo& binding) const {
  const auto found = last_.find(&binding);
  if (found == last_.end()) {
    fail(Location{}, "binding '{}' {}", binding.name.view(),
         has(binding) ? "is a sampler, and holds no data" : "is not bound, so it cannot be saved");
  }
  return found->second.download(device_);
}

}  // namespace shadergen::tool

#include "execute/bindings.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "execute/npy.hpp"
#include "execute/numbers.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kRawPrefix = "raw:";
constexpr std::string_view kPoisonPrefix = "poison:";

bool is_made_up(std::string_view source) {
  return source.starts_with("zeros:") || source.starts_with(kPoisonPrefix);
}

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
    fail(Location{}, "should look like {}:f32:2x3x4, with a type such as f16, i32 or u8", parts[0]);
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
  if (is_made_up(source) || source.starts_with("sampler:")) return "";
  return source.starts_with(kRawPrefix) ? source.substr(kRawPrefix.size()) : source;
}

std::string Descriptor::name() const {
  return binding->count == 1 ? binding->name.str()
                             : fmt::format("{}[{}]", binding->name.view(), index);
}

Descriptor Binder::descriptor(std::string_view name) const {
  const size_t bracket = name.ends_with(']') ? name.find('[') : std::string_view::npos;
  const BindingInfo& binding = arguments_.binding(name.substr(0, bracket));
  if (bracket == std::string_view::npos && binding.count <= 1) return {&binding, 0};
  const auto index = bracket == std::string_view::npos
                         ? std::nullopt
                         : number_as<size_t>(name.substr(bracket + 1, name.size() - bracket - 2));
  if (!index || *index >= binding.count) {
    fail(Location{}, "'{0}' names no one descriptor; write {1}[0] to {1}[{2}]", name,
         binding.name.view(), std::max(binding.count, 1U) - 1);
  }
  return {&binding, *index};
}

void Binder::bind_list(const BindingInfo& binding, const std::vector<Resource>& list) {
  arguments_.bind(fmt::format("{}.{}", binding.set, binding.binding),
                  binding.count == 1 ? list[0] : list_of(list));
}

void Binder::bind(const BindingInfo& binding, const Resource& resource) {
  std::vector<Resource>& list = lists_[&binding];
  if (list.size() == std::max(binding.count, 1U)) {
    fail(Location{}, "binding '{}' is bound too many times", binding.name.view());
  }
  list.push_back(resource);
  bind_list(binding, list);
}

void Binder::bind(const BindingInfo& binding, Operand operand) {
  bind(binding, operand.resource());
  operands_.emplace(Descriptor{&binding, lists_[&binding].size() - 1}, std::move(operand));
}

void Binder::expose_guards(const BindingInfo& binding) {
  std::vector<Resource> list;
  list.reserve(binding.count);
  for (size_t i = 0; i < binding.count; ++i)
    list.push_back(operand({&binding, i}).resource_with_guard(device_));
  bind_list(binding, list);
}

void Binder::hide_guards() {
  for (const auto& [binding, list] : lists_) bind_list(*binding, list);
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
  Array array = is_made_up(source) ? naming_binding(binding, source,
                                                    [&] { return parse_zeros(source, most_bytes); })
                                   : read_array(binding, file_behind(source));
  const bool reordered = array.was_reordered;
  bind(binding, Operand(device_, binding, std::move(array),
                        {.raw = source.starts_with(kRawPrefix),
                         .poisoned = source.starts_with(kPoisonPrefix)}));
  return reordered;
}

void Binder::add_room_for(const Descriptor& descriptor, const Array& expected) {
  const BindingInfo& binding = *descriptor.binding;
  if (descriptor.index != (has(binding) ? lists_[&binding].size() : 0)) return;
  if (binding.kind == BindingKind::sampler) return;
  // A reference is often float64, whatever the kernel writes.
  Scalar scalar = expected.scalar;
  if (binding.format != Format::unknown) {
    scalar = facts(binding.format).stored;
  } else if (!binding.block.empty() || facts(scalar).bytes == 8) {
    scalar = binding.scalar;
  }
  const bool typed = scalar != Scalar::none && expected.scalar != Scalar::none;
  bind(binding, Operand(device_, binding, typed ? zeros(scalar, expected.shape) : expected,
                        {.poisoned = true}));
}

const Operand& Binder::operand(const Descriptor& descriptor) const {
  const auto found = operands_.find(descriptor);
  if (found == operands_.end()) {
    fail(Location{}, "binding '{}' {}", descriptor.name(),
         descriptor.binding->kind == BindingKind::sampler
             ? "is a sampler, and holds no data"
             : "is not bound; give an output its type and shape, as in poison:f32:2x3");
  }
  return found->second;
}

}  // namespace shadergen::tool

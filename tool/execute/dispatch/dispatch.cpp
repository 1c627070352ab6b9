#include "execute/dispatch/dispatch.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "execute/arrays/numbers.hpp"

namespace shadergen::tool {

std::string Descriptor::name() const {
  return binding->count == 1 ? binding->name.str()
                             : fmt::format("{}[{}]", binding->name.view(), index);
}

Descriptor Dispatch::descriptor(std::string_view name) const {
  const size_t bracket = name.ends_with(']') ? name.find('[') : std::string_view::npos;
  const BindingInfo& binding = arguments.binding(name.substr(0, bracket));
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

void Dispatch::bind_list(const BindingInfo& binding, const std::vector<Resource>& list) {
  arguments.bind(fmt::format("{}.{}", binding.set, binding.binding),
                 binding.count == 1 ? list[0] : list_of(list));
}

void Dispatch::bind(const BindingInfo& binding, const Resource& resource) {
  std::vector<Resource>& list = lists_[&binding];
  if (list.size() == std::max(binding.count, 1U)) {
    fail(Location{}, "binding '{}' is bound too many times", binding.name.view());
  }
  list.push_back(resource);
  bind_list(binding, list);
}

void Dispatch::bind(const BindingInfo& binding, SharedArray array) {
  bind(binding, array->resource());
  bound_.emplace(Descriptor{&binding, bound_count(binding) - 1}, std::move(array));
}

void Dispatch::bind_address(std::string_view field, SharedArray array) {
  arguments.set(field, array->buffer().address());
  addressed_.push_back(std::move(array));
}

size_t Dispatch::bound_count(const BindingInfo& binding) const {
  const auto found = lists_.find(&binding);
  return found != lists_.end() ? found->second.size() : 0;
}

void Dispatch::expose_guards(const Device& device, const BindingInfo& binding) {
  std::vector<Resource> list;
  for (const auto& [descriptor, array] : bound_) {
    if (descriptor.binding == &binding) list.push_back(array->resource_with_guard(device));
  }
  bind_list(binding, list);
}

void Dispatch::hide_guards() {
  for (const auto& [binding, list] : lists_) bind_list(*binding, list);
}

void Dispatch::record(Commands& commands) const {
  for (const SharedArray& array : addressed_) commands.keep(array->buffer());
  commands.dispatch(arguments, grid);
}

}  // namespace shadergen::tool

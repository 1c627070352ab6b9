#include "execute/dispatch/execution.hpp"

#include "execute/arrays/poison.hpp"

namespace shadergen::tool {

Execution::Execution(Device& device, const std::vector<const Dispatch*>& dispatches)
    : device_(device), commands_(device.record()) {
  start_ = commands_.timestamp();
  for (const Dispatch* dispatch : dispatches) {
    dispatch->record(commands_);
    for (const auto& [descriptor, array] : dispatch->bound_arrays()) arrays_.insert(array);
    arrays_.insert(dispatch->addressed_arrays().begin(), dispatch->addressed_arrays().end());
  }
  end_ = commands_.timestamp();
}

void Execution::reset_arrays() {
  for (const SharedArray& array : arrays_) array->upload(device_);
}

double Execution::run() {
  const double seconds = commands_.submit().seconds(start_, end_);
  // Some versions of the validation layer read what was printed only when the queue is waited for.
  device_.wait_idle();
  return seconds;
}

DownloadedArrays Execution::download(const std::set<const DeviceArray*>& wanted) {
  DownloadedArrays outputs;
  std::vector<const DeviceArray*> suspects;
  for (const DeviceArray* array : wanted) {
    const Array& values = outputs[array].values = array->download(device_);
    if (array->is_poisoned() && has_poison(values)) suspects.push_back(array);
  }
  if (suspects.empty()) return outputs;
  for (const SharedArray& array : arrays_) {
    array->is_poisoned() ? array->upload_zeros(device_) : array->upload(device_);
  }
  run();
  for (const DeviceArray* array : suspects) {
    outputs[array].unwritten = unwritten_text(outputs[array].values, array->download(device_));
  }
  return outputs;
}

bool expose_guards(Device& device, Dispatch& dispatch, const Interface& interface) {
  const List<BindingInfo>& bindings = dispatch.arguments.kernel()->bindings;
  bool exposed = false;
  for (size_t i = 0; i < bindings.size(); ++i) {
    const BindingInfo& binding = bindings[i];
    if (binding.kind != BindingKind::storage_buffer || !writes(binding.access) ||
        interface.bindings[i].length_is_read || dispatch.bound_count(binding) == 0)
      continue;
    dispatch.expose_guards(device, binding);
    exposed = true;
  }
  return exposed;
}

}  // namespace shadergen::tool

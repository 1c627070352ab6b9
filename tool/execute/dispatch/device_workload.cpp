#include "execute/dispatch/device_workload.hpp"

#include <algorithm>
#include <shadergen/timing.hpp>

namespace shadergen::tool {

DeviceWorkload::DeviceWorkload(Device& device, const Workload& workload) : device_(device) {
  for (const SharedArray& array : arrays_of(workload.dispatches)) {
    const bool is_read_only = std::ranges::none_of(
        workload.dispatches, [&](const Dispatch& dispatch) { return dispatch.writes_to(*array); });
    arrays_.try_emplace(array, device, array, workload.zeros_for_poison && array->poisoned,
                        is_read_only);
  }
  for (const Dispatch& dispatch : workload.dispatches)
    calls_.push_back(bind(dispatch, workload.guards));
}

Resource DeviceWorkload::resource_of(const Descriptor& descriptor, bool with_guard) {
  const Sampler sampler = descriptor.sampler ? device_.sampler(*descriptor.sampler) : Sampler();
  if (!descriptor.array) return sampler;
  const DeviceArray& array = on_device(descriptor.array);
  return with_guard ? array.resource_with_guard(device_) : array.resource(sampler);
}

DeviceWorkload::BoundCall DeviceWorkload::bind(const Dispatch& dispatch, Guards guards) {
  const auto [x, y, z] = dispatch.size;
  BoundCall call{dispatch.kernel, dispatch.arguments(),
                 dispatch.in_groups ? Grid(Groups(x, y, z)) : Grid(Threads(x, y, z))};
  for (const auto& [index, descriptors] : dispatch.descriptors) {
    const BindingInfo& binding = dispatch.info().bindings[index];
    const bool with_guard =
        binding.kind == BindingKind::storage_buffer && !dispatch.kernel->length_is_read[index] &&
        guards >= (writes(binding.access) ? Guards::on_written : Guards::on_all);
    std::vector<Resource> list;
    list.reserve(descriptors.size());
    for (const Descriptor& descriptor : descriptors)
      list.push_back(resource_of(descriptor, with_guard));
    call.arguments.bind(numbers_of(binding), binding.count == 1 ? list[0] : list_of(list));
  }
  for (const auto& [field, array] : dispatch.addresses) {
    call.addressed.push_back(on_device(array).buffer());
    set_address(call.arguments, field, call.addressed.back().address());
  }
  return call;
}

void DeviceWorkload::record(Commands& commands, const BoundCall& call) {
  for (const BufferRange& buffer : call.addressed) commands.keep(buffer);
  commands.dispatch(call.arguments, call.grid);
}

double DeviceWorkload::run() {
  const double seconds = time_runs(device_, [&](Commands& commands) {
    for (const BoundCall& call : calls_) record(commands, call);
  })[0];
  // Some versions of the validation layer read what was printed only when the queue is waited for.
  device_.wait_idle();
  return seconds;
}

}  // namespace shadergen::tool

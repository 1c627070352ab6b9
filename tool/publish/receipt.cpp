#include "publish/receipt.hpp"

#include <atomic>

#include "cache/entry.hpp"
#include "platform/parallel.hpp"

namespace shadergen::tool {

template <typename Archive>
void serialize(Archive& archive, Snapshot& value) {
  archive(value.path, value.is_folder, value.contents);
}

template <typename Archive>
void serialize(Archive& archive, Receipt& value) {
  archive(value.settings, value.inputs, value.outputs, value.record, value.messages);
}

namespace {

bool all_hold(const std::vector<Snapshot>& paths, unsigned jobs, bool (*holds)(const Snapshot&)) {
  std::atomic<bool> all = true;
  parallel_for(paths.size(), jobs, [&](size_t i) {
    if (all && !holds(paths[i])) all = false;
  });
  return all;
}

}  // namespace

std::optional<Receipt> Receipt::load(const Cache& cache, Hash key) {
  return get_entry<Receipt>(cache, key);
}

void Receipt::save(Cache& cache, Hash key) const { put_entry(cache, key, *this); }

bool Receipt::inputs_hold(unsigned jobs) const {
  return all_hold(inputs, jobs, [](const Snapshot& input) { return input.still_holds(); });
}

// Unlike an input, an output may have any size.
bool Receipt::outputs_hold(unsigned jobs) const {
  return all_hold(outputs, jobs,
                  [](const Snapshot& output) { return hash_file(output.path) == output.contents; });
}

}  // namespace shadergen::tool

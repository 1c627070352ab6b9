#include "execute/dispatch/executor.hpp"

#include "execute/arrays/poison.hpp"

namespace shadergen::tool {

RunOutput run_and_probe(Executor& executor, Workload workload) {
  RunOutput output = executor.run(workload);
  std::erase_if(workload.wanted, [&](const SharedArray& array) {
    return !array->poisoned || !has_poison(output.arrays[array].values);
  });
  if (workload.wanted.empty()) return output;
  workload.zeros_for_poison = true;
  RunOutput again = executor.run(workload);
  for (const SharedArray& array : workload.wanted)
    output.arrays[array].on_zeros = std::move(again.arrays[array].values);
  return output;
}

}  // namespace shadergen::tool

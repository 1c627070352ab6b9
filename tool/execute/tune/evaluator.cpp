#include "execute/tune/evaluator.hpp"

#include <algorithm>

#include "execute/arrays/compare.hpp"
#include "platform/driver_crash.hpp"

namespace shadergen::tool::tune {

// A fault of the reference ends the search, as the others are judged by it.
void Evaluator::reject(const TensorSpec& tensor, const std::string& fault, Outcome& outcome) const {
  outcome.rejection = fmt::format("'{}' {}", tensor.name, fault);
  if (has_reference_) return;
  fail(tensor.where, "with the reference, {}, {}", to_string(outcome.candidate.choice),
       outcome.rejection);
}

void Evaluator::check_output(const TensorSpec& tensor, const DownloadedArray& output,
                             Outcome& outcome) {
  if (!output.unwritten.empty()) {
    const char* advice = "; list it under 'inputs' too if kernels add to it or write a part of it";
    return reject(tensor, output.unwritten + (has_reference_ ? "" : advice), outcome);
  }
  Array& reference = reference_outputs_[tensor.name];
  if (!has_reference_) {
    reference = output.values;
    return;
  }
  // Another op's scratch tensor of this name may have replaced the reference's output.
  if (reference.type_text() != output.values.type_text()) {
    fail(tensor.where, "the reference has no output '{}'", tensor.name);
  }
  const auto [difference, fault] = compare_with_kernel(output.values, reference, tolerance_);
  outcome.difference = std::max(outcome.difference, difference);
  if (!fault.empty()) reject(tensor, fault, outcome);
}

void Evaluator::check(const LaunchSpec& launch, Execution& execution, Outcome& outcome) {
  std::set<const DeviceArray*> wanted;
  for (const TensorSpec& tensor : launch.tensors) {
    const DeviceArray& array = launcher_.array(tensor);
    if (const std::string overrun = array.overrun(device_); !overrun.empty()) {
      return reject(tensor, "was written " + overrun, outcome);
    }
    if (tensor.role == TensorRole::output) wanted.insert(&array);
  }
  const DownloadedArrays outputs = execution.download(wanted);
  for (const TensorSpec& tensor : launch.tensors) {
    if (tensor.role != TensorRole::output) continue;
    check_output(tensor, outputs.at(&launcher_.array(tensor)), outcome);
  }
  has_reference_ = true;
}

Outcome Evaluator::evaluate(const Launch& launch, Candidate candidate) {
  const lang::ScopePtr scope = candidate.scope;
  launcher_.make_tensors(launch, scope);

  Outcome outcome{std::move(candidate)};
  const DriverCrashReport crash_report(to_string(outcome.candidate.choice));
  std::optional<LaunchDispatches> dispatches;
  std::optional<Execution> execution;
  try {
    dispatches = launcher_.make_dispatches(launch, scope);
    expose_guards(device_, dispatches->main, *launch.interface);
    execution.emplace(device_, dispatches->in_order());
    dispatches->main.hide_guards();
  } catch (const shadergen::Error& error) {
    // Such as a pipeline that the driver fails to make, which is no fault of the other candidates.
    if (!has_reference_) throw;
    outcome.rejection = error.what();
    return outcome;
  }
  // Inputs too, as an earlier candidate may have written to them.
  execution->reset_arrays();
  execution->run();
  check(*launch.spec, *execution, outcome);
  if (outcome.rejection.empty()) outcome.times = benchmark_.microseconds(dispatches->main);
  return outcome;
}

}  // namespace shadergen::tool::tune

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

void Evaluator::check_output(const TensorSpec& tensor, const TensorResult& output,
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

void Evaluator::check(const Launch& launch, const RunOutput& output, Outcome& outcome) {
  for (const TensorSpec* tensor : launch.tensors()) {
    const std::string& overrun = output.arrays.at(launcher_.tensor(tensor->name).bound).overrun;
    if (!overrun.empty()) return reject(*tensor, "was written " + overrun, outcome);
  }
  for (const TensorSpec* tensor : launch.tensors(TensorRole::output))
    check_output(*tensor, launcher_.tensor(tensor->name).result(output), outcome);
  has_reference_ = true;
}

Outcome Evaluator::evaluate(Candidate candidate) {
  Outcome outcome{std::move(candidate)};
  const Launch& launch = outcome.candidate.launch;
  const DriverCrashReport crash_report(to_string(outcome.candidate.choice));
  Workload workload;
  try {
    workload = launcher_.workload(launch);
    workload.guards = Guards::on_written;
    check(launch, run_and_probe(executor_, workload), outcome);
  } catch (const DeviceLost&) {
    throw;
  } catch (const shadergen::Error& error) {
    // Such as a pipeline that the driver fails to make, which is no fault of the other candidates.
    if (!has_reference_) throw;
    outcome.rejection = error.what();
  }
  if (!outcome.rejection.empty()) return outcome;
  outcome.work = launch.work(workload);
  workload.guards = Guards::hidden;
  DeviceWorkload timed(executor_.open(), workload);
  timed.run();
  outcome.times = benchmark_.microseconds(timed);
  return outcome;
}

}  // namespace shadergen::tool::tune

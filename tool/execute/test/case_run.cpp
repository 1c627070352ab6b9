#include "execute/test/case_run.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "execute/arrays/compare.hpp"
#include "execute/arrays/npy.hpp"
#include "execute/dispatch/findings.hpp"
#include "execute/launch/names.hpp"
#include "execute/test/narrow_sums.hpp"

namespace shadergen::tool {
namespace {

struct Expectation {
  Location where;
  Array values;
  std::vector<double> rounding_errors;  // if a formula gave it
  double widening = 1;
  std::optional<double> relative;  // in place of the type's default
};

std::optional<double> bound_from(const FormulaPtr& formula, const lang::ScopePtr& scope) {
  if (!formula) return std::nullopt;
  const lang::Value value = (*formula)(scope);
  if (value.is(lang::Value::Kind::none)) return std::nullopt;
  if (!value.is_number() || !std::isfinite(value.real()) || value.real() < 0)
    fail(formula->where(), "a tolerance is a finite number from 0 up, not {}", to_repr(value));
  return value.real();
}

Scalar precision_from(const FormulaPtr& formula, const lang::ScopePtr& scope) {
  if (!formula) return Scalar::none;
  const std::string name = to_text((*formula)(scope));
  if (roundoff_of(scalar_named(name)) == 0)
    fail(formula->where(), "expected f16, bf16, f32 or f64, not {}", name);
  return scalar_named(name);
}

// Axes of length 1 do not count.
bool have_same_shape(std::vector<uint64_t> first, std::vector<uint64_t> second) {
  std::erase(first, 1);
  std::erase(second, 1);
  return first == second;
}

// A few values may all be NaN by chance.
bool is_all_nan(const Array& values) {
  constexpr uint64_t kFewest = 8;
  if (values.scalar == Scalar::none || values.count() < kFewest) return false;
  for (uint64_t i = 0, count = values.count(); i < count; ++i) {
    if (!std::isnan(values.at(i))) return false;
  }
  return true;
}

class CaseRun {
 public:
  CaseRun(const Case& one, const Launch& launch, const CaseContext& context, CaseResult& result)
      : case_(one),
        launch_(launch),
        context_(context),
        result_(result),
        launcher_(context.executor.device(), one.seed(context.seed), &context.watch),
        outputs_(launch.tensors(TensorRole::output)) {}

  void run() {
    if (outputs_.empty()) fail(case_.spec->node->where(), "every output fails its 'where'");
    Workload workload = launcher_.workload(launch_);
    workload.guards = Guards::on_all;
    const std::vector<const TensorSpec*> writable_inputs = inputs_that_may_change(workload);
    for (const TensorSpec* input : writable_inputs)
      workload.wanted.push_back(tensor_of(*input).bound);
    expect_from_formulas();
    if (case_.spec->python) expect_from_python();
    if (case_.spec->reference_kernel) expect_from_kernel();
    for (const auto& [name, values] : launcher_.inputs()) save(name + ".input", values);
    for (const auto& [name, expectation] : expected_) save(name + ".expected", expectation.values);

    const RunOutput output = run_and_probe(context_.executor, workload);
    take_reports(output);
    for (const TensorSpec* tensor : launch_.tensors()) check_overrun(*tensor, output);
    for (const TensorSpec* input : writable_inputs) check_unchanged(*input, output);
    bool is_wrong = false;
    for (const TensorSpec* tensor : outputs_) {
      check_padding(*tensor, output);
      is_wrong |= !check_output(*tensor, output);
    }
    if (is_wrong) add_first_non_finite(workload);
  }

 private:
  const Tensor& tensor_of(const TensorSpec& tensor) const { return launcher_.tensor(tensor.name); }
  const Library& library() const { return context_.catalogue.compilation().library; }

  std::vector<const TensorSpec*> inputs_that_may_change(const Workload& workload) const {
    const std::vector<const TensorSpec*> all = launch_.tensors();
    std::vector<const TensorSpec*> inputs = launch_.tensors(TensorRole::input);
    std::erase_if(inputs, [&](const TensorSpec* input) {
      return std::ranges::count(all, input->name, &TensorSpec::name) > 1 ||
             !workload.dispatches.back().writes_to(*tensor_of(*input).bound);
    });
    return inputs;
  }

  Tolerance tolerance_for(const TensorSpec& tensor) const {
    const auto key = [&](FormulaPtr ToleranceSpec::* member) {
      return tensor.tolerance.*member ? tensor.tolerance.*member : case_.spec->tolerance.*member;
    };
    Tolerance tolerance{.absolute = bound_from(key(&ToleranceSpec::absolute), launch_.scope),
                        .relative = bound_from(key(&ToleranceSpec::relative), launch_.scope),
                        .precision = precision_from(key(&ToleranceSpec::type), launch_.scope)};
    // Vulkan lets a normalised texel round either way.
    const BoundArray& bound = *tensor_of(tensor).bound;
    const FormatFacts& format = facts(bound.image ? bound.image->format : bound.texels);
    if (format.kind == 'f' && facts(format.stored).kind != 'f' && !tolerance.absolute)
      tolerance.absolute = 1;
    return tolerance;
  }

  // An integer may have been computed from floats, and then has the roughest input's precision.
  double roundoff_for(const TensorSpec& tensor) const {
    const Scalar named = tolerance_for(tensor).precision;
    double roundoff =
        roundoff_of(named != Scalar::none ? named : tensor_of(tensor).bound->initial.scalar);
    if (roundoff != 0) return roundoff;
    roundoff = roundoff_of(Scalar::f32);
    for (const auto& [name, values] : launcher_.inputs())
      roundoff = std::max(roundoff, roundoff_of(values.scalar));
    return roundoff;
  }

  void expect(const TensorSpec& tensor, Expectation expectation, std::string_view origin) {
    const Array wanted{.scalar = tensor_of(tensor).bound->initial.scalar,
                       .shape = tensor_of(tensor).shape};
    if (!have_same_shape(expectation.values.shape, wanted.shape)) {
      fail(expectation.where, "'{}' has the shape [{}], and {} gives [{}]", tensor.name,
           fmt::to_string(fmt::join(wanted.shape, ", ")), origin,
           fmt::to_string(fmt::join(expectation.values.shape, ", ")));
    }
    expectation.values.shape = wanted.shape;
    expected_.emplace(tensor.name, std::move(expectation));
  }

  std::vector<const TensorSpec*> outputs_left() const {
    std::vector<const TensorSpec*> left = outputs_;
    std::erase_if(left, [&](const TensorSpec* tensor) { return expected_.contains(tensor->name); });
    return left;
  }

  void expect_from_formulas() {
    FormulaInputs inputs = launcher_.formula_inputs(launch_);
    for (const TensorFormula& formula : case_.spec->expected) {
      const auto found = std::ranges::find(outputs_, formula.name, &TensorSpec::name);
      if (found == outputs_.end()) continue;
      const Location where = formula.body->where();
      if (const std::optional<std::string> file = file_named_by(formula, inputs)) {
        context_.watch.add_data_file(path_in_spec(where, *file));
        expect(**found, {where, read_npy_in_spec(where, *file)}, *file);
        continue;
      }
      inputs.sum_roundoff = inputs.roundoff = roundoff_for(**found);
      std::optional<double> relative;
      if (tolerance_for(**found).precision == Scalar::none &&
          inputs.roundoff > roundoff_of(Scalar::f32) &&
          !has_narrow_sums(launch_.kernel->info().spirv.span())) {
        inputs.sum_roundoff = roundoff_of(Scalar::f32);
        // The formula accounts for all but the rounding of the result.
        relative = 2 * roundoff_of(tensor_of(**found).bound->initial.scalar);
      }
      auto [values, errors] = evaluate_elements(formula, tensor_of(**found).shape, inputs);
      expect(**found, {formula.where, std::move(values), std::move(errors), 1, relative},
             "the formula");
    }
  }

  void expect_from_python() {
    const PythonSpec& python = *case_.spec->python;
    context_.watch.add_data_file(path_in_spec(python.where, python.file));
    const std::vector<const TensorSpec*> left = outputs_left();
    std::vector<std::string> names(left.size());
    std::ranges::transform(left, names.begin(), &TensorSpec::name);
    lang::Bindings values = values_in(*launch_.scope);
    std::erase_if(values, [](const auto& entry) { return !entry.second.is_defined(); });
    std::vector<Array> arrays = context_.python.call(python, launcher_.inputs(), values, names);
    for (size_t i = 0; i < left.size(); ++i)
      expect(*left[i], {python.where, std::move(arrays[i])}, python.function);
  }

  void expect_from_kernel() {
    const Location& where = case_.spec->reference_kernel->where;
    const DeviceInfo& device = context_.executor.device();
    const Launch launch = reference_launch_of(case_, launch_, context_.catalogue, device);
    const std::string_view name = launch.kernel->info().name.view();
    if (name == launch_.kernel->info().name.view() && case_.spec->reference_kernel->set.empty())
      throw Unsupported("it is its own reference");
    Launcher launcher(device, {});
    for (const TensorSpec* input : launch.tensors(TensorRole::input)) {
      if (launcher_.inputs().contains(input->name)) {
        launcher.set_values(input->name, launcher_.inputs().at(input->name));
      } else if (!input->values.body) {
        fail(where, "{} has an input '{}', and this test has none", name, input->name);
      }
    }
    const RunOutput output = run_reference(launcher.workload(launch), name);
    const std::vector<const TensorSpec*> given = launch.tensors(TensorRole::output);
    for (const TensorSpec* tensor : outputs_left()) {
      if (std::ranges::count(given, tensor->name, &TensorSpec::name) == 0)
        fail(where, "{} has no output '{}'", name, tensor->name);
      TensorResult reference = launcher.tensor(tensor->name).result(output);
      if (!reference.unwritten.empty())
        fail(where, "in the reference, {}, '{}' {}", name, tensor->name, reference.unwritten);
      // Both kernels round.
      expect(*tensor, {where, std::move(reference.values), {}, /*widening=*/2}, name);
    }
  }

  RunOutput run_reference(const Workload& workload, std::string_view name) {
    try {
      return run_and_probe(context_.executor, workload);
    } catch (const Unsupported&) {
      throw;
    } catch (const shadergen::Error& error) {
      throw shadergen::Error(fmt::format("in the reference, {}, {}", name, error.what()));
    }
  }

  void take_reports(const RunOutput& output) {
    result_.printed = output.printed;
    result_.messages = output.messages;
    for (const sanitize::Finding& finding : output.findings) {
      result_.findings.emplace_back(finding.key,
                                    finding_diagnostic(finding, *case_.kernel->kernel, library()));
    }
  }

  void add_fault(const Location& where, const TensorSpec& tensor, std::string_view text) {
    result_.messages.push_back({.where = {where.file, where.line, where.column},
                                .text = fmt::format("'{}' {}", tensor.name, text)});
  }

  void check_overrun(const TensorSpec& tensor, const RunOutput& output) {
    const auto found = output.arrays.find(tensor_of(tensor).bound);
    if (found != output.arrays.end() && !found->second.overrun.empty() &&
        overrun_.insert(tensor.name).second)
      add_fault(tensor.where, tensor, "was written " + found->second.overrun);
  }

  void check_unchanged(const TensorSpec& tensor, const RunOutput& output) {
    const SharedArray& bound = tensor_of(tensor).bound;
    if (output.arrays.at(bound).values.bytes == bound->initial.bytes) return;
    add_fault(
        tensor.where, tensor,
        "is an input, and was changed; if that is meant, list it under 'outputs' or 'scratch' too");
  }

  void check_padding(const TensorSpec& tensor, const RunOutput& output) {
    const std::optional<double> padding = padding_of(tensor, launch_.scope);
    const std::string fault = padding ? tensor_of(tensor).wrong_padding(output, *padding) : "";
    if (!fault.empty()) add_fault(tensor.padding->where(), tensor, fault);
  }

  bool check_output(const TensorSpec& tensor, const RunOutput& output) {
    const TensorResult actual = tensor_of(tensor).result(output);
    save(tensor.name, actual.values);
    if (!actual.unwritten.empty()) {
      add_fault(tensor.where, tensor, actual.unwritten);
      if (actual.unwritten.find("computed") != std::string::npos) {
        result_.messages.back().notes.push_back(
            {.text = fmt::format("if the kernel adds to '{}', list it under 'inputs' too",
                                 tensor.name)});
      }
      return false;
    }
    const Expectation& expectation = expected_.at(tensor.name);
    Tolerance tolerance = tolerance_for(tensor);
    if (!tolerance.relative) tolerance.relative = expectation.relative;
    tolerance.widening = expectation.widening;
    tolerance.rounding_errors = expectation.rounding_errors;
    const Comparison verdict = compare(actual.values, expectation.values, tolerance);
    if (!verdict.matches) add_fault(expectation.where, tensor, verdict.text);
    if (verdict.matches && is_all_nan(expectation.values)) {
      add_fault(expectation.where, tensor, "is expected to be NaN everywhere, which checks little");
      result_.messages.back().severity = Severity::warning;
    }
    return verdict.matches;
  }

  void add_first_non_finite(const Workload& workload) {
    std::optional<Note> note = context_.executor.trace_non_finite(workload);
    if (!note) return;
    note->where = with_folder(note->where, *case_.kernel->kernel, library());
    result_.messages.back().notes.push_back(*std::move(note));
  }

  void save(const std::string& name, const Array& values) const {
    if (context_.save_folder.empty()) return;
    const std::string size =
        case_.subgroup_size != 0 ? fmt::format("_subgroups{}", case_.subgroup_size) : "";
    write_file(context_.save_folder / result_.kernel / fmt::format("case{}{}", case_.number, size) /
                   (name + ".npy"),
               to_npy(values.scalar == Scalar::bf16 ? converted(values, Scalar::f32) : values));
  }

  const Case& case_;
  const Launch& launch_;
  const CaseContext& context_;
  CaseResult& result_;
  Launcher launcher_;
  std::vector<const TensorSpec*> outputs_;
  std::map<std::string, Expectation> expected_;
  std::set<std::string> overrun_;  // the tensors that have been reported so
};

}  // namespace

std::string CaseResult::title() const {
  std::string text = kernel;
  if (number != 0) text += fmt::format(", case {}", number);
  if (!values.empty()) text += fmt::format(" ({})", values);
  if (subgroup_size != 0) text += fmt::format(", with subgroups of {}", subgroup_size);
  return text;
}

void run_case(const Case& one, const Launch& launch, const CaseContext& context,
              CaseResult& result) {
  CaseRun(one, launch, context, result).run();
}

}  // namespace shadergen::tool

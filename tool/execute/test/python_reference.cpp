#include "execute/test/python_reference.hpp"

#include "execute/arrays/npy.hpp"
#include "execute/arrays/numbers.hpp"
#include "execute/launch/tensor.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kScript =
#include "python_reference.inc"
    ;

[[noreturn]] void fail_in_python(const PythonSpec& spec, std::string_view reply) {
  const size_t space = reply.find(' ');
  Diagnostic fault{.where = spec.where, .text = std::string(reply.substr(space + 1))};
  if (const uint32_t line = number_as<uint32_t>(reply.substr(0, space)).value_or(0); line != 0) {
    const Source file = read_source(path_in_spec(spec.where, spec.file));
    fault.notes.push_back({file.locate(file.offset_of_line(line), line), "it was raised here"});
    fault.notes[0].where.column = 0;
  }
  throw Error(std::move(fault));
}

}  // namespace

std::string PythonReference::receive(const PythonSpec& spec) {
  if (std::optional<std::string> message = child_->channel().receive(patience_))
    return *std::move(message);
  const std::string why =
      child_->channel().has_timed_out()
          ? fmt::format("did not finish within {} s, which --timeout can raise", patience_.count())
          : fmt::format("ended {} with the status {}", interpreter_, child_->wait().code);
  child_.reset();
  fail(spec.where, "{} {}", spec.function, why);
}

std::vector<Array> PythonReference::call(const PythonSpec& spec,
                                         const std::map<std::string, Array>& inputs,
                                         const lang::Bindings& values,
                                         const std::vector<std::string>& outputs) {
  lang::Items names;
  std::vector<std::string> messages(1);
  for (const auto& [name, array] : inputs) {
    names.emplace_back(name);
    messages.push_back(
        to_npy(facts(array.scalar).kind == 'f' ? converted(array, Scalar::f64) : array));
  }
  messages[0] = to_repr(lang::dict_of({{"file", path_text(path_in_spec(spec.where, spec.file))},
                                       {"function", spec.function},
                                       {"inputs", names},
                                       {"outputs", lang::Items(outputs.begin(), outputs.end())},
                                       {"values", lang::dict_of(values)}}));
  const std::lock_guard lock(mutex_);
  try {
    if (!child_) {
      child_.emplace(ProcessOptions{.command = {interpreter_, "-B", "-c", std::string(kScript)},
                                    .with_channel = true});
    }
  } catch (const Error& error) {
    fail(spec.where, "{}; name a Python that has NumPy with --python", error.diagnostics()[0].text);
  }
  for (const std::string& message : messages) child_->channel().send(message);
  if (const std::string fault = receive(spec); !fault.empty()) fail_in_python(spec, fault);
  std::vector<std::string> files(outputs.size());
  for (std::string& file : files) file = receive(spec);
  std::vector<Array> arrays;
  try {
    for (const std::string& file : files) arrays.push_back(parse_npy(file));
  } catch (const Error& error) {
    fail(spec.where, "'{}' from {} {}", outputs[arrays.size()], spec.function,
         error.diagnostics()[0].text);
  }
  return arrays;
}

}  // namespace shadergen::tool

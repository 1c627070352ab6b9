#pragma once

#include <map>
#include <mutex>

#include "execute/launch/test_spec.hpp"
#include "platform/process.hpp"

namespace shadergen::tool {

// Calls the functions that specs name as references, all in one child process, which starts at the
// first call. Several threads may use it, and take turns.
class PythonReference {
 public:
  PythonReference(std::string interpreter, Channel::Seconds patience)
      : interpreter_(std::move(interpreter)), patience_(patience) {}

  // Gives an array for each of `outputs`. Throws an Error at the spec's line.
  std::vector<Array> call(const PythonSpec& spec, const std::map<std::string, Array>& inputs,
                          const lang::Bindings& values, const std::vector<std::string>& outputs);

 private:
  std::string receive(const PythonSpec& spec);

  std::string interpreter_;
  Channel::Seconds patience_;
  std::mutex mutex_;
  std::optional<ChildProcess> child_;
};

}  // namespace shadergen::tool

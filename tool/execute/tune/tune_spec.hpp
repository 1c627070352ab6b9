// The `tune` section of an op's spec.
#pragma once

#include "execute/launch/launch_spec.hpp"
#include "spec/spec.hpp"

namespace shadergen::tool::tune {

struct TuneSpec {
  std::string name;  // ops that share it compete, and the tuning file has the winner under it
  lang::Bindings problem;
  NamedFormulas tried;
  LaunchSpec launch;
};

// The op must have the section. Throws Error.
TuneSpec read_tune_spec(const Op& op);

}  // namespace shadergen::tool::tune

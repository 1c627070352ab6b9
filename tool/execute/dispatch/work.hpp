// How much a dispatch does, so that its time can be given as rates.
#pragma once

#include "execute/dispatch/dispatch.hpp"

namespace shadergen::tool {

struct Work {
  double bytes = 0;
  double flops = 0;  // 0 if nobody has said

  double gigabytes_per_second(double seconds) const { return bytes / seconds * 1e-9; }
  double gigaflops_per_second(double seconds) const { return flops / seconds * 1e-9; }
};

// If it reads once all of each array that it may read, and writes once all that it may write.
double bytes_moved_by(const Dispatch& dispatch);

// With three digits or more, and no exponent.
std::string rate_text(double rate);

}  // namespace shadergen::tool

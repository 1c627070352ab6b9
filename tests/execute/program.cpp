#include "execute/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

namespace shadergen::tool {

Program::Program() {
  scratch.write("scale.yaml", "scale:\n  forall:\n    T: [float, int]\n");
  scratch.write("scale.glsl", R"(#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const int SHIFT = 0;
layout(binding = 0) readonly buffer X { ${T} x[]; };
layout(binding = 1) buffer Y { ${T} y[]; };
layout(push_constant) uniform Push { uint count; vec2 factors; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < count) y[i] += x[i] * ${T}(factors.x * factors.y) + SHIFT;
})");
}

std::string Program::shadergen(std::string_view arguments, std::string_view environment) const {
  const int status =
      std::system(fmt::format("cd '{}' && {} '{}' {} >log 2>&1", scratch.root().string(),
                              environment, SHADERGEN_PROGRAM, arguments)
                      .c_str());
  return fmt::format("exit {}\n{}", WEXITSTATUS(status), scratch.read("log"));
}

void Program::write_kernel(const std::string& name, std::string_view text) const {
  scratch.write(name + ".comp", fmt::format("#version 450\n{}\n", text));
}

std::vector<double> Program::load(const std::string& name) const {
  return values_of(parse_npy(scratch.read(name)));
}

std::vector<double> values_of(const Array& array) {
  std::vector<double> values(array.count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = array.at(i);
  return values;
}

}  // namespace shadergen::tool

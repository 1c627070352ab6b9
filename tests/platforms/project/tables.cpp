// Prints what the embedded tables say, which must be the same on every platform. It is compiled
// without exceptions. Given a name, it looks that kernel up.
#include <plain_c.h>

#include <cstdio>
#include <kernels.hpp>
#include <literals.hpp>

namespace {

void print(const shadergen::KernelInfo& kernel) {
  std::printf("%s %x", kernel.name.data(), static_cast<unsigned>(kernel.spirv[0]));
  for (const shadergen::BindingInfo& binding : kernel.bindings)
    std::printf(" %s@%u", binding.name.data(), static_cast<unsigned>(binding.binding));
  for (const shadergen::ConstantInfo& constant : kernel.constants) {
    std::printf(" %s=%llx", constant.name.data(),
                static_cast<unsigned long long>(constant.default_bits));
  }
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) print(kernels::scale::named(argv[1]).info());
  print(kernels::layouts::get().info());
  print(kernels::library().kernel("tiled"));
  print(literals::tiled::get().info());
  std::printf("%x\n", unsigned{plain_c_tiled_data[0]});
}

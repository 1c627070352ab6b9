// A .npy file is refused with an Error, or else survives being written and read again.
#include <cstdlib>

#include "base/diagnostic.hpp"
#include "execute/arrays/compare.hpp"
#include "execute/arrays/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shadergen::tool;
  Array read;
  try {
    read = parse_npy({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  const Array again = parse_npy(to_npy(read));
  if (again.scalar != read.scalar || again.shape != read.shape || again.bytes != read.bytes ||
      again.was_reordered || !compare(read, again, {}).matches) {
    std::abort();
  }
  return 0;
}

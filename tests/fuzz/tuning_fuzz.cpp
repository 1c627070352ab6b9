// A tuning file is refused with an Error, or else survives being written and read again.
#include <cstdint>
#include <cstdlib>
#include <shadergen/tuning.hpp>
#include <shadergen/types.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace shadergen;
  Tuning read;
  try {
    read = Tuning::parse({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  const Tuning again = Tuning::parse(read.text());
  if (again.entries() != read.entries() || again.text() != read.text()) std::abort();
  Tuning rebuilt;
  for (const TunedChoice& entry : read.entries()) {
    if (read.find(entry.device, entry.op, entry.problem) != &entry.choice) std::abort();
    rebuilt.set(entry);
  }
  if (rebuilt.entries() != read.entries()) std::abort();
  return 0;
}

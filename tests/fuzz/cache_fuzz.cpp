// Whatever an entry's file is changed to, the store gives what was put or nothing.
// Run libFuzzer with -use_cmp=0: otherwise it reads the checksum out of the comparison, and forges
// entries, which the store does not defend against.

#include <cstdlib>

#include "cache/entry.hpp"
#include "support/scratch.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Scratch scratch;
  const std::string input(reinterpret_cast<const char*>(data), size);
  const Diagnostics value{{.text = input}};
  Cache store({scratch.root()});
  put_entry(store, hash("key"), value);
  if (get_entry<Diagnostics>(store, hash("key")) != value) std::abort();

  const fs::path file = *fs::directory_iterator(*fs::directory_iterator(scratch.root()));
  std::string spliced = read_file(file);
  if (size >= 2)
    spliced.replace(data[0] % spliced.size(), data[1] % 16, input.substr(2, data[1] / 16));
  for (const std::string& bytes : {input, spliced}) {
    write_file(file, bytes);
    if (get_entry<Diagnostics>(store, hash("key")).value_or(value) != value) std::abort();
  }
  return 0;
}

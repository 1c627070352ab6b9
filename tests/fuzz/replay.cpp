// Runs a fuzzer, with any compiler, on its seeds and on the same mutations of them every time.

#include <algorithm>
#include <random>
#include <vector>

#include "base/diagnostic.hpp"
#include "platform/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace {

using namespace shadergen::tool;

constexpr size_t kMutations = 2000;

std::vector<std::string> read_seeds(const std::vector<fs::path>& paths) {
  std::vector<std::string> seeds;
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path)) {
      seeds.push_back(read_file(path));
      continue;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file()) seeds.push_back(read_file(entry.path()));
    }
  }
  std::ranges::sort(seeds);
  return seeds;
}

// Puts a piece of some seed, or one arbitrary byte, in place of a piece of another.
std::string mutated(const std::vector<std::string>& seeds, std::mt19937& random) {
  std::string text = seeds[random() % seeds.size()];
  for (size_t edits = 1 + random() % 3; edits > 0; --edits) {
    const std::string& donor = seeds[random() % seeds.size()];
    const size_t from = random() % (donor.size() + 1);
    std::string piece = donor.substr(from, random() % 16);
    if (random() % 4 == 0) piece.assign(1, static_cast<char>(random()));
    const size_t at = random() % (text.size() + 1);
    text.replace(at, random() % 8, piece);
  }
  return text;
}

void feed(const std::string& input) {
  LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that is a finding
  const std::vector<std::string> seeds = read_seeds({argv + 1, argv + argc});
  if (seeds.empty()) fail(Location{}, "give files or folders of seeds");
  std::ranges::for_each(seeds, feed);
  std::mt19937 random(1);
  for (size_t i = 0; i < kMutations; ++i) feed(mutated(seeds, random));
}

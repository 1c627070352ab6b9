#include "cache/cache.hpp"

#include <gmock/gmock.h>

#include "platform/parallel.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

TEST(Cache, KnowsNothingOfADamagedEntry) {
  const Scratch scratch;
  Cache cache({scratch.root()});
  cache.put(hash("key"), "some bytes");
  ASSERT_EQ(cache.get(hash("key")), "some bytes");
  const fs::path entry = files_in(scratch.root()).at(0);
  const std::string whole = read_file(entry);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string altered = whole;
    altered[at] ^= 1;
    for (const std::string& damaged : {whole.substr(0, at), altered}) {
      write_file(entry, damaged);
      EXPECT_EQ(cache.get(hash("key")), std::nullopt);
    }
  }
}

TEST(Cache, ReadersSeeOnlyWholeEntries) {
  const Scratch scratch;
  parallel_for(200, 4, [&](size_t i) {
    Cache cache({scratch.root()});
    cache.put(hash("key"), std::string(100'000, static_cast<char>(i)));
    const std::string seen = cache.get(hash("key")).value_or("");
    EXPECT_TRUE(seen == std::string(100'000, seen[0]));
  });
}

TEST(Cache, DropsTheOldestPastItsLimitAndLeavesOtherFiles) {
  const Scratch scratch;
  Cache cache({scratch.root(), 64 * 2500});
  for (int i = 0; i < 1000; ++i) cache.put(hash(std::to_string(i)), std::string(1000, 'x'));
  const fs::path foreign = scratch.write("00/notes.txt", "mine");
  for (const fs::path& file : files_in(scratch.root())) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(48));
  }
  ASSERT_TRUE(cache.get(hash("7")));
  EXPECT_EQ(cache.finish(), std::nullopt);
  EXPECT_LE(files_in(scratch.root()).size(), 64 * 2 + 1);
  EXPECT_TRUE(cache.get(hash("7")));
  EXPECT_TRUE(fs::exists(foreign));
}

TEST(Cache, WarnsOnceIfItCannotWrite) {
  const Scratch scratch;
  Cache cache({scratch.write("file", "") / "cache"});
  cache.put(hash("a"), "a");
  cache.put(hash("b"), "b");
  EXPECT_EQ(cache.finish().value_or(Diagnostic{}).severity, Severity::warning);
  EXPECT_EQ(cache.finish(), std::nullopt);
}

}  // namespace
}  // namespace shadergen::tool

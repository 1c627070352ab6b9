// The files were written by NumPy 1.24.
#include <cmath>
#include <numeric>
#include <random>

#include "base/text.hpp"
#include "execute/arrays/compare.hpp"
#include "execute/arrays/region.hpp"
#include "execute/program.hpp"

namespace shadergen::tool {
namespace {

std::string numpy_file(const std::string& name) {
  return read_file(fs::path(SHADERGEN_NPY_FILES) / (name + ".npy"));
}

TEST(Npy, EveryWayToStoreAnArrayGivesItsValues) {
  std::vector<double> expected(24);
  std::iota(expected.begin(), expected.end(), 0);
  for (const std::string name :
       {"plain", "fortran", "big_endian", "version_2", "version_3", "half", "int64", "double"}) {
    const Array array = parse_npy(numpy_file(name));
    EXPECT_THAT(array.shape, ElementsAre(2, 3, 4)) << name;
    EXPECT_EQ(values_of(array), expected) << name;
    EXPECT_EQ(array.was_reordered, name == "fortran" || name == "big_endian");
  }
  EXPECT_THAT(values_of(parse_npy(numpy_file("bool"))), ElementsAre(1, 0, 1));
  EXPECT_THAT(values_of(parse_npy(numpy_file("scalar"))), ElementsAre(7));
  EXPECT_EQ(parse_npy(numpy_file("empty")).type_text(), "f32[0, 3]");
  EXPECT_EQ(parse_npy(numpy_file("records")).type_text(), "record[2]");
}

TEST(Npy, WhatIsWrittenIsWhatNumPyWrites) {
  for (const char* name : {"plain", "half", "bool", "scalar", "empty", "records"}) {
    EXPECT_EQ(to_npy(parse_npy(numpy_file(name))), numpy_file(name)) << name;
  }
}

TEST(Npy, ALatin1FieldNameIsWrittenInTheEncodingOfItsVersion) {
  const std::string header = "{'descr': [('\xe9', '<f4')], 'fortran_order': False, 'shape': (), }";
  const std::string file =
      std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + "abcd";
  const std::string written = to_npy(parse_npy(file));
  EXPECT_EQ(written[6], 3);
  EXPECT_THAT(written, HasSubstr("[('\xc3\xa9', '<f4')]"));
  EXPECT_EQ(to_npy(parse_npy(written)), written);
}

TEST(Npy, AFileThatCannotBeUsedSaysWhy) {
  const std::string plain = numpy_file("plain");
  const std::pair<std::string, std::string> cases[] = {
      {numpy_file("complex"), "has the dtype '<c8'"},
      {numpy_file("strings"), "has the dtype '<U2'"},
      {"PK\3\4", "is an .npz archive"},
      {"1.0,2.0,3.0,4.0\n", "is not a .npy file"},
      {plain.substr(0, 40), "damaged .npy header"},
      {plain.substr(0, plain.size() - 1), "should hold 96 bytes for f32[2, 3, 4], but holds 95"},
      {replace_all(plain, "(2, 3, 4), }                  ", "(4294967296, 4294967296, 4), }"),
       "should hold 18446744073709551615 bytes"},
  };
  for (const auto& row : cases)
    EXPECT_THAT(error_of([&] { parse_npy(row.first); }), HasSubstr(row.second));
}

TEST(Compare, TheWorstErrorIsPlaced) {
  const Array expected = array_of<double>({1, 1000, 3});
  EXPECT_TRUE(compare(array_of<float>({1, 1000.05F, 3}), expected, {}).matches);
  const Comparison verdict = compare(array_of<float>({1, 1000.0625F, 3.03125F}), expected, {});
  EXPECT_FALSE(verdict.matches);
  EXPECT_EQ(verdict.text,
            "differs in 1 of 3 elements (atol 1.4e-45, rtol 0.0001), all in the last column; the "
            "worst error is 0.0312 at [0, 2]: 3.03125, expected 3");
  EXPECT_TRUE(compare(array_of<float>({1, 1000, 3.03125F}), expected, {.absolute = 0.1}).matches);
  EXPECT_FALSE(compare(array_of<float>({1, 1000}), expected, {}).matches);
}

TEST(Compare, D22AnErrorOfOnePercentFailsHoweverSmallTheValues) {
  for (const float size : {1e-36F, 1e-8F, 1.0F, 1e30F}) {
    for (const float other : {3.0F, -3.0F, 0.0F}) {
      const Array expected = array_of<float>({size, other * size});
      EXPECT_FALSE(compare(array_of<float>({size * 1.01F, other * size}), expected, {}).matches);
      EXPECT_TRUE(compare(array_of<float>({size * 1.00001F, other * size}), expected, {}).matches);
    }
  }
  // Nor does a mask value excuse its neighbours.
  EXPECT_FALSE(compare(array_of<float>({1.01F, -1e9, -1e9, -1e9, -1e9}),
                       array_of<float>({1, -1e9, -1e9, -1e9, -1e9}), {})
                   .matches);
}

TEST(Compare, D22AnAddedMaskDoesNotExcuseTheOtherScores) {
  std::mt19937 engine(1);
  std::normal_distribution<float> score;
  std::vector<float> expected(256);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = score(engine) - (i < 40 ? 0.0F : 1e4F);
  std::vector<float> got = expected;
  got[3] += 0.01F;
  EXPECT_FALSE(compare(array_of(got), array_of(expected), {}).matches);
}

TEST(Compare, D22ZerosAreNoSoftmaxInF16) {
  for (const size_t width : {4097, 50'000}) {
    const double each = 1.0 / static_cast<double>(width);
    const Array expected = array_of(std::vector(width, each));
    EXPECT_FALSE(compare(array_of(std::vector<Half>(width)), expected, {}).matches);
    EXPECT_TRUE(compare(array_of(std::vector(width, Half(static_cast<float>(each)))), expected, {})
                    .matches);
  }
}

TEST(Compare, ASoftmaxOfWideRangePassesAndItsLeastValuesCount) {
  std::vector<float> got;
  std::vector<double> expected;
  for (int i = 0; i < 300; ++i) {
    const float power = std::exp2(static_cast<float>(i) * -0.37F * 1.442695F);
    got.push_back(std::isnormal(power) ? power : 0);
    expected.push_back(std::exp(i * -0.37));
  }
  EXPECT_TRUE(compare(array_of(got), array_of(expected), {}).matches);
  got[200] *= 1.01F;
  EXPECT_FALSE(compare(array_of(got), array_of(expected), {}).matches);
}

TEST(Compare, LongSumsThatCancelPassInRowsOfAnySize) {
  constexpr uint64_t kColumns = 256;
  std::mt19937 engine(1);
  std::vector<float> got;
  std::vector<double> expected;
  for (const float size : {1e-6F, 1e6F}) {
    for (uint64_t column = 0; column < kColumns; ++column) {
      got.push_back(0);
      expected.push_back(0);
      const auto add = [&](float term) {
        got.back() += term;
        expected.back() += term;
      };
      for (int i = 0; i < 4096; ++i) add(size * (static_cast<float>(engine()) * 0x1p-31F - 1));
      if (column % 16 == 0) add(static_cast<float>(-expected.back()));
    }
  }
  const auto matches = [&] {
    return compare(array_of(got), array_of(expected, {2, kColumns}), {}).matches;
  };
  EXPECT_TRUE(matches());
  *std::max_element(got.begin(), got.begin() + kColumns) *= 1.01F;
  EXPECT_FALSE(matches());
}

TEST(Compare, OnePercentFailsInASmallElementAmongLargeOnesThatShowNoCancellation) {
  Array expected = zeros(Scalar::f32, {256});
  fill_random(expected, {}, 1);
  expected.set(9, 1e-9);
  Array got = expected;
  got.set(9, 1.01e-9);
  EXPECT_FALSE(compare(got, expected, {}).matches);
}

TEST(Compare, AValuePastTheTypesRangeMatchesItsInfinity) {
  const Array got = array_of<Half>({INFINITY, -INFINITY});
  EXPECT_TRUE(compare(got, array_of<double>({65520, -1e9}), {}).matches);
  EXPECT_FALSE(compare(got, array_of<double>({60000, -1e9}), {}).matches);
  EXPECT_FALSE(compare(got, array_of<double>({65520, 1e9}), {}).matches);
}

TEST(Region, APatternIsNamedAlongEachAxis) {
  const auto text = [](std::vector<uint64_t> shape, std::vector<uint64_t> elements) {
    return region_text(shape, elements);
  };
  EXPECT_EQ(text({2, 5}, {4, 9}), ", all in the last column");
  EXPECT_EQ(text({9}, {0, 1, 2}), ", all in the first 3 elements");
  EXPECT_EQ(text({3, 16}, {19, 23, 27}), ", all in columns 3 to 11 in steps of 4 and in row 1");
  EXPECT_EQ(text({4, 1, 2}, {2, 3, 4}), ", all in slices 1 to 2 of axis 0");
  EXPECT_EQ(text({2, 9}, {0, 3, 17}), "");
}

TEST(Compare, NoToleranceHidesANanAnInfinityOrAnInteger) {
  const Tolerance loose{1e30, 1e30};
  EXPECT_TRUE(
      compare(array_of<float>({NAN, INFINITY}), array_of<float>({NAN, INFINITY}), {}).matches);
  EXPECT_FALSE(compare(array_of<float>({NAN}), array_of<float>({1}), loose).matches);
  EXPECT_FALSE(compare(array_of<float>({1}), array_of<float>({NAN}), loose).matches);
  EXPECT_FALSE(compare(array_of<float>({-INFINITY}), array_of<float>({INFINITY}), loose).matches);
  EXPECT_FALSE(
      compare(array_of<int64_t>({INT64_MAX}), array_of<int64_t>({INT64_MAX - 1}), {}).matches);
}

}  // namespace
}  // namespace shadergen::tool

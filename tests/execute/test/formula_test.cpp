#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "execute/arrays/compare.hpp"
#include "execute/formula/functions.hpp"
#include "execute/formula/tensor_formula.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// x is f32[2, 3] and n is i32[3]. They hold 1, 2, 3 and so on.
class Formulas : public testing::Test {
 protected:
  Formulas() {
    for (Array* array : {&x, &n}) {
      for (uint64_t i = 0; i < array->count(); ++i) array->set(i, static_cast<double>(i + 1));
    }
  }

  // Each line is an entry. The last is computed, and those before it are helpers.
  FormulaResult evaluate(const std::string& yaml, const std::vector<uint64_t>& shape) const {
    const Source source = make_source("spec.yaml", yaml);
    const spec::YamlPtr map = spec::parse_yaml(source).at(0);
    std::vector<TensorFormula> all;
    all.reserve(map->entries.size());
    for (const spec::YamlEntry& entry : map->entries) all.push_back(read_tensor_formula(entry));
    lang::Bindings names = formula::math_names();
    names.insert(names.end(), {{"COLS", 3}, {"MODE", "max"}, {"SIZES", lang::Items{7, 8, 9}}});
    return evaluate_elements(all.back(), shape,
                             {lang::nested_scope(nullptr, names),
                              {{"x", &x}, {"n", &n}},
                              std::span(all).first(all.size() - 1),
                              roundoff_of(Scalar::f32)});
  }

  std::vector<double> values(const std::string& yaml, const std::vector<uint64_t>& shape) const {
    const Array array = evaluate(yaml, shape).values;
    std::vector<double> all(array.count());
    for (size_t i = 0; i < all.size(); ++i) all[i] = array.at(i);
    return all;
  }

  Array x = zeros(Scalar::f32, {2, 3});
  Array n = zeros(Scalar::i32, {3});
};

TEST_F(Formulas, EachGivesWhatPythonWould) {
  const std::pair<std::string, std::vector<double>> cases[] = {
      {"x[1, i] * 2 - n[i] / 2", {7.5, 9, 10.5}},
      {"(i - 2) // 2 + (i - 2) % 3 * 10", {9, 19, 0}},
      {"-n[i] ** 2 + (n[i] << 4 | 1) + (~n[i] & 3) + (n[i] ^ 1) + (n[i] >> 1)", {18, 34, 43}},
      {"x[0, i - 1] if 0 < i <= 1 or not i < 2 else -1", {-1, 1, 2}},
      {"(i and 5) + (i or 7)", {7, 6, 7}},
      {"sum(x[r, c] for r in range(2) for c in range(i, COLS) if c != 1)", {14, 9, 9}},
      {"sum(k for k in range(i * 2, 0, -2)) + prod(n) + len(x[0])", {9, 11, 15}},
      {"mean(x[i % 2]) + max(x) + min(v * v for v in x[1])", {24, 27, 24}},
      {"argmax(-abs(k - i) for k in range(3)) + argmin(x[0][k] for k in range(3))", {0, 1, 2}},
      {"max((k for k in range(i)), default=-1) + min(i, 1, 5) + max(i, 1)", {0, 2, 4}},
      {"any(v > i + 1 for v in n) + 2 * all(v > i for v in n)", {3, 1, 0}},
      {"SIZES[i] + [i, 5][0] + sum(a * b for a, b in [(i, 2), (1, 1)])", {8, 12, 16}},
      {"{'min': missing[i], 'max': n[i]}[MODE] if MODE != 'min' else missing[i]", {1, 2, 3}},
      {"clamp(i * 3, 1, 4) + floor(i / 2) + round(i + 0.5) + ceil_div(i, 2)", {1, 6, 8}},
      {"sqrt(n[i] * n[i]) + exp(0 * i) + log2(2 ** i) + sqrt(COLS + 1)", {4, 6, 8}},
      {"f16_from_bits(f16_bits(n[i] / 4)) + to_f16(2049 + i * 0)", {2048.25, 2048.5, 2048.75}},
      {"x[[k * i for k in range(2)]]", {1, 2, 3}},
  };
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(values("y[i]: |\n  " + text, {3}), expected) << text;
}

TEST_F(Formulas, WithoutIndicesANameIsTheElementAtTheSamePlace) {
  EXPECT_THAT(values("y: x * x - sum(x)", {2, 3}), ElementsAre(-20, -17, -12, -5, 4, 15));
}

TEST_F(Formulas, AHelperTakesAnyIndicesAndReadsEarlierHelpers) {
  EXPECT_THAT(values("top[r]: max(x[r])\n"
                     "below[r, c]: top[r] - x[r, c] if c < COLS else 100\n"
                     "y[r, c]: below[r, c + 1] + below(0, 0)",
                     {2, 3}),
              ElementsAre(3, 2, 102, 3, 2, 102));
}

// Without that, this would be past the limit on iterations.
TEST_F(Formulas, AReductionThatIgnoresAnIndexIsComputedOnce) {
  EXPECT_EQ(values("y[i]: i + sum(1 for k in range(40000))", {40'000}).back(), 79'999);
}

TEST_F(Formulas, ANanWinsInMinAndMax) {
  for (const double value : values("y[i]: max(nan if k == i else k for k in range(3))", {3}))
    EXPECT_TRUE(std::isnan(value));
}

TEST_F(Formulas, TheRoundingErrorFollowsTheTermsThatCancel) {
  const auto error = [&](const std::string& text) {
    return evaluate("y[i]: " + text, {1}).rounding_errors[0];
  };
  EXPECT_EQ(error("x[0, i]"), 0);
  EXPECT_EQ(error("floor(x[0, i] * 4)"), 0);
  EXPECT_NEAR(error("x[0, i] * 1e-20"), 1.4e-26, 1e-27);
  EXPECT_NEAR(error("x[0, i] * 1000.1 - 1000.1"), 2.6e-3, 1e-4);
  EXPECT_NEAR(error("x[0, i] / 3 - 1 / 3"), 8e-7, 1e-7);
  // The product is within rounding of 3, so a kernel may land on either side.
  EXPECT_EQ(error("floor(x[0, i] * 0.1 * 30)"), 1);
  EXPECT_EQ(error("5 if x[0, i] * 0.1 * 30 < 3 else 9"), 4);
  EXPECT_EQ(error("5 if x[0, i] * 0.1 * 30 < 4 else 9"), 0);
  // So it may read another element, along either axis or both.
  EXPECT_EQ(error("x[0, floor(x[0, i] * 0.1 * 10)]"), 1);
  EXPECT_EQ(error("x[floor(x[0, i] * 0.1 * 10), floor(x[0, i] * 0.1 * 10)]"), 4);
  EXPECT_EQ(error("x[floor(x[0, i] * 0.1 * 15), 1]"), 0);
}

TEST_F(Formulas, AFaultIsAnErrorAtTheFormulasLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"y[i]: x[0, i + 1]",
       "1:7: error: index 3 is out of range on axis 1 of 'x', whose shape is [2, 3], in computing "
       "y[2]"},
      {"y[i]: x[0, i - 1]", "index -1 is out of range"},
      {"y[i]: SIZES[i + 1]", "index 3 is out of range for a list of 3"},
      {"y[i]: x[i]", "'x' has the shape [2, 3], so it takes 2 indices, not 1"},
      {"y[i, j]: 1", "1:1: error: 'y' has the shape [3], so it takes 1 index, not 2"},
      {"y[i]: xx[0, i]", "1:7: error: 'xx' is not defined"},
      {"y[i]: n[i / 1]", "an index must be an integer"},
      {"y[i]: 1 // i", "an integer is divided by zero"},
      {"y[i]: x[0, i] & 1", "'&' needs integers"},
      {"y[i]: sqr(i)", "no function 'sqr' for elements and indices; did you mean 'sqrt'?"},
      {"y[i]: max(k for k in range(i))", "max is taken of nothing"},
      {"y[i]: n[i] * 2 ** 52 * 4", "is past 2 ** 53"},
      {"y[i]: sum(i for k in range(10 ** 12))", "more than the limit of 1000000000 iterations"},
      {"y[i]: sum(n[:i])", "a formula has no slices"},
      {"y[i]: MODE + i", "expected a number"},
      {"a[i]: a[i]\ny[i]: a[i]", "1:7: error: 'a' is not defined"},
      {"y[i + 1]: 0", "should be a name, with a name for each index"},
      {"y[i, i]: 0", "the index 'i' stands twice"},
  };
  for (const auto& row : cases)
    EXPECT_THAT(error_of([&] { evaluate(row.first, {3}); }), HasSubstr(row.second)) << row.first;
}

}  // namespace
}  // namespace shadergen::tool

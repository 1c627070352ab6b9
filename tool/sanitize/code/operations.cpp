#include "sanitize/code/operations.hpp"

#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "sanitize/code/small_floats.hpp"

// Each operation also runs on inactive lanes, which hold anything, so none may trap.
namespace shadergen::tool::sanitize {
namespace {

template <typename T>
using Unsigned = std::make_unsigned_t<T>;
template <typename T>
constexpr T kBitsOf = sizeof(T) * 8;

template <typename T>
LaneOf<T> to_lane(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? 1 : 0;
  } else {
    return std::bit_cast<LaneOf<T>>(value);
  }
}

template <typename F, typename Positions, typename... Args>
struct Loops;

template <typename F, size_t... kAt, typename... Args>
struct Loops<F, std::index_sequence<kAt...>, Args...> {
  using Result = std::invoke_result_t<F, Args...>;

  static uint64_t one(const Operands& in) {
    return to_lane(F{}(std::bit_cast<Args>(static_cast<LaneOf<Args>>(in[kAt]))...));
  }

  static void over(LaneOf<Result>* result, size_t begin, size_t end, const LaneOf<Args>*... in) {
    for (size_t first = begin; first < end; first += kChunk) {
      LaneOf<Result> chunk[kChunk];
      for (size_t i = 0; i < kChunk; ++i) {
        chunk[i] = to_lane(F{}(std::bit_cast<Args>(in[first + i])...));
      }
      std::memcpy(result + first, chunk, sizeof chunk);
    }
  }

  static void many(void* result, const void* const* in, uint32_t begin, uint32_t end) {
    over(static_cast<LaneOf<Result>*>(result), begin, end,
         static_cast<const LaneOf<Args>*>(in[kAt])...);
  }
};

class TableBuilder {
 public:
  OperationTable table;

  // One width, with the operands' types spelled out.
  template <typename... Args, typename F>
  Operation& exactly(Fn fn, F /*function*/, Rule rule = Rule::all) {
    using Made = Loops<F, std::index_sequence_for<Args...>, Args...>;
    using Result = typename Made::Result;
    return table[operation_number(fn, ((sizeof(Args) == 8) || ...))] = {
               .one = Made::one,
               .many = Made::many,
               .result_bits = std::is_same_v<Result, bool> ? 1 : LaneOf<Result>(-1),
               .rule = rule,
               .wide_result = sizeof(Result) == 8,
               .float_result =
                   std::is_floating_point_v<Result> && (std::is_floating_point_v<Args> && ...)};
  }

  template <typename F>
  void unsigned_(Fn fn, F function, Rule rule = Rule::all) {
    alike<uint32_t>(fn, function, rule);
    alike<uint64_t>(fn, function, rule);
  }
  template <typename F>
  void signed_(Fn fn, F function, Rule rule = Rule::all) {
    alike<int32_t>(fn, function, rule);
    alike<int64_t>(fn, function, rule);
  }
  template <typename F>
  void real(Fn fn, F function) {
    alike<float>(fn, function, Rule::all);
    alike<double>(fn, function, Rule::all);
  }
  // GLSL.std.450 has its transcendental functions for no wider type.
  template <typename F>
  void single(Fn fn, F function) {
    alike<float>(fn, function, Rule::all);
  }

 private:
  template <typename T, typename F>
  void alike(Fn fn, F function, Rule rule) {
    if constexpr (std::is_invocable_v<F, T>) {
      exactly<T>(fn, function, rule);
    } else if constexpr (std::is_invocable_v<F, T, T>) {
      exactly<T, T>(fn, function, rule);
    } else {
      exactly<T, T, T>(fn, function, rule);
    }
  }
};

template <typename T>
T multiply_high(T a, T b) {
  constexpr T kHalf = kBitsOf<T> / 2;
  constexpr T kLow = (T{1} << kHalf) - 1;
  const T cross = (a >> kHalf) * (b & kLow) + (((a & kLow) * (b & kLow)) >> kHalf);
  const T other = (a & kLow) * (b >> kHalf) + (cross & kLow);
  return (a >> kHalf) * (b >> kHalf) + (cross >> kHalf) + (other >> kHalf);
}

template <typename T>
T reversed(T bits) {
  T result = 0;
  for (T i = 0; i < kBitsOf<T>; ++i) result = result << 1 | (bits >> i & 1);
  return result;
}

template <typename T>
T safe_divisor(T a, T b) {
  const bool overflows = std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == T(-1);
  return b == 0 || overflows ? 1 : b;
}

// Saturates, as most devices do.
template <typename Integer, typename Real>
Integer to_integer(Real value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<Real>(Limits::max())) return Limits::max();
  if (value > static_cast<Real>(Limits::min())) return static_cast<Integer>(value);
  return std::isnan(value) ? 0 : Limits::min();
}

void add_integers(TableBuilder& t) {
  t.unsigned_(Fn::add, [](auto a, auto b) { return a + b; }, Rule::carry);
  t.unsigned_(Fn::subtract, [](auto a, auto b) { return a - b; }, Rule::carry);
  t.unsigned_(Fn::multiply, [](auto a, auto b) { return a * b; }, Rule::multiply);
  t.unsigned_(Fn::multiply_high, [](auto a, auto b) { return multiply_high(a, b); });
  const auto divide = [](auto a, auto b) { return a / safe_divisor(a, b); };
  const auto remainder = [](auto a, auto b) { return a % safe_divisor(a, b); };
  const auto shift_right = []<typename T>(T a, T b) { return a >> (b & (kBitsOf<T> - 1)); };
  const auto less = [](auto a, auto b) { return a < b; };
  const auto less_equal = [](auto a, auto b) { return a <= b; };
  const auto smaller = [](auto a, auto b) { return b < a ? b : a; };
  const auto larger = [](auto a, auto b) { return a < b ? b : a; };
  t.unsigned_(Fn::u_divide, divide);
  t.signed_(Fn::s_divide, divide);
  t.unsigned_(Fn::u_modulo, remainder);
  t.signed_(Fn::s_remainder, remainder);
  t.unsigned_(Fn::u_shift_right, shift_right, Rule::shift);
  t.signed_(Fn::s_shift_right, shift_right, Rule::shift);
  t.unsigned_(Fn::u_less, less);
  t.signed_(Fn::s_less, less);
  t.unsigned_(Fn::u_less_equal, less_equal);
  t.signed_(Fn::s_less_equal, less_equal);
  t.unsigned_(Fn::u_min, smaller);
  t.signed_(Fn::s_min, smaller);
  t.unsigned_(Fn::u_max, larger);
  t.signed_(Fn::s_max, larger);
  t.unsigned_(Fn::equal, [](auto a, auto b) { return a == b; });
  t.unsigned_(Fn::not_equal, [](auto a, auto b) { return a != b; });
}

void add_bits(TableBuilder& t) {
  t.unsigned_(Fn::bit_and, [](auto a, auto b) { return a & b; }, Rule::bit_and);
  t.unsigned_(Fn::bit_or, [](auto a, auto b) { return a | b; }, Rule::bit_or);
  t.unsigned_(Fn::bit_xor, [](auto a, auto b) { return a ^ b; }, Rule::same_bits);
  t.unsigned_(
      Fn::shift_left, []<typename T>(T a, T b) { return a << (b & (kBitsOf<T> - 1)); },
      Rule::shift);
  t.unsigned_(Fn::bit_count, []<typename T>(T a) { return T(std::popcount(a)); });
  t.unsigned_(Fn::bit_reverse, [](auto a) { return reversed(a); });
  t.unsigned_(Fn::lowest_bit, []<typename T>(T a) { return T(a == 0 ? -1 : std::countr_zero(a)); });
  t.unsigned_(Fn::highest_bit, []<typename T>(T a) { return T(T(std::bit_width(a)) - 1); });
  const auto select = [](uint32_t condition, auto a, auto b) { return condition != 0 ? a : b; };
  t.exactly<uint32_t, uint32_t, uint32_t>(Fn::select, select, Rule::select);
  t.exactly<uint32_t, uint64_t, uint64_t>(Fn::select, select, Rule::select);
}

void add_floats(TableBuilder& t) {
  t.real(Fn::f_add, [](auto a, auto b) { return a + b; });
  t.real(Fn::f_subtract, [](auto a, auto b) { return a - b; });
  t.real(Fn::f_multiply, [](auto a, auto b) { return a * b; });
  t.real(Fn::f_divide, [](auto a, auto b) { return a / b; });
  t.real(Fn::f_remainder, [](auto a, auto b) { return std::fmod(a, b); });
  // Unlike std::fma, this vectorises on every processor. The product of floats is exact.
  t.single(Fn::fma, [](double a, double b, double c) { return static_cast<float>(a * b + c); });
  t.exactly<double, double, double>(Fn::fma,
                                    [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  t.real(Fn::f_min, [](auto a, auto b) { return b < a || std::isnan(a) ? b : a; });
  t.real(Fn::f_max, [](auto a, auto b) { return a < b || std::isnan(a) ? b : a; });
  t.real(Fn::f_equal, [](auto a, auto b) { return a == b; });
  t.real(Fn::f_differs, [](auto a, auto b) { return std::islessgreater(a, b); });
  t.real(Fn::f_less, [](auto a, auto b) { return a < b; });
  t.real(Fn::f_less_equal, [](auto a, auto b) { return a <= b; });
  t.real(Fn::floor, [](auto a) { return std::floor(a); });
  t.real(Fn::ceil, [](auto a) { return std::ceil(a); });
  t.real(Fn::trunc, [](auto a) { return std::trunc(a); });
  t.real(Fn::round_even, [](auto a) { return std::rint(a); });
  t.real(Fn::sqrt, [](auto a) { return std::sqrt(a); });
  // The exponent is a float of the same type.
  t.real(Fn::ldexp, [](auto a, auto b) { return std::ldexp(a, to_integer<int32_t>(b)); });
  t.real(Fn::significand, [](auto a) {
    int exponent = 0;
    return std::frexp(a, &exponent);
  });
  t.real(Fn::exponent, [](auto a) {
    int exponent = 0;
    std::frexp(a, &exponent);
    return exponent;
  });
}

void add_transcendentals(TableBuilder& t) {
  t.single(Fn::sin, [](float a) { return std::sin(a); });
  t.single(Fn::cos, [](float a) { return std::cos(a); });
  t.single(Fn::tan, [](float a) { return std::tan(a); });
  t.single(Fn::asin, [](float a) { return std::asin(a); });
  t.single(Fn::acos, [](float a) { return std::acos(a); });
  t.single(Fn::atan, [](float a) { return std::atan(a); });
  t.single(Fn::atan2, [](float a, float b) { return std::atan2(a, b); });
  t.single(Fn::sinh, [](float a) { return std::sinh(a); });
  t.single(Fn::cosh, [](float a) { return std::cosh(a); });
  t.single(Fn::tanh, [](float a) { return std::tanh(a); });
  t.single(Fn::asinh, [](float a) { return std::asinh(a); });
  t.single(Fn::acosh, [](float a) { return std::acosh(a); });
  t.single(Fn::atanh, [](float a) { return std::atanh(a); });
  t.single(Fn::pow, [](float a, float b) { return std::pow(a, b); });
  t.single(Fn::exp, [](float a) { return std::exp(a); });
  t.single(Fn::exp2, [](float a) { return std::exp2(a); });
  t.single(Fn::log, [](float a) { return std::log(a); });
  t.single(Fn::log2, [](float a) { return std::log2(a); });
}

template <typename From, typename To>
void add_cast(TableBuilder& t, Fn fn, Rule rule = Rule::all) {
  t.exactly<From>(fn, [](From a) { return static_cast<To>(a); }, rule);
}

template <typename Real, typename Signed>
void add_conversions_within(TableBuilder& t) {
  add_cast<Unsigned<Signed>, Real>(t, Fn::u_to_float);
  add_cast<Signed, Real>(t, Fn::s_to_float);
  t.exactly<Real>(Fn::float_to_u, [](Real a) { return to_integer<Unsigned<Signed>>(a); });
  t.exactly<Real>(Fn::float_to_s, [](Real a) { return to_integer<Signed>(a); });
}

void add_conversions(TableBuilder& t) {
  add_cast<uint32_t, uint64_t>(t, Fn::u_resize, Rule::shift);
  add_cast<uint64_t, uint32_t>(t, Fn::u_resize, Rule::shift);
  add_cast<int32_t, int64_t>(t, Fn::s_resize, Rule::shift);
  add_cast<int64_t, int32_t>(t, Fn::s_resize, Rule::shift);
  add_cast<float, double>(t, Fn::f_resize);
  add_cast<double, float>(t, Fn::f_resize);
  add_conversions_within<float, int32_t>(t);
  add_conversions_within<double, int64_t>(t);
  t.single(Fn::round_half, [](float a) { return round_half(a); });
  t.exactly<uint32_t>(Fn::from_half, [](uint32_t a) { return from_half(a); });
  t.exactly<uint32_t>(Fn::from_e4m3, [](uint32_t a) { return from_e4m3(a); });
  t.exactly<uint32_t>(Fn::from_e2m1, [](uint32_t a) { return from_e2m1(a); });
  t.exactly<float>(Fn::to_half, [](float a) { return to_half(a); }).result_bits = 0xffff;
  t.exactly<float>(Fn::to_bfloat, [](float a) { return to_bfloat(a); }).result_bits = 0xffff;
  t.exactly<float>(Fn::to_e4m3, [](float a) { return to_e4m3(a); }).result_bits = 0xff;
  t.exactly<float>(Fn::to_e5m2, [](float a) { return to_e5m2(a); }).result_bits = 0xff;
  t.exactly<float>(Fn::to_e2m1, [](float a) { return to_e2m1(a); }).result_bits = 0xf;
}

}  // namespace

const OperationTable& operations() {
  static const OperationTable table = [] {
    TableBuilder builder;
    add_integers(builder);
    add_bits(builder);
    add_floats(builder);
    add_transcendentals(builder);
    add_conversions(builder);
    return builder.table;
  }();
  return table;
}

uint64_t Operation::undefined_bits(const Operands& values, const Operands& undefined) const {
  const auto [a, b, c] = undefined;
  const uint64_t upward = ((a | b) | (0 - (a | b))) & result_bits;
  switch (rule) {
    case Rule::same_bits:
      return a | b;
    case Rule::bit_and:
      return (a | b) & (a | values[0]) & (b | values[1]);
    case Rule::bit_or:
      return (a | b) & (a | ~values[0]) & (b | ~values[1]);
    case Rule::shift:
      return b != 0 ? result_bits : one({a, values[1]});
    case Rule::carry:
      return upward;
    case Rule::multiply:
      return (a | values[0]) == 0 || (b | values[1]) == 0 ? 0 : upward;
    case Rule::select:
      return a != 0 ? b | c | (values[1] ^ values[2]) : values[0] != 0 ? b : c;
    default:
      return (a | b | c) != 0 ? result_bits : 0;
  }
}

}  // namespace shadergen::tool::sanitize

#include <numbers>

#include "sanitize/decode/decoder.hpp"
#include "spirv/guard_names.hpp"

// GLSL.std.450. A function on 16-bit floats is computed in 32 bits, and rounded once.
namespace shadergen::tool::sanitize {
namespace {

using spirv::GLSLstd450;

const std::map<GLSLstd450, Fn>& direct_functions() {
  using enum GLSLstd450;
  static const std::map<GLSLstd450, Fn> functions = {{Round, Fn::round_even},
                                                     {RoundEven, Fn::round_even},
                                                     {Trunc, Fn::trunc},
                                                     {Floor, Fn::floor},
                                                     {Ceil, Fn::ceil},
                                                     {Sin, Fn::sin},
                                                     {Cos, Fn::cos},
                                                     {Tan, Fn::tan},
                                                     {Asin, Fn::asin},
                                                     {Acos, Fn::acos},
                                                     {Atan, Fn::atan},
                                                     {Sinh, Fn::sinh},
                                                     {Cosh, Fn::cosh},
                                                     {Tanh, Fn::tanh},
                                                     {Asinh, Fn::asinh},
                                                     {Acosh, Fn::acosh},
                                                     {Atanh, Fn::atanh},
                                                     {Atan2, Fn::atan2},
                                                     {Exp, Fn::exp},
                                                     {Log, Fn::log},
                                                     {Exp2, Fn::exp2},
                                                     {Log2, Fn::log2},
                                                     {Sqrt, Fn::sqrt},
                                                     {Fma, Fn::fma},
                                                     {FMin, Fn::f_min},
                                                     {NMin, Fn::f_min},
                                                     {FMax, Fn::f_max},
                                                     {NMax, Fn::f_max},
                                                     {UMin, Fn::u_min},
                                                     {UMax, Fn::u_max},
                                                     {SMin, Fn::s_min},
                                                     {SMax, Fn::s_max},
                                                     {FindILsb, Fn::lowest_bit},
                                                     {FindUMsb, Fn::highest_bit}};
  return functions;
}

}  // namespace

// Component `i` of the result, or 0 if the function does not work by components.
Reg Decoder::scalar_extended(GLSLstd450 which, spirv::WordSpan arguments, size_t i) {
  using enum GLSLstd450;
  const bool is_signed = which == SAbs || which == SSign || which == SMin || which == SMax ||
                         which == SClamp || which == FindSMsb || which == Ldexp;
  std::array<Reg, 3> all{};
  for (size_t k = 0; k < std::min(all.size(), arguments.size()); ++k) {
    const Value& argument = value(arguments[k]);
    all[k] =
        out_.extend(argument.number(), argument[i], is_signed && !argument.number().is_float());
  }
  const Reg x = all[0];
  const Reg y = all[1];
  const Reg z = all[2];
  if (const auto found = direct_functions().find(which); found != direct_functions().end()) {
    return out_.op(found->second, x, y, z);
  }
  const auto real = [&](double number) { return out_.real(x, number); };
  const auto clamp = [&](Fn larger, Fn smaller, Fn less) {
    return out_.poison(out_.op(smaller, out_.op(larger, x, y), z), out_.op(less, z, y),
                       "clamps to a minimum that is above the maximum");
  };
  switch (which) {
    case FAbs:
      return absolute(x);
    case SAbs:
      return out_.op(Fn::s_max, x, out_.op(Fn::subtract, out_.integer(x, 0), x));
    case FSign: {
      const Reg rest = out_.op(Fn::select, out_.op_real(Fn::f_less, x, 0), real(-1), real(0));
      return out_.op(Fn::select, out_.op(Fn::f_less, real(0), x), real(1), rest);
    }
    case SSign:
      return out_.op_with(Fn::s_min, out_.op_with(Fn::s_max, x, -1), 1);
    case Fract:
      return out_.op(Fn::f_subtract, x, out_.op(Fn::floor, x));
    case Radians:
      return out_.op_real(Fn::f_multiply, x, std::numbers::pi / 180);
    case Degrees:
      return out_.op_real(Fn::f_multiply, x, 180 / std::numbers::pi);
    case Pow:
      return out_.poison(out_.op(Fn::pow, x, y), out_.op_real(Fn::f_less, x, 0),
                         "raises a negative number to a power");
    case InverseSqrt:
      return out_.op(Fn::f_divide, real(1), out_.op(Fn::sqrt, x));
    case FClamp:
    case NClamp:
      return clamp(Fn::f_max, Fn::f_min, Fn::f_less);
    case UClamp:
      return clamp(Fn::u_max, Fn::u_min, Fn::u_less);
    case SClamp:
      return clamp(Fn::s_max, Fn::s_min, Fn::s_less);
    case FMix:
      return dot({x, y}, {out_.op(Fn::f_subtract, real(1), z), z});
    case Step:
      return out_.op(Fn::select, out_.op(Fn::f_less, y, x), real(0), real(1));
    case SmoothStep: {
      const Reg along = out_.op(Fn::f_subtract, z, x);
      Reg t = out_.op(Fn::f_divide, along, out_.op(Fn::f_subtract, y, x));
      t = out_.op_real(Fn::f_min, out_.op_real(Fn::f_max, t, 0), 1);
      const Reg slope = out_.op(Fn::fma, t, real(-2), real(3));
      return out_.op(Fn::f_multiply, out_.op(Fn::f_multiply, t, t), slope);
    }
    case Ldexp:
      return out_.op(Fn::ldexp, x, out_.op(Fn::s_to_float, out_.resize(y, out_.is_wide(x), true)));
    case FindSMsb: {
      const Reg sign = out_.op_with(Fn::s_shift_right, x, out_.is_wide(x) ? 63 : 31);
      return out_.op(Fn::highest_bit, out_.op(Fn::bit_xor, x, sign));
    }
    default:
      return 0;
  }
}

Reg Decoder::cofactor(const Regs& matrix, size_t size, size_t column, size_t row) {
  Regs rest;
  for (size_t i = 0; i < matrix.size(); ++i) {
    if (i / size != column && i % size != row) rest.push_back(matrix[i]);
  }
  return out_.op_real(Fn::f_multiply, determinant(rest, size - 1),
                      (column + row) % 2 == 0 ? 1 : -1);
}

Reg Decoder::determinant(const Regs& matrix, size_t size) {
  if (size == 1) return matrix.at(0);
  Regs cofactors;
  for (size_t row = 0; row < size; ++row) cofactors.push_back(cofactor(matrix, size, 0, row));
  return dot(cofactors, matrix);
}

// Empty for any other function.
Regs Decoder::geometric(GLSLstd450 which, spirv::WordSpan arguments) {
  using enum GLSLstd450;
  const Regs& x = regs(arguments[0]);
  const Regs& y = arguments.size() > 1 ? regs(arguments[1]) : x;
  const auto each = [&](auto component) {
    Regs result;
    for (size_t i = 0; i < x.size(); ++i) result.push_back(component(i));
    return result;
  };
  const auto length = [&](const Regs& vector) {
    return vector.size() == 1 ? absolute(vector[0]) : out_.op(Fn::sqrt, dot(vector, vector));
  };
  const auto negated = [&](Reg real) { return out_.op_real(Fn::bit_xor, real, -0.0); };
  const size_t size = type(arguments[0]).count;
  switch (which) {
    case Length:
      return {length(x)};
    case Distance:
      return {length(each([&](size_t i) { return out_.op(Fn::f_subtract, x[i], y.at(i)); }))};
    case Normalize:
      return each([&, whole = length(x)](size_t i) { return out_.op(Fn::f_divide, x[i], whole); });
    case Cross:
      return each([&](size_t i) {
        const size_t next = (i + 1) % 3;
        const size_t last = (i + 2) % 3;
        return dot({x.at(next), negated(x.at(last))}, {y.at(last), y.at(next)});
      });
    case FaceForward: {
      const Reg faces = out_.op_real(Fn::f_less, dot(regs(arguments[2]), y), 0);
      return each([&](size_t i) { return out_.op(Fn::select, faces, x[i], negated(x[i])); });
    }
    case Reflect: {
      const Reg scale = out_.op_real(Fn::f_multiply, dot(x, y), -2);
      return each([&](size_t i) { return out_.op(Fn::fma, scale, y[i], x[i]); });
    }
    case Refract: {
      Reg eta = value(arguments[2])[0];
      if (out_.is_wide(eta) != out_.is_wide(x[0])) eta = out_.op(Fn::f_resize, eta);
      const Reg cosine = dot(x, y);
      const Reg minus_sine_squared = out_.op(Fn::fma, cosine, cosine, out_.real(eta, -1));
      const Reg k = out_.op(Fn::fma, dot({eta}, {eta}), minus_sine_squared, out_.real(eta, 1));
      const Reg root = out_.op(Fn::sqrt, out_.op_real(Fn::f_max, k, 0));
      const Reg along = negated(out_.op(Fn::fma, eta, cosine, root));
      const Reg reflects = out_.op_real(Fn::f_less, k, 0);
      return each([&](size_t i) {
        return out_.op(Fn::select, reflects, out_.real(eta, 0), dot({eta, along}, {x[i], y[i]}));
      });
    }
    case Determinant:
      return {determinant(x, size)};
    case MatrixInverse:
      return each([&, whole = determinant(x, size)](size_t i) {
        return out_.op(Fn::f_divide, cofactor(x, size, i % size, i / size), whole);
      });
    default:
      return {};
  }
}

Regs Decoder::packing(GLSLstd450 which, const Value& from, const Type& to) {
  using enum GLSLstd450;
  if (which == PackDouble2x32 || which == UnpackDouble2x32) return repack(from, to);
  const bool packs = which <= PackDouble2x32;
  const bool is_half = which == PackHalf2x16 || which == UnpackHalf2x16;
  const bool is_signed = which == PackSnorm4x8 || which == PackSnorm2x16 ||
                         which == UnpackSnorm4x8 || which == UnpackSnorm2x16;
  const uint64_t count = packs ? from.regs.size() : to.scalars;
  const Type fields{.number = {is_half ? Encoding::ieee : Encoding::integer,
                               static_cast<uint8_t>(count == 4 ? 8 : 16)},
                    .scalars = count};
  const auto scale = static_cast<double>(fields.number.mask() >> (is_signed ? 1 : 0));
  Regs parts = packs ? from.regs : repack(from, fields);
  for (Reg& part : parts) {
    if (is_half) break;
    if (packs) {
      part = out_.op_real(Fn::f_min, out_.op_real(Fn::f_max, part, is_signed ? -1 : 0), 1);
      part = out_.op(Fn::round_even, out_.op_real(Fn::f_multiply, part, scale));
      part = out_.narrow(fields.number, out_.op(Fn::float_to_s, part));
    } else {
      part = out_.op(Fn::s_to_float, out_.extend(fields.number, part, is_signed));
      part = out_.op_real(Fn::f_max, out_.op_real(Fn::f_divide, part, scale), -1);
    }
  }
  return packs ? repack({&fields, parts}, to) : parts;
}

// modf and frexp give their second parts after the first, or through a pointer.
Regs Decoder::split_float(GLSLstd450 which, spirv::WordSpan arguments) {
  const bool is_modf = which == GLSLstd450::Modf || which == GLSLstd450::ModfStruct;
  Regs first;
  Regs second;
  for (const Reg x : regs(arguments[0])) {
    second.push_back(out_.op(is_modf ? Fn::trunc : Fn::exponent, x));
    first.push_back(is_modf ? out_.op(Fn::f_subtract, x, second.back())
                            : out_.op(Fn::significand, x));
  }
  if (writes_through_pointer(which)) {
    store(pointer(arguments[1]), second);
  } else {
    first.insert(first.end(), second.begin(), second.end());
  }
  return first;
}

void Decoder::lower_extended(spirv::OpExtInst instruction) {
  using enum GLSLstd450;
  const std::string_view set = spirv::OpExtInstImport{module_[instruction.set()]}.name();
  if (set.starts_with("NonSemantic.")) return;  // such as DebugPrintf
  if (set != "GLSL.std.450") refuse(fmt::format("the instructions of {}", set));
  const GLSLstd450 which{instruction.instruction()};
  const spirv::WordSpan arguments = instruction.arguments();
  const Type& made = type(instruction.result_type());
  if (which >= PackSnorm4x8 && which <= UnpackDouble2x32) {
    return define(instruction, packing(which, value(arguments[0]), made));
  }
  if (writes_through_pointer(which) || which == ModfStruct || which == FrexpStruct) {
    return define(instruction, split_float(which, arguments));
  }
  Regs result = geometric(which, arguments);
  for (size_t i = result.size(); i < made.scalars; ++i) {
    result.push_back(scalar_extended(which, arguments, i));
    if (result.back() == 0) {
      refuse(fmt::format("instruction {} of GLSL.std.450", instruction.instruction()));
    }
  }
  for (Reg& reg : result)
    reg = out_.narrow(made.number, out_.resize(reg, made.number.wide(), true));
  define(instruction, std::move(result));
  if (which == UMin && module_.name(instruction.result()) == spirv::kClampedIndexName) {
    values_[instruction.result()].unclamped = regs(arguments[0]);
  }
}

}  // namespace shadergen::tool::sanitize

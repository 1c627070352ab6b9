#include "sanitize/decode/decoder.hpp"

// Instructions that only rearrange scalars cost no step.
namespace shadergen::tool::sanitize {
namespace {

struct Part {
  uint64_t first = 0;
  uint64_t scalars = 0;
};

Part find_part(const Type& whole, spirv::WordSpan indices) {
  const Type* at = &whole;
  uint64_t first = 0;
  for (const uint32_t index : indices) {
    first += at->first_scalar(index);
    at = &at->part(index);
  }
  return {first, at->scalars};
}

}  // namespace

Regs Decoder::undefined(const Type& of) {
  const uint32_t variable = out_.variable(of, "");
  out_.assign(variable);
  return out_.read(variable, 0, of.scalars);
}

Regs Decoder::dynamic_component(Instruction instruction) {
  const bool inserts = instruction.op() == Op::OpVectorInsertDynamic;
  const spirv::WordSpan words = instruction.operands();
  Regs vector = regs(words.front());
  const Value& given = value(words[inserts ? 2 : 1]);
  const Reg index = given[0];
  const Reg wanted = given.unclamped.empty() ? index : given.unclamped[0];
  const auto size = static_cast<int64_t>(vector.size());
  const Reg outside = out_.op(Fn::u_less_equal, out_.integer(wanted, size), wanted);
  out_.check(outside, Kind::out_of_bounds,
             fmt::format("{} component {{}} of a vector of {}", inserts ? "writes" : "reads", size),
             {wanted});
  Reg found = vector[0];
  for (int64_t i = 0; i < size; ++i) {
    const Reg here = out_.op_with(Fn::equal, index, i);
    if (inserts) vector[i] = out_.op(Fn::select, here, value(words[1])[0], vector[i]);
    if (!inserts && i != 0) found = out_.op(Fn::select, here, vector[i], found);
  }
  return inserts ? vector : Regs{found};
}

// The same bits as scalars of another width, with the lowest first.
Regs Decoder::repack(const Value& from, const Type& to) {
  const Number source = from.number();
  const Number target = to.number;
  Regs result;
  for (uint32_t start = 0; result.size() < to.scalars; start += target.bits) {
    Reg bits = out_.constant(0, target.wide());
    for (uint32_t done = 0; done < target.bits; done += source.bits) {
      Reg piece = out_.to_bits(source, from.regs.at((start + done) / source.bits));
      piece =
          out_.resize(out_.op_with(Fn::u_shift_right, piece, start % source.bits), target.wide());
      bits = out_.op(Fn::bit_or, bits, out_.op_with(Fn::shift_left, piece, done));
    }
    if (target.bits < source.bits) bits = out_.narrow({.bits = target.bits}, bits);
    result.push_back(out_.from_bits(target, bits));
  }
  return result;
}

bool Decoder::lower_composite(Instruction instruction) {
  using enum spirv::Op;
  const spirv::WordSpan words = instruction.operands();
  const auto made = [&]() -> const Type& { return type(instruction.result_type()); };
  Regs result;
  switch (instruction.op()) {
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: {
      Value copy = value(words.front());
      copy.type = &made();
      values_.at(instruction.result()) = std::move(copy);
      return true;
    }
    case OpUndef:
      result = undefined(made());
      break;
    case OpConstantNull:
      // A large one can only be the initialiser of shared memory, which needs no registers.
      for (const Number number :
           made().scalars <= 1U << 20 ? scalars_of(made()) : std::vector<Number>{}) {
        result.push_back(out_.constant(0, number.wide()));
      }
      break;
    case OpCompositeConstruct:
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpCompositeConstructReplicateEXT:
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT:
      // A cooperative matrix is made from one element, as if it were replicated.
      for (size_t i = 0; !words.empty() && result.size() < made().scalars; ++i) {
        const Regs& part = regs(words[i % words.size()]);
        result.insert(result.end(), part.begin(), part.end());
      }
      break;
    case OpCompositeExtract:
    case OpCompositeInsert: {
      const auto insert = instruction.as<spirv::OpCompositeInsert>();
      const spirv::OpCompositeExtract extract{instruction};
      const Id whole = insert ? insert.composite() : extract.composite();
      const Part part = find_part(type(whole), insert ? insert.indexes() : extract.indexes());
      const Regs& all = regs(whole);
      // How many elements of a cooperative matrix an invocation holds depends on the subgroup.
      const bool inside = part.first + part.scalars <= all.size();
      if (!inside) {
        out_.check(out_.constant(1), Kind::out_of_bounds,
                   fmt::format("uses element {} of a value that has {}", part.first, all.size()));
      }
      if (insert) result = all;
      for (uint64_t i = 0; i < part.scalars; ++i) {
        if (!insert) result.push_back(all.at(inside ? part.first + i : 0));
        if (insert && inside) result[part.first + i] = regs(insert.object()).at(i);
      }
      break;
    }
    case OpVectorShuffle: {
      const spirv::OpVectorShuffle shuffle{instruction};
      Regs both = regs(shuffle.vector_1());
      both.insert(both.end(), regs(shuffle.vector_2()).begin(), regs(shuffle.vector_2()).end());
      for (const uint32_t i : shuffle.components()) {
        result.push_back(i < both.size() ? both[i] : undefined(made().part(0))[0]);
      }
      break;
    }
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic:
      result = dynamic_component(instruction);
      break;
    case OpTranspose: {
      const Regs& matrix = regs(words.front());
      const size_t rows = made().count;
      for (size_t row = 0; row < rows; ++row) {
        for (size_t i = row; i < matrix.size(); i += rows) result.push_back(matrix[i]);
      }
      break;
    }
    case OpSelect: {
      const spirv::OpSelect select{instruction};
      for (size_t i = 0; i < made().scalars; ++i) {
        result.push_back(out_.op(Fn::select, value(select.condition())[i],
                                 regs(select.object_1()).at(i), regs(select.object_2()).at(i)));
      }
      break;
    }
    case OpBitcast:
      result = repack(value(words.front()), made());
      break;
    default:
      return false;
  }
  define(instruction, std::move(result));
  return true;
}

}  // namespace shadergen::tool::sanitize

#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "sanitize/decode/draft.hpp"

namespace shadergen::tool::sanitize {

// Appends steps to a draft, and folds those whose operands are constants.
class Emitter {
 public:
  using Label = uint32_t;

  explicit Emitter(Code& code);
  void finish();

  uint32_t site = 0;  // of the steps to come

  Reg constant(uint64_t bits, bool wide = false);
  // As wide as `other`.
  Reg integer(Reg other, int64_t value) { return constant(value, is_wide(other)); }
  Reg real(Reg other, double value);
  std::optional<uint64_t> known(Reg reg) const;
  bool is_wide(Reg reg) const { return draft_.registers[reg].wide; }

  Reg temporary(bool wide = false);
  Regs temporaries(const Type& type);
  void step(Action action, const Regs& results, const Regs& operands, uint32_t detail = 0);
  Reg result(Action action, bool wide, const Regs& operands, uint32_t detail = 0);
  Reg op(Fn fn, Reg a, Reg b = 0, Reg c = 0);
  // With an integer, or a float, as the second operand.
  Reg op_with(Fn fn, Reg a, int64_t b) { return op(fn, a, integer(a, b)); }
  Reg op_real(Fn fn, Reg a, double b) { return op(fn, a, real(a, b)); }
  Reg negation(Reg condition) { return op_with(Fn::bit_xor, condition, 1); }

  // `value`, but undefined where `condition` holds. `what` may show `number`.
  Reg poison(Reg value, Reg condition, std::string what, Reg number = 0);
  void check(Reg condition, Kind kind, std::string what, Regs numbers = {});

  // A table is a variable that holds `constants` from the start.
  uint32_t variable(const Type& type, std::string name, const Regs& constants = {});
  // The whole of it becomes `constants`, or with none undefined.
  void assign(uint32_t variable, const Regs& constants = {});
  void write(uint32_t variable, uint64_t first, const Regs& values);
  Regs read(uint32_t variable, uint64_t first, uint64_t count);

  Label label();
  bool is_reached(Label label) const { return labels_[label].reached; }
  void place(Label label);
  size_t blocks_placed() const { return draft_.blocks.size(); }
  void jump(Label target);
  void branch(Reg condition, Label if_true, Label if_false);

  // Between the ways that a scalar is held: see operations.hpp.
  Reg resize(Reg value, bool wide, bool is_signed = false);
  Reg extend(Number number, Reg value, bool is_signed);
  // Makes a 32-bit result fit a narrower type, by dropping bits or by rounding.
  Reg narrow(Number number, Reg value);
  Reg to_bits(Number number, Reg value);
  Reg from_bits(Number number, Reg bits);

 private:
  struct LabelState {
    uint32_t block = 0;
    bool reached = false;
  };

  Reg add_register(Draft::Register reg);
  Reg simplified(Fn fn, Reg a, Reg b, Reg c);
  uint32_t message(Kind kind, std::string text);

  Code& code_;
  Draft draft_;
  std::vector<LabelState> labels_;
  std::array<std::unordered_map<uint64_t, Reg>, 2> constants_;  // narrow and wide
};

}  // namespace shadergen::tool::sanitize

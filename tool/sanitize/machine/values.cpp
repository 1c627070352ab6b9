#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "sanitize/machine/machine.hpp"

// The steps that touch only registers.
namespace shadergen::tool::sanitize {
namespace {

bool holds_anywhere(const Register& condition, const Active& active) {
  if (condition.uniform) return condition.value != 0;
  uint32_t any = 0;
  for (size_t first = active.begin; first < active.end; first += kChunk) {
    for (size_t i = 0; i < kChunk; ++i) any |= condition.as<uint32_t>()[first + i];
  }
  return any != 0;
}

double real_at(const Register& reg, uint32_t lane) {
  return reg.wide ? std::bit_cast<double>(reg[lane])
                  : std::bit_cast<float>(static_cast<uint32_t>(reg[lane]));
}

}  // namespace

void Machine::compute(const Step& step) {
  const Operation& operation = operations_[step.detail];
  const Reg* names = &code_.registers[step.first];
  Register& made = regs_[names[0]];
  // An operand that is absent reads as the first.
  Register& a = regs_[names[1]];
  Register& b = regs_[names[step.operands > 1 ? 2 : 1]];
  Register& c = regs_[names[step.operands]];
  if (a.uniform && b.uniform && c.uniform) {
    made.set_all(operation.one({a.value, b.value, c.value}));
  } else {
    const void* const lanes[] = {regs_.lanes_of(a), regs_.lanes_of(b), regs_.lanes_of(c)};
    operation.many(regs_.overwrite(made).lanes, lanes, active_.begin, active_.end);
  }
  if (a.taint != Taint::none || b.taint != Taint::none || c.taint != Taint::none) {
    compute_undefined(step, operation);
  }
}

void Machine::compute_undefined(const Step& step, const Operation& operation) {
  Register& made = result(step);
  std::array<const Register*, 3> in{&regs_[0], &regs_[0], &regs_[0]};
  for (size_t i = 0; i < step.operands; ++i) in[i] = &operand(step, i);
  for (const uint16_t lane : active_.lanes) {
    const Operands bits{in[0]->undefined(lane).bits, in[1]->undefined(lane).bits,
                        in[2]->undefined(lane).bits};
    if ((bits[0] | bits[1] | bits[2]) == 0) continue;
    const Operands values{(*in[0])[lane], (*in[1])[lane], (*in[2])[lane]};
    const bool skips_second = bits[1] == 0 || (operation.rule == Rule::select && values[0] == 0);
    Undefined undefined = in[bits[0] != 0 ? 0 : skips_second ? 2 : 1]->undefined(lane);
    undefined.bits = operation.undefined_bits(values, bits);
    regs_.mark(made, lane, undefined);
  }
}

void Machine::poison(const Step& step) {
  Register& made = result(step);
  const Register& condition = operand(step, 1);
  const Register& number = operand(step, 2);
  Register& source = operand(step, 0);
  const bool holds = holds_anywhere(condition, active_);
  if (!holds && step.consumes &&
      (pending_.empty() || !is_needed_elsewhere(code_.operands(step)[0]))) {
    return std::swap(made, source);
  }
  regs_.copy(made, source, active_);
  if (!holds) return;
  for (const uint16_t lane : active_.lanes) {
    // With undefined operands, they are the cause.
    if (condition[lane] == 0 || condition.undefined(lane).bits != 0) continue;
    regs_.mark(made, lane, made_by(step, lane, made.all_bits(), number.signed_at(lane)));
  }
}

void Machine::check(const Step& step) {
  const Register& condition = operand(step, 0);
  if (!holds_anywhere(condition, active_)) return;
  for (const uint16_t lane : active_.lanes) {
    if (condition[lane] == 0 || condition.undefined(lane).bits != 0) continue;
    return report(code_.messages[step.detail].kind, step.site, {}, [&](Finding& finding) {
      finding.text = who(lane) + ' ' + target_text(step, lane);
    });
  }
}

void Machine::write_variable(Reg variable, Register& source) {
  if (is_needed_elsewhere(variable)) return regs_.blend(regs_[variable], source, active_);
  regs_.copy(regs_[variable], source, active_);
}

void Machine::move(const Step& step) {
  if (chain_.spin) spin_moves(operand(step, 0));
  const Reg target = code_.registers[step.first];
  const Reg source = code_.registers[step.first + 1];
  if (step.consumes && !regs_[source].uniform &&
      (pending_.empty() || (!is_needed_elsewhere(target) && !is_needed_elsewhere(source)))) {
    return std::swap(regs_[target], regs_[source]);
  }
  write_variable(target, regs_[source]);
}

// The first read of what was never written becomes the origin.
void Machine::read_variable(const Step& step, Register& target, const Register& variable) {
  regs_.copy(target, variable, active_);
  const auto claim = [&](Undefined& undefined, uint32_t lane) {
    if (undefined.bits == 0 || code_.steps[undefined.step].action != Action::assign) return;
    undefined = made_by(step, lane, undefined.bits, undefined.detail);
  };
  if (target.taint == Taint::all_alike) claim(target.mark, active_.lanes.front());
  if (target.taint != Taint::by_lane) return;
  for (const uint16_t lane : active_.lanes) claim(target.marks[lane], lane);
}

void Machine::assign(const Step& step) {
  for (uint32_t i = 0; i < step.results; ++i) {
    const Reg variable = code_.results(step)[i];
    if (step.operands != 0) {
      write_variable(variable, operand(step, i));
      continue;
    }
    Register& target = regs_[variable];
    const Undefined unset = made_by(step, 0, target.all_bits(), variable);
    if (!is_needed_elsewhere(variable)) {
      target.set_all(0);
      target.taint = Taint::all_alike;
      target.mark = unset;
      continue;
    }
    regs_.modify(target);
    for (const uint16_t lane : active_.lanes) {
      target.set(lane, 0);
      regs_.mark(target, lane, unset);
    }
  }
}

// Fills `offsets_` with the first register for each active lane, or 0 if it is out of bounds. If
// the indices are uniform, it says so and fills only the first.
bool Machine::local_offsets(const Step& step, const Access& access) {
  const std::span<const Reg> indices = code_.operands(step).first(access.indices.size());
  const bool uniform = std::ranges::all_of(indices, [&](Reg reg) { return regs_[reg].uniform; });
  const auto lanes =
      std::span<const uint16_t>(active_.lanes).first(uniform ? 1 : active_.lanes.size());
  const bool inside = add_indices(step, access, lanes).has_value();
  const Reg first = code_.variables[access.object].first;
  for (size_t i = 0; i < lanes.size(); ++i) {
    offsets_[i] = inside || !is_outside(step, access, lanes[i]) ? offsets_[i] + first : 0;
  }
  return uniform;
}

void Machine::load_local(const Step& step) {
  const bool uniform = local_offsets(step, code_.accesses[step.detail]);
  for (uint32_t part = 0; part < step.results; ++part) {
    Register& made = result(step, part);
    const auto source = [&](size_t i) -> const Register& {
      return regs_[offsets_[i] != 0 ? spirv::word(offsets_[i] + part) : 0];
    };
    if (uniform) {
      read_variable(step, made, source(0));
      continue;
    }
    regs_.overwrite(made);
    for (size_t i = 0; i < active_.lanes.size(); ++i) {
      const uint16_t lane = active_.lanes[i];
      const Register& element = source(i);
      made.set(lane, element[lane]);
      if (element.taint == Taint::none) continue;
      const Undefined undefined = element.undefined(lane);
      const bool is_first_read = code_.steps[undefined.step].action == Action::assign;
      regs_.mark(made, lane,
                 is_first_read ? made_by(step, lane, undefined.bits, undefined.detail) : undefined);
    }
  }
}

void Machine::store_local(const Step& step) {
  const Access& access = code_.accesses[step.detail];
  const bool uniform = local_offsets(step, access);
  for (size_t part = 0; part + access.indices.size() < step.operands; ++part) {
    Register& source = operand(step, access.indices.size() + part);
    if (uniform) {
      if (offsets_[0] != 0) write_variable(spirv::word(offsets_[0] + part), source);
      continue;
    }
    for (size_t i = 0; i < active_.lanes.size(); ++i) {
      if (offsets_[i] == 0) continue;
      const uint16_t lane = active_.lanes[i];
      Register& element = regs_.modify(regs_[spirv::word(offsets_[i] + part)]);
      element.set(lane, source[lane]);
      regs_.mark(element, lane, source.undefined(lane));
    }
  }
}

// Looks for a NaN that no operand had, or an infinity from finite operands.
void Machine::trace(const Step& step) {
  const bool by_lane = step.action == Action::compute;
  uint32_t operands = step.operands;
  if (step.action == Action::reduce) {
    const uint32_t operation = code_.reductions[step.detail].operation / 2;
    if (operation != spirv::word(Fn::f_add) && operation != spirv::word(Fn::f_multiply)) return;
    operands = 1;
  } else if (by_lane
                 ? !operations_[step.detail].float_result
                 : step.action != Action::multiply_add || !code_.products[step.detail].is_float) {
    return;
  }
  for (const uint16_t lane : active_.lanes) {
    for (uint32_t i = 0; i < step.results; ++i) {
      const double made = real_at(result(step, i), lane);
      if (std::isfinite(made) || result(step, i).undefined(lane).bits != 0) continue;
      std::vector<double> inputs;
      for (const uint16_t source : by_lane ? LaneList{lane} : active_.lanes) {
        for (uint32_t k = 0; k < operands; ++k) inputs.push_back(real_at(operand(step, k), source));
      }
      if (std::ranges::any_of(inputs, [&](double x) {
            return std::isnan(x) || (std::isinf(x) && std::isinf(made));
          })) {
        continue;
      }
      std::string text =
          fmt::format("{} makes {}", who(lane), std::isnan(made) ? "a NaN" : "an infinity");
      if (by_lane) text += fmt::format(" from {:g}", fmt::join(inputs, " and "));
      if (by_lane && step.detail == operation_number(Fn::round_half, false)) {
        text += ", which overflows a 16-bit float";
      }
      first_non_finite = {ordinal_, {code_.sites[step.site], text}};
      return;
    }
  }
}

}  // namespace shadergen::tool::sanitize

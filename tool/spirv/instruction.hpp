#pragma once

#include <algorithm>
#include <iterator>
#include <string_view>

#include "spirv/grammar.hpp"
#include "spirv/words.hpp"

namespace shadergen::tool::spirv {

// Whether `op` is in a run of opcodes that the specification numbers together.
constexpr bool within(Op op, Op first, Op last) { return op >= first && op <= last; }

// modf and frexp give their second result through their second argument.
constexpr bool writes_through_pointer(GLSLstd450 function) {
  return function == GLSLstd450::Modf || function == GLSLstd450::Frexp;
}

// A view of one instruction. The structs in operands.hpp give its operands by name:
//
//   if (const auto array = type.as<OpTypeArray>()) use(array.length());
//
// `OpConstant{instruction}` skips the test of the opcode, for a `switch` that has made it, or for
// an instruction that starts with the same operands, as OpSpecConstant does. An operand that is
// absent reads as 0.
class Instruction {
 public:
  // No instruction. It is false, and its opcode is OpNop.
  Instruction() = default;
  explicit Instruction(const uint32_t* first_word)
      : words_(first_word),
        op_(Op{*first_word & kOpcodeMask}),
        size_(static_cast<uint16_t>(*first_word >> kWordCountShift)) {}

  explicit operator bool() const { return size_ != 0; }
  Op op() const { return op_; }
  // No instruction unless the opcode is that of `Named`.
  template <typename Named>
  Named as() const {
    return op_ == Named::kOp ? Named{*this} : Named{};
  }

  // 0 if it has none.
  Id result() const {
    const uint32_t at = result_word(op_);
    return at != 0 ? words()[at] : 0;
  }
  Id result_type() const { return result_word(op_) == 2 ? words()[1] : 0; }
  // All that follows the result.
  WordSpan operands() const { return words_from(result_word(op_) + 1); }

  WordSpan words() const { return {words_, size_}; }
  // With the result and its type. It needs no grammar, so it holds for any opcode.
  WordSpan words_after_opcode() const { return words().subspan(size_ != 0 ? 1 : 0); }

 protected:
  uint32_t word_at(size_t index) const { return words()[index + skipped_]; }
  WordSpan words_from(size_t index) const {
    return words().subspan(std::min<size_t>(index + skipped_, size_));
  }
  std::string_view text_at(size_t index) const {
    const WordSpan rest = words_from(index);
    const std::string_view padded(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
    return padded.substr(0, padded.find('\0'));
  }
  // OpSpecConstantOp is another instruction with one more word, its opcode, before the operands.
  Instruction embedded_operation() const {
    Instruction operation = *this;
    operation.op_ = Op{operands().front()};
    operation.skipped_ = 1;
    return operation;
  }

 private:
  const uint32_t* words_ = nullptr;
  Op op_ = Op::OpNop;
  uint16_t size_ = 0;
  uint16_t skipped_ = 0;
};

// A module's instructions in order, for a single pass that needs no Module. It allocates nothing,
// and ends early at an instruction whose length is 0 or passes the module's end.
class Instructions {
 public:
  class Iterator {
   public:
    using value_type = Instruction;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const uint32_t* at, const uint32_t* end) : at_(at), end_(end) {}

    Instruction operator*() const { return Instruction(at_); }
    Iterator& operator++() {
      at_ += length();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const {
      return at_ == end_ || length() == 0 || length() > end_ - at_;
    }

   private:
    std::ptrdiff_t length() const { return *at_ >> kWordCountShift; }

    const uint32_t* at_ = nullptr;
    const uint32_t* end_ = nullptr;
  };

  explicit Instructions(WordSpan module)
      : words_(module.subspan(std::min(Header::kWords, module.size()))) {}

  Iterator begin() const { return {words_.data(), words_.data() + words_.size()}; }
  std::default_sentinel_t end() const { return {}; }

 private:
  WordSpan words_;
};

}  // namespace shadergen::tool::spirv

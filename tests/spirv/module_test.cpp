#include "spirv/module.hpp"

#include <gmock/gmock.h>

#include "spirv/builder.hpp"
#include "spirv/encode.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool::spirv {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Words empty_module() { return encode({.magic_number = kMagicNumber, .bound = 100}); }

TEST(SpirvModule, ReadsWhatTheBuilderWrote) {
  Builder builder;
  const Id main = builder.new_id();
  const Id nothing = builder.declare(Op::OpTypeVoid, 0);
  builder.begin_function(main, nothing, builder.declare_once(Op::OpTypeFunction, {nothing}));
  builder.begin_body();
  // Declarations go to their own section, even from within a function.
  const Id integer = builder.declare(Op::OpTypeInt, 0, {32, 0});
  const Id seven = builder.declare(Op::OpConstant, integer, {7});
  const Id array = builder.declare(Op::OpTypeArray, 0, {integer, seven});
  const Id pointer = builder.declare(Op::OpTypePointer, 0, {word(StorageClass::Workgroup), array});
  const Id variable = builder.declare(Op::OpVariable, pointer, {word(StorageClass::Workgroup)});
  builder.name(variable, "tile");
  builder.decorate(array, Decoration::ArrayStride, {4});
  builder.terminate(Op::OpReturn);
  builder.end_function();
  builder.execution_mode(main, ExecutionMode::LocalSize, {8, 1, 1});
  const Words words = builder.finish(ExecutionModel::GLCompute, main, {});

  const Module module(words);
  ASSERT_EQ(module.global_variables().size(), 1U);
  const auto type = module.pointee(module.global_variables()[0]).as<OpTypeArray>();
  EXPECT_EQ(module.constant_value(type.length()), 7U);
  EXPECT_EQ(module.without_arrays(type).result(), integer);
  EXPECT_EQ(module.name(variable), "tile");
  EXPECT_EQ(module.decoration(array, Decoration::ArrayStride), 4U);
  EXPECT_EQ(module.decoration(array, Decoration::Block), std::nullopt);
  EXPECT_EQ(module.code().front().result(), main);
}

TEST(SpirvModule, AnAbsentOperandOrAnotherOpcodeReadsAsZero) {
  Words words;
  append(words, Op::OpVariable, {1, 2, word(StorageClass::Private)});
  append(words, Op::OpReturn);
  const Instruction variable(words.data());
  EXPECT_EQ(variable.as<OpVariable>().storage_class(), StorageClass::Private);
  EXPECT_EQ(variable.as<OpVariable>().initializer(), 0U);
  EXPECT_FALSE(variable.as<OpLoad>());
  EXPECT_EQ(variable.as<OpLoad>().pointer(), 0U);
  EXPECT_EQ(variable.as<OpName>().name(), "");
}

TEST(SpirvModule, TheOperationOfASpecConstantHasItsOperandsByName) {
  Words words = empty_module();
  append(words, Op::OpTypeBool, {1});
  append(words, Op::OpSpecConstantOp, {1, 2, word(Op::OpVectorShuffle), 10, 11, 3, 0});
  const Module module(words);
  const auto shuffle = module[2].as<OpSpecConstantOp>().operation().as<OpVectorShuffle>();
  EXPECT_EQ(
      std::tuple(shuffle.result_type(), shuffle.result(), shuffle.vector_1(), shuffle.vector_2()),
      std::tuple(1, 2, 10, 11));
  EXPECT_THAT(Words(shuffle.components().begin(), shuffle.components().end()), ElementsAre(3, 0));
}

TEST(SpirvModule, ATypeNewerThanTheGrammarDoesNotReplaceItsOperand) {
  constexpr Op kFutureType{60000};
  Words words = empty_module();
  append(words, Op::OpTypeBool, {1});
  append(words, kFutureType, {2, 1});
  EXPECT_EQ(Module(words)[1].op(), Op::OpTypeBool);
}

TEST(SpirvModule, RefusesWordsThatAreNoWholeModule) {
  Words words = empty_module();
  append_with_text(words, Op::OpName, {1}, "name");
  const auto refusal = [](const Words& damaged) {
    return error_of([&] { return Module(damaged).bound(); });
  };
  EXPECT_THAT(refusal({words.begin(), words.end() - 1}), HasSubstr("cut short"));
  EXPECT_THAT(refusal({words.begin() + 1, words.end()}), HasSubstr("not SPIR-V"));
  words.push_back(0);
  EXPECT_THAT(refusal(words), HasSubstr("cut short"));
  EXPECT_EQ(std::ranges::distance(Instructions(words)), 1);
}

}  // namespace
}  // namespace shadergen::tool::spirv

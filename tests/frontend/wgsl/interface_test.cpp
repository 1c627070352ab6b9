#include <gmock/gmock.h>

#include <spirv-tools/libspirv.hpp>

#include "base/text.hpp"
#include "frontend/wgsl/cases.hpp"
#include "reflect/reflect.hpp"
#include "support/regex.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool::wgsl {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

Interface interface_of(const EntryPoint& entry) {
  return reflect(entry.spirv, entry.spirv, entry.facts);
}

Interface interface_of(std::string_view text) {
  return interface_of(compile_valid(text).entry_points.at(0));
}

std::string assembly_of(std::string_view text, const Options& options = {}) {
  std::string assembly;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_1)
      .Disassemble(compile_valid(text, options).entry_points.at(0).spirv, &assembly,
                   SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return assembly;
}

TEST(WgslInterface, EachEntryPointGetsAModuleWithItsOwnBindings) {
  constexpr std::string_view kText = R"(
      @group(0) @binding(0) var<storage, read_write> a: u32;
      @group(1) @binding(2) var<uniform> b: u32;
      @compute @workgroup_size(2, 3) fn second() { a = 1; }
      @fragment fn shade() {}
      /* @compute fn commented() {} */
      @workgroup_size(1) @compute fn first() { _ = b; })";
  using enum spirv::ExecutionModel;
  EXPECT_THAT(entry_points_of(program(kText)),
              ElementsAre(FieldsAre("second", 0, GLCompute), FieldsAre("shade", 0, Fragment),
                          FieldsAre("first", 0, GLCompute)));
  const CompileResult compiled = compile_valid(kText);
  ASSERT_EQ(compiled.entry_points.size(), 3U);
  EXPECT_EQ(compiled.entry_points[2].name, "first");
  const Interface first = interface_of(compiled.entry_points[2]);
  EXPECT_EQ(first.entry_point, "main");
  ASSERT_EQ(first.bindings.size(), 1U);
  EXPECT_EQ(std::tuple(first.bindings[0].name, first.bindings[0].set, first.bindings[0].binding),
            std::tuple("b", 1, 2));
}

TEST(WgslInterface, OverridesKeepTheirNamesAndTheRestComesAsFacts) {
  constexpr std::string_view kText = R"(
      @id(4) override needed: u32; @id(5) override plain = 1u; @id(6) override twice = 2 * plain;
      MAIN() { _ = needed + twice; })";
  const SourceFacts facts = compile_valid(kText).entry_points.at(0).facts;
  EXPECT_THAT(facts.required_constants, ElementsAre(4));
  EXPECT_THAT(facts.derived_constants, ElementsAre(6));
  EXPECT_THAT(assembly_of(kText), testing::AllOf(HasSubstr("\"needed\""), HasSubstr("\"twice\"")));
}

TEST(WgslInterface, AnEntryPointCanAskForASubgroupSize) {
  constexpr std::string_view kText = R"(enable subgroup_size_control; const n = 8;
      @compute @workgroup_size(64) @subgroup_size(2 * n) fn wide() { _ = subgroupAdd(1); }
      MAIN() {})";
  EXPECT_THAT(entry_points_of(program(kText)),
              ElementsAre(FieldsAre("wide", 16, testing::_), FieldsAre("main", 0, testing::_)));
}

TEST(WgslInterface, MembersKeepTheirNamesAndOffsets) {
  const Interface interface = interface_of(R"(
      struct S { a: f32, b: vec3u, @size(12) c: i32, e: i32, @align(64) d: mat2x2f }
      @group(0) @binding(0) var<uniform> s: S; MAIN() { _ = s.a; })");
  std::string members;
  for (const Field& field : interface.bindings.at(0).block->parts) {
    members += fmt::format("{}@{} ", field.name, field.offset);
  }
  EXPECT_EQ(members, "a@0 b@16 c@28 e@40 d_0@64 d_1@72 ");
  EXPECT_THAT(interface.features, testing::IsEmpty());
}

TEST(WgslInterface, OverridesAreNamedConstantsThatCanSizeThings) {
  const Interface interface = interface_of(R"(
      override width = 8u; @id(0) override scale: f32; @id(9) override rows = 3i;
      override cells = width * u32(rows);
      var<workgroup> tile: array<f32, cells + 1>;
      @compute @workgroup_size(width, 2) fn main() { tile[0] = scale; })");
  std::string constants;
  for (const SpecConstant& constant : interface.constants) {
    constants += fmt::format("{}={}{} ", constant.id, constant.name, constant.required ? "!" : "");
  }
  EXPECT_EQ(constants, "0=scale! 1=width 2=cells 9=rows ");
  EXPECT_EQ(interface.by_default(interface.workgroup_size[0]), 8U);
  EXPECT_EQ(interface.by_default(interface.workgroup_size[1]), 2U);
  EXPECT_EQ(interface.by_default(interface.shared_bytes), 100U);
}

TEST(WgslInterface, ATrustedKernelHasNoClampsAndNoZeroing) {
  constexpr std::string_view kText = R"(var<workgroup> w: array<u32, 4>;
      MAIN(@builtin(local_invocation_index) i: u32) { w[i] = 1; })";
  EXPECT_THAT(assembly_of(kText), AllOf(HasSubstr("UMin"), HasSubstr("OpControlBarrier")));
  EXPECT_THAT(assembly_of(kText, {.trusted = true}),
              Not(AnyOf(HasSubstr("UMin"), HasSubstr("OpControlBarrier"))));
}

TEST(WgslInterface, WhatNoRunOnACpuCanShowIsInTheModule) {
  for (const Case& example : read_cases("instructions.cases")) {
    EXPECT_THAT(assembly_of(example.text),
                ContainsRegex(replace_all(example.outcome, " ... ", ".*")))
        << example.where;
  }
}

TEST(WgslInterface, ABufferIsCoherentOnlyWhereABarrierOrdersIt) {
  const std::string buffer = "@group(0) @binding(0) var<storage, read_write> a: u32;";
  EXPECT_THAT(assembly_of(buffer + "MAIN() { a = 1; storageBarrier(); }"), HasSubstr("Coherent"));
  EXPECT_THAT(assembly_of(buffer + "MAIN() { a = 1; workgroupBarrier(); }"),
              Not(HasSubstr("Coherent")));
}

TEST(WgslInterface, DebugLinesGiveEachStatementsPlace) {
  constexpr std::string_view kText = "MAIN() {\n\n  var a = 1;\n}";
  EXPECT_THAT(assembly_of(kText, {.debug_lines = true}),
              ContainsRegex("OpString \"test.wgsl\".*OpLine %[0-9]+ 3 3"));
  EXPECT_THAT(assembly_of(kText), Not(HasSubstr("OpLine")));
}

TEST(WgslDiagnostics, NonUniformityIsTracedToItsSource) {
  const Source source{"k.wgsl",
                      "fn wait() { workgroupBarrier(); }\n"
                      "@compute @workgroup_size(8)\n"
                      "fn main(@builtin(local_invocation_index) i: u32) {\n"
                      "  let first = i == 0;\n"
                      "  if first { wait(); }\n"
                      "}\n"};
  EXPECT_THAT(error_of([&] { compile(source, {}); }),
              AllOf(HasSubstr("k.wgsl:5:14: error: 'wait' must be called in uniform control flow"),
                    HasSubstr("k.wgsl:1:13: note: it leads to this call of 'workgroupBarrier'"),
                    HasSubstr("k.wgsl:5:6: note: control flow depends on this condition"),
                    HasSubstr("k.wgsl:4:15: note: 'i' may differ between invocations")));
}

TEST(WgslDiagnostics, AFilterTurnsAnErrorIntoAWarning) {
  const CompileResult compiled = compile_valid(R"(enable subgroups;
      MAIN(@builtin(local_invocation_index) i: u32) {
        @diagnostic(warning, subgroup_uniformity) if i == 0 { _ = subgroupAdd(1); }
      })");
  ASSERT_EQ(compiled.diagnostics.size(), 1U);
  EXPECT_EQ(compiled.diagnostics[0].severity, Severity::warning);
  EXPECT_EQ(compiled.diagnostics[0].where.line, 3U);
}

}  // namespace
}  // namespace shadergen::tool::wgsl

"""Writes grammar.hpp, grammar.cpp and operands.hpp in tool/spirv from Khronos's grammars.

The grammars are in include/spirv/unified1 of the SPIRV-Headers project. To use another enum, or
to read another instruction's operands by name, add it to a list below and run this again.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from cpp_text import packed, write_cpp

Json = dict[str, Any]

ENUMS = """
    AddressingModel BuiltIn Capability CooperativeMatrixLayout CooperativeMatrixOperands
    Decoration Dim ExecutionMode ExecutionModel FPEncoding FPRoundingMode FunctionControl
    GroupOperation ImageFormat ImageOperands LoopControl MemoryAccess MemoryModel MemorySemantics
    Scope SelectionControl SourceLanguage StorageClass
""".split()

# The instructions that get a struct in operands.hpp.
NAMED_OPERANDS = """
    OpSource OpName OpMemberName OpString OpLine OpExtension OpExtInstImport OpExtInst
    OpEntryPoint OpExecutionMode OpExecutionModeId OpCapability OpDecorate OpMemberDecorate
    OpTypeInt OpTypeFloat OpTypeVector OpTypeMatrix OpTypeImage OpTypeArray
    OpTypeRuntimeArray OpTypeStruct OpTypePointer OpTypeCooperativeMatrixKHR
    OpConstant OpConstantComposite OpConstantCompositeReplicateEXT OpSpecConstantOp
    OpFunctionCall OpVariable OpImageTexelPointer OpLoad OpStore OpCopyMemory OpAccessChain
    OpArrayLength OpVectorShuffle OpCompositeExtract OpCompositeInsert OpCopyObject
    OpSampledImage OpImage OpImageRead OpImageWrite OpSelect OpAtomicLoad OpAtomicStore
    OpLoopMerge OpBranchConditional OpSwitch
    OpGroupNonUniformRotateKHR OpReadClockKHR OpCooperativeMatrixLoadKHR
    OpCooperativeMatrixStoreKHR OpCooperativeMatrixMulAddKHR
    OpSourceContinued OpSelectionMerge OpPhi OpPtrAccessChain OpControlBarrier OpMemoryBarrier
    OpAtomicIAdd OpAtomicCompareExchange OpGroupNonUniformIAdd OpGroupNonUniformShuffle
    OpImageSampleExplicitLod OpImageGather
""".split()

# The enums, beside Op, that get a `name_of` for messages.
NAMED_ENUMS = ["BuiltIn", "StorageClass"]

# Where the grammar's name is a list, a C++ keyword or a member of Instruction.
ACCESSOR_NAMES = {
    "Operand 1, Operand 2, ...": "arguments",
    "Argument 0, Argument 1, ...": "arguments",
    "Member 0 type, member 1 type, ...": "member_types",
    "Target*": "literal_label_pairs",
    "Default": "default_label",
    "Variable, Parent, ...": "value_parent_pairs",
}

NAMESPACE = "shadergen::tool::spirv"
SCRIPT = Path(__file__).name
RESULT_KINDS = ("IdResultType", "IdResult")
RESULT_WORD = """\
// The word of an instruction that holds its result id: 0 if it has none, 1 if it has no result
// type, and otherwise 2, which is also the answer for an opcode that is not listed above.
uint32_t result_word(Op op);
"""
FIND_NAME = """\
namespace {

struct Name {
  uint32_t number;
  const char* text;
};

template <std::size_t N, typename Enum>
std::string_view find_name(const Name (&names)[N], Enum value) {
  for (const Name& name : names) {
    if (Enum{name.number} == value) return name.text;
  }
  return {};
}

}  // namespace
"""


def is_for_shaders(name: str) -> bool:
    """Leaves out the vendor extensions of OpenCL and FPGAs."""
    return not name.endswith(("INTEL", "ALTERA"))


def enum(name: str, values: list[tuple[str, object]]) -> list[str]:
    items = [f"{name if key[0].isdigit() else ''}{key} = {value}," for key, value in values]
    return [f"enum class {name} : uint32_t {{", *packed(items, "  "), "};", ""]


def enumerants(kind: Json) -> list[tuple[str, object]]:
    return [(item["enumerant"], item["value"]) for item in kind["enumerants"]
            if is_for_shaders(item["enumerant"])]


def operand_enum(kind: Json) -> list[str]:
    values = enumerants(kind)
    if kind["category"] == "ValueEnum":
        values.append(("Max", "0x7fffffff"))
    return enum(kind["kind"], values)


def opcodes(instructions: list[Json]) -> list[tuple[str, object]]:
    return [(item["opname"], item["opcode"]) for item in instructions]


def count_results(instruction: Json) -> int:
    return sum(operand["kind"] in RESULT_KINDS for operand in instruction.get("operands", []))


def result_word_function(instructions: list[Json]) -> list[str]:
    lines = ["uint32_t result_word(Op op) {", "  using enum Op;", "  switch (op) {"]
    for word in (0, 1):
        cases = [f"case {item['opname']}:" for item in instructions if count_results(item) == word]
        lines += [*packed(cases, "    "), f"      return {word};"]
    return lines + ["    default:", "      return 2;", "  }", "}", ""]


def name_function(name: str, values: list[tuple[str, object]]) -> list[str]:
    rows = [f'{{{value}, "{key}"}},' for key, value in values]
    return [f"std::string_view name_of({name} value) {{", "  static constexpr Name kNames[] = {",
            *packed(rows, "    "), "  };", "  return find_name(kNames, value);", "}", ""]


def accessor_name(operand: Json) -> str:
    name: str = operand.get("name", operand["kind"])
    for key in (name, name + operand.get("quantifier", "")):
        if key in ACCESSOR_NAMES:
            return ACCESSOR_NAMES[key]
    return re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", name).lower()


def accessor(name: str, result: str, expression: str) -> str:
    return f"  {result} {name}() const {{ return {expression}; }}"


def accessors(instruction: Json, kinds: dict[str, Json]) -> list[str]:
    """One for each operand, as far as the first whose length varies."""
    lines: list[str] = []
    for at, operand in enumerate(instruction["operands"], start=1):
        kind, name = operand["kind"], accessor_name(operand)
        if kind in RESULT_KINDS:
            continue
        if kind == "LiteralString":
            return lines + [accessor(name, "std::string_view", f"text_at({at})")]
        if operand.get("quantifier") == "*" or kind == "LiteralContextDependentNumber":
            return lines + [accessor(name, "WordSpan", f"words_from({at})")]
        if kind == "LiteralSpecConstantOpInteger":
            return lines + [accessor("operation", "Instruction", "embedded_operation()")]
        if kind in ENUMS:
            lines.append(accessor(name, kind, f"{kind}{{word_at({at})}}"))
            if any("parameters" in item for item in kinds[kind]["enumerants"]):
                return lines + [accessor("parameters", "WordSpan", f"words_from({at + 1})")]
        elif kinds[kind]["category"] in ("Id", "Literal"):
            result = "Id" if kinds[kind]["category"] == "Id" else "uint32_t"
            lines.append(accessor(name, result, f"word_at({at})"))
        else:
            break
    return lines


def operand_struct(instruction: Json, kinds: dict[str, Json]) -> list[str]:
    name = instruction["opname"]
    return [f"struct {name} : Instruction {{", f"  static constexpr Op kOp = Op::{name};",
            *accessors(instruction, kinds), "};", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("core", type=Path, help="spirv.core.grammar.json")
    parser.add_argument("glsl", type=Path, help="extinst.glsl.std.450.grammar.json")
    arguments = parser.parse_args()
    core: Json = json.loads(arguments.core.read_bytes())
    glsl: Json = json.loads(arguments.glsl.read_bytes())
    source = "SPIR-V {major_version}.{minor_version} revision {revision}".format(**core)
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    instructions = [item for item in core["instructions"] if is_for_shaders(item["opname"])]

    body = [f"inline constexpr uint32_t kMagicNumber = {core['magic_number']};", ""]
    body += enum("Op", opcodes(instructions))
    body.append(RESULT_WORD)
    for name in ENUMS:
        body += operand_enum(kinds[name])
    body += [f"// The extended instructions of GLSL.std.450, revision {glsl['revision']}."]
    body += enum("GLSLstd450", [("Bad", 0), *opcodes(glsl["instructions"])])
    named = {"Op": opcodes(instructions)} | {name: enumerants(kinds[name]) for name in NAMED_ENUMS}
    body += ["// Empty for a value that is not listed above.",
             *(f"std::string_view name_of({name} value);" for name in named), ""]
    write_cpp("tool/spirv/grammar.hpp", SCRIPT, source, ["<cstdint>", "<string_view>"], NAMESPACE,
              body)
    functions = [*result_word_function(instructions), FIND_NAME]
    functions += [line for name, values in named.items() for line in name_function(name, values)]
    write_cpp("tool/spirv/grammar.cpp", SCRIPT, source, ['"spirv/grammar.hpp"'], NAMESPACE,
              functions)

    by_name = {item["opname"]: item for item in instructions}
    structs = [line for name in NAMED_OPERANDS for line in operand_struct(by_name[name], kinds)]
    write_cpp("tool/spirv/operands.hpp", SCRIPT, source, ['"spirv/instruction.hpp"'], NAMESPACE,
              structs)


if __name__ == "__main__":
    main()

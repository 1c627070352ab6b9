"""Checks the committed tables against the Khronos headers that are installed.

Those may be older or newer than the tables, so each test compares what both have, and asserts that
this is a good part of the table. Nothing here uses the code that makes the tables.
"""

import json
import os
import re
import runpy
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
SPIRV = Path(os.environ["SHADERGEN_SPIRV_HEADERS"]) / "spirv/unified1"
VULKAN = Path(os.environ["SHADERGEN_VULKAN_HEADERS"])

GRAMMAR = (ROOT / "tool/spirv/grammar.hpp").read_text()
FEATURES = (ROOT / "runtime/format/feature_table.hpp").read_text()
NEEDS = (ROOT / "tool/reflect/feature_table.hpp").read_text()


def enums_in(text):
    return {name: {key: int(value, 0) for key, value in re.findall(r"(\w+) = (\w+),", body)}
            for name, body in re.findall(r"enum class (\w+) : \w+ \{(.*?)\};", text, re.S)}


def installed_instructions():
    grammar = json.loads((SPIRV / "spirv.core.grammar.json").read_bytes())
    return {item["opname"]: item.get("operands", []) for item in grammar["instructions"]}


def members_by_struct():
    return {"Vk" + name: {feature: int(at) for feature, at in re.findall(r'"(\w+)", (\d+)', body)}
            for name, body in re.findall(r"FeatureMember k(\w+)\[\] = \{(.*?)\};", FEATURES, re.S)}


def feature_groups():
    rows = re.findall(r"\{(\..*?)\},", FEATURES, re.S)
    return [dict(re.findall(r'\.(\w+) = "?(\w+)', row)) for row in rows]


class Grammar(unittest.TestCase):
    def test_enumerants_have_the_values_of_the_installed_headers(self):
        theirs = enums_in((SPIRV / "spirv.hpp11").read_text())
        extended = re.findall(r"GLSLstd450(\w+) = (\d+)", (SPIRV / "GLSL.std.450.h").read_text())
        theirs["GLSLstd450"] = {name: int(value) for name, value in extended}
        compared = 0
        for enum, ours in enums_in(GRAMMAR).items():
            installed = theirs.get(enum) or theirs.get(enum + "Mask", {})
            for name in ours.keys() & installed.keys():
                self.assertEqual(ours[name], installed[name], f"{enum}::{name}")
                compared += 1
        self.assertGreater(compared, 1000)

    def test_results_are_where_the_installed_grammar_has_them(self):
        none, untyped, _ = (ROOT / "tool/spirv/grammar.cpp").read_text().split("return", 2)
        ours = dict.fromkeys(enums_in(GRAMMAR)["Op"], 2)
        ours |= dict.fromkeys(re.findall(r"case (\w+):", none), 0)
        ours |= dict.fromkeys(re.findall(r"case (\w+):", untyped), 1)
        theirs = installed_instructions()
        # Some vendors' instructions were first published without their results.
        core = {name for name in ours.keys() & theirs.keys() if not re.search("[A-Z]{2}$", name)}
        for name in core:
            kinds = [operand["kind"] for operand in theirs[name]]
            self.assertEqual(ours[name], kinds.index("IdResult") + 1 if "IdResult" in kinds else 0,
                             name)
        self.assertGreater(len(core), 300)

    def test_named_operands_are_where_the_installed_grammar_has_them(self):
        def letters(name):
            return re.sub("[^a-z0-9]", "", name.lower())

        theirs = installed_instructions()
        text = (ROOT / "tool/spirv/operands.hpp").read_text()
        compared = 0
        for op, body in re.findall(r"struct (\w+) : Instruction \{(.*?)\n\};", text, re.S):
            names = [letters(item.get("name", item["kind"])) for item in theirs.get(op, [])]
            for accessor, word in re.findall(r"(\w+)\(\) const .*\((\d+)\)", body):
                if letters(accessor) in names:
                    self.assertEqual(int(word), names.index(letters(accessor)) + 1, (op, accessor))
                    compared += 1
        self.assertGreater(compared, 90)


class Features(unittest.TestCase):
    header = (VULKAN / "vulkan/vulkan_core.h").read_text()

    def test_members_are_where_the_installed_header_has_them(self):
        compared = 0
        for struct, members in members_by_struct().items():
            if found := re.search(rf"typedef struct {struct} \{{(.*?)\}}", self.header, re.S):
                theirs = re.findall(r"VkBool32\s+(\w+);", found[1])
                for feature, position in members.items():
                    self.assertEqual(theirs[position], feature.removesuffix("NV"), struct)
                    compared += 1
        self.assertGreater(compared, 70)

    def test_structure_types_are_those_of_the_installed_header(self):
        values = re.findall(r"VK_STRUCTURE_TYPE_(\w+) = (\d+)", self.header)
        theirs = {name.replace("_", ""): value for name, value in values}
        theirs["PHYSICALDEVICEFEATURES"] = theirs["PHYSICALDEVICEFEATURES2"]
        ours = {group["members"][1:].upper(): group["structure_type"]
                for group in feature_groups() if "members" in group}
        shared = ours.keys() & theirs.keys()
        for name in shared:
            self.assertEqual(ours[name], theirs[name], name)
        self.assertGreater(len(shared), 20)

    def test_an_extension_is_in_the_headers_from_its_first_one(self):
        version = int(re.search(r"#define VK_HEADER_VERSION (\d+)", self.header)[1])
        for group in feature_groups():
            if "members" in group and "extension" in group:
                self.assertEqual(f'"{group["extension"]}"' in self.header,
                                 version >= int(group.get("first_header", 0)), group)

    def test_the_table_was_made_from_the_list_as_it_is_now(self):
        listed = runpy.run_path(str(ROOT / "tool/spirv/tables/supported_features.py"))
        groups = feature_groups()
        self.assertEqual([group.get("extension") or f"VK_VERSION_1_{group['core_since']}"
                          for group in groups],
                         [item.extension for item in listed["FEATURES"]] + listed["EXTENSIONS"])
        members = members_by_struct()
        for item, group in zip(listed["FEATURES"], groups):
            self.assertEqual(int(group.get("first_header", 0)), item.first_header)
            if item.only and item.extension != listed["CORE_1_2"]:
                self.assertEqual(list(members["Vk" + group["members"][1:]]),
                                 [name + item.suffix for name in item.only.split()])


class Registry(unittest.TestCase):
    def setUp(self):
        path = VULKAN.parent / "share/vulkan/registry/vk.xml"
        if not path.exists():
            self.skipTest(f"{path} is not installed")
        self.root = ElementTree.parse(path).getroot()

    def test_extensions_are_core_where_the_installed_registry_says(self):
        promoted = {item.get("name"): item.get("promotedto", "")
                    for item in self.root.iterfind("extensions/extension")}
        groups = [group for group in feature_groups() if group.get("extension") in promoted]
        for group in groups:
            minor = re.fullmatch("VK_VERSION_1_([1-3])", promoted[group["extension"]])
            self.assertEqual(group.get("core_since"), minor and minor[1], group)
        self.assertGreater(len(groups), 25)

    def test_capabilities_need_what_the_installed_registry_says(self):
        theirs = {item.get("name"): item for item in self.root.iter("spirvcapability")}
        compared = 0
        for capability, feature in re.findall(r'Capability::(\w+),\s+"(\w+)"', NEEDS):
            if capability not in theirs:
                continue
            enablers = {name.replace("_", "").lower() for enable in theirs[capability]
                        for value in enable.attrib.values() for name in value.split(",")}
            ours = re.sub("^subgroup(.*)", r"vksubgroupfeature\1bit", feature.removesuffix("NV"))
            self.assertIn(ours.replace("_", "").lower(), enablers, capability)
            compared += 1
        self.assertGreater(compared, 45)

"""Writes the runtime's table of device features, and reflection's of what each module needs.

supported_features.py says which features go in. vk.xml is in registry/ of the Vulkan-Headers
project, and the grammar in include/spirv/unified1 of SPIRV-Headers.
"""

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import supported_features as supported
from cpp_text import packed, write_cpp
from make_grammar import is_for_shaders

RUNTIME_TABLE = "runtime/format/feature_table.hpp"
REFLECTION_TABLE = "tool/reflect/feature_table.hpp"
SCRIPT = Path(__file__).name

# Every device that the runtime takes has these versions.
BASE_VERSIONS = ("VK_VERSION_1_0", "VK_VERSION_1_1")

# How the specification numbers the enumerants that extensions add.
FIRST_EXTENSION_VALUE = 1_000_000_000
VALUES_PER_EXTENSION = 1000


class Member(NamedTuple):
    member: str
    position: int  # among the struct's VkBool32s
    feature: str  # its name in shadergen


class Group(NamedTuple):
    listed: supported.Features
    struct: str
    structure_type: int
    members: list[Member]


class Registry:
    """What vk.xml says of Vulkan, without Vulkan SC."""

    def __init__(self, path: Path) -> None:
        self.root = ElementTree.parse(path).getroot()
        self.structs = {item.attrib["name"]: item
                        for item in self.root.iterfind("types/type[@category='struct']")}
        self.extensions = {item.attrib["name"]: item
                           for item in self.root.iterfind("extensions/extension")}

    def version(self) -> str:
        defines = {item.findtext("name"): "".join(item.itertext())
                   for item in self.root.iterfind("types/type[@category='define']")
                   if item.get("api") != "vulkansc"}
        major, minor = re.findall(r", (\d+)", defines["VK_HEADER_VERSION_COMPLETE"])
        return f"{major}.{minor}.{defines['VK_HEADER_VERSION'].split()[-1]}"

    def without_alias(self, struct: str) -> str:
        return self.structs[struct].get("alias", struct)

    def members(self, struct: str) -> list[str]:
        return [member.findtext("name", "") for member in self.structs[struct].iterfind("member")
                if member.findtext("type") == "VkBool32"]

    def features_struct(self, extension: str) -> str:
        names = [item.attrib["name"] for item in self.extensions[extension].iter("type")]
        structs = {self.without_alias(name) for name in names if name in self.structs}
        (found,) = (name for name in structs
                    if "VkPhysicalDeviceFeatures2" in self.structs[name].get("structextends", ""))
        return found

    def structure_type(self, struct: str) -> int:
        name = self.structs[struct].findall("member")[0].attrib["values"]
        for item in self.root.iterfind(f"feature/require/enum[@name='{name}'][@value]"):
            return int(item.attrib["value"])
        for owner in (*self.root.iterfind("feature"), *self.extensions.values()):
            for item in owner.iterfind(f"require/enum[@name='{name}'][@offset]"):
                number = int(item.get("extnumber", owner.attrib["number"]))
                first = FIRST_EXTENSION_VALUE + (number - 1) * VALUES_PER_EXTENSION
                return first + int(item.attrib["offset"])
        raise LookupError(f"vk.xml gives no value for {name}")

    def core_since(self, extension: str) -> int | None:
        """The minor version of Vulkan that took the extension in, if the runtime asks for it."""
        if extension not in self.extensions:
            return int(extension.removeprefix("VK_VERSION_1_"))
        promoted_to = self.extensions[extension].get("promotedto", "")
        minors = range(supported.NEWEST_CORE_MINOR + 1)
        return next((minor for minor in minors if promoted_to == f"VK_VERSION_1_{minor}"), None)

    def group(self, listed: supported.Features) -> Group:
        names = listed.only.split()
        if listed.extension == supported.CORE:
            struct, chained = "VkPhysicalDeviceFeatures", "VkPhysicalDeviceFeatures2"
        elif listed.extension == supported.CORE_1_2:
            struct = chained = "VkPhysicalDeviceVulkan12Features"
            names += [item.member for other in supported.FEATURES
                      if other != listed and self.core_since(other.extension) == 2
                      for item in self.group(other).members]
        else:
            struct = chained = self.features_struct(listed.extension)
        every = self.members(struct)
        members = [Member(name, every.index(name), name + listed.suffix) for name in names or every]
        return Group(listed, struct, self.structure_type(chained), members)

    def required_features(self) -> Iterator[tuple[str, int]]:
        """Those that every device has from a minor version on."""
        for version in self.root.iterfind("feature"):
            if "vulkan" in version.attrib["api"].split(","):
                names = {item.attrib["name"] for block in version.iterfind("require")
                         if "depends" not in block.attrib for item in block.iterfind("feature")}
                yield from ((name, int(version.attrib["number"][2:])) for name in sorted(names))

    def subgroup_features(self) -> dict[str, str]:
        """Our name for each flag, in the order of the bits."""
        names = {}
        for bit, operation in enumerate(supported.SUBGROUP_OPERATIONS):
            flag = f"VK_SUBGROUP_FEATURE_{operation}_BIT"
            if self.root.find(f"enums/enum[@name='{flag}'][@bitpos='{bit}']") is None:
                raise LookupError(f"{flag} is not bit {bit}")
            names[flag] = "subgroup" + operation.title().replace("_", "")
        return names


RUNTIME_TYPES = """\
struct FeatureMember {
  std::string_view name;
  std::uint32_t position;  // among the VkBool32 members of its struct
};

inline constexpr std::uint32_t kNeverCore = UINT32_MAX;

// One features struct. With no members, an extension that is a feature under its own name. With no
// extension, a version's own struct, which replaces those of the extensions that it took in.
struct FeatureGroup {
  const char* extension = nullptr;
  std::uint32_t core_since = kNeverCore;  // Vulkan's minor version
  std::uint32_t first_header = 0;         // the VK_HEADER_VERSION that brought it, if past 200
  std::uint32_t structure_type = 0;
  std::span<const FeatureMember> members;
};
"""


def group_fields(registry: Registry, extension: str) -> list[str]:
    fields = [f'.extension = "{extension}"'] if extension in registry.extensions else []
    since = registry.core_since(extension)
    return fields if since is None else [*fields, f".core_since = {since}"]


def row(fields: list[str]) -> list[str]:
    first, *rest = packed([field + "," for field in fields[:-1]] + [fields[-1] + "},"], "   ")
    return ["  {" + first.lstrip(), *rest]


def runtime_table(registry: Registry, groups: list[Group]) -> list[str]:
    lines = [RUNTIME_TYPES]
    rows: list[str] = []
    for group in groups:
        array = "k" + group.struct.removeprefix("Vk")
        members = [f'{{"{item.feature}", {item.position}}},' for item in group.members]
        lines += [f"inline constexpr FeatureMember {array}[] = {{", *packed(members, "  "), "};"]
        fields = group_fields(registry, group.listed.extension)
        if group.listed.first_header:
            fields.append(f".first_header = {group.listed.first_header}")
        rows += row([*fields, f".structure_type = {group.structure_type}", f".members = {array}"])
    for extension in supported.EXTENSIONS:
        rows += row(group_fields(registry, extension))
    lines += ["", "// The first is VkPhysicalDeviceFeatures2, which starts the chain.",
              "inline constexpr FeatureGroup kFeatureGroups[] = {", *rows, "};", ""]
    names = [f'"{name}",' for name in registry.subgroup_features().values()]
    lines += ["// The names of subgroup operations, in the order of VkSubgroupFeatureFlagBits.",
              "inline constexpr std::string_view kSubgroupFeatures[] = {"]
    lines += [*packed(names, "  "), "};", ""]
    names = [f'"{name}",' for name in registry.members(supported.FLOAT_CONTROLS)]
    lines += [f"// The VkBool32 members of {supported.FLOAT_CONTROLS}, in order.",
              "inline constexpr std::string_view kFloatControls[] = {"]
    return lines + [*packed(names, "  "), "};", ""]


def is_always_enabled(enables: Iterable[Element]) -> bool:
    return any(enable.get("version") in BASE_VERSIONS for enable in enables)


def features_enabling(enables: list[Element], registry: Registry,
                      groups: list[Group]) -> Iterator[str]:
    """The supported features of which any one lets a module declare a capability."""
    subgroup_features = registry.subgroup_features()
    for enable in enables:
        if "feature" in enable.attrib:
            struct = registry.without_alias(enable.attrib["struct"])
            # VkPhysicalDeviceVulkan12Features and the like repeat the members of other structs.
            repeats = struct.startswith("VkPhysicalDeviceVulkan1")
            yield from (item.feature for group in groups if repeats or group.struct == struct
                        for item in group.members if item.member == enable.attrib["feature"])
        elif enable.get("value") in subgroup_features:
            yield subgroup_features[enable.attrib["value"]]
        else:
            names = enable.get("extension", enable.get("requires", "")).split(",")
            yield from (name for name in names if name in supported.EXTENSIONS)


def enables_of(registry: Registry,
               capabilities: list[dict[str, Any]]) -> Iterator[tuple[str, list[Element]]]:
    entries = {item.attrib["name"]: item for item in registry.root.iter("spirvcapability")}
    for capability in capabilities:
        name = capability["enumerant"]
        yield name, [enable for spelling in (name, *capability.get("aliases", []))
                     for enable in entries.get(spelling, ())]


def capability_needs(registry: Registry, groups: list[Group],
                     capabilities: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    judged_elsewhere = (supported.CAPABILITIES_JUDGED_BY_INSTRUCTION
                        + supported.CAPABILITIES_JUDGED_BY_EXTENSION)
    for name, enables in enables_of(registry, capabilities):
        if is_always_enabled(enables) or name in judged_elsewhere:
            yield name, ""
        elif feature := next(features_enabling(enables, registry, groups), None):
            yield name, feature


def other_needs(registry: Registry, groups: list[Group],
                capabilities: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """For the remaining capabilities: the first feature, or else extension, that allows each."""
    covered = dict(capability_needs(registry, groups, capabilities))
    for name, enables in enables_of(registry, capabilities):
        enablers = [enable.attrib[key] for key in ("feature", "extension")
                    for enable in enables if key in enable.attrib]
        if enablers and name not in covered and is_for_shaders(name):
            yield name, enablers[0]


def extension_needs(registry: Registry, groups: list[Group],
                    capabilities: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """For the SPIR-V extensions that have no capability to say what they need."""
    with_capability = {name for item in capabilities for name in item.get("extensions", [])
                       if item["enumerant"] not in supported.CAPABILITIES_JUDGED_BY_EXTENSION}
    features = {group.listed.extension: group.members[0].feature
                for group in groups if len(group.members) == 1}
    features["VK_KHR_shader_terminate_invocation"] = "shaderTerminateInvocation"  # for graphics
    for item in registry.root.iter("spirvextension"):
        if item.attrib["name"] not in with_capability and not is_always_enabled(item):
            extension = next(enable.attrib["extension"] for enable in item
                             if "extension" in enable.attrib)
            yield item.attrib["name"], features.get(extension, extension)


REFLECTION_TYPES = """\
struct CapabilityNeed {
  spirv::Capability capability;
  std::string_view feature;  // empty if it needs none, or if the instructions decide which
};

struct ExtensionNeed {
  std::string_view extension;
  std::string_view feature;  // or the Vulkan extension, which the runtime may not know
};

struct RequiredFeature {
  std::string_view feature;
  std::uint32_t since;  // Vulkan's minor version
};
"""


def reflection_table(registry: Registry, groups: list[Group],
                     capabilities: list[dict[str, Any]]) -> list[str]:
    lines = [REFLECTION_TYPES, "inline constexpr CapabilityNeed kCapabilityNeeds[] = {"]
    for name, feature in capability_needs(registry, groups, capabilities):
        lines += row([f"spirv::Capability::{name}", f'"{feature}"'])
    lines += ["};", "", "// The runtime enables none of these. Most are for graphics stages.",
              "inline constexpr CapabilityNeed kOtherCapabilityNeeds[] = {"]
    for name, feature in other_needs(registry, groups, capabilities):
        lines += row([f"spirv::Capability::{name}", f'"{feature}"'])
    lines += ["};", "", "// The extensions that have no capability to say what they need.",
              "inline constexpr ExtensionNeed kExtensionNeeds[] = {"]
    for name, feature in sorted(extension_needs(registry, groups, capabilities)):
        lines += row([f'"{name}"', f'"{feature}"'])
    required = list(registry.required_features())
    required += [(name, since) for name in supported.EXTENSIONS
                 if (since := registry.core_since(name))]
    rows = [f'{{"{name}", {since}}},' for name, since in required]
    lines += ["};", "", "// What every device of a version has.",
              "inline constexpr RequiredFeature kRequiredFeatures[] = {"]
    return lines + [*packed(rows, "  "), "};", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path, help="vk.xml")
    parser.add_argument("grammar", type=Path, help="spirv.core.grammar.json")
    arguments = parser.parse_args()
    registry = Registry(arguments.registry)
    (capabilities,) = (kind["enumerants"]
                       for kind in json.loads(arguments.grammar.read_bytes())["operand_kinds"]
                       if kind["kind"] == "Capability")
    groups = [registry.group(listed) for listed in supported.FEATURES]
    source = f"vk.xml of Vulkan {registry.version()}"
    write_cpp(RUNTIME_TABLE, SCRIPT, source, ["<cstdint>", "<span>", "<string_view>"],
              "shadergen::detail", runtime_table(registry, groups))
    write_cpp(REFLECTION_TABLE, SCRIPT, source,
              ["<cstdint>", "<string_view>", '"spirv/grammar.hpp"'],
              "shadergen::tool::reflection", reflection_table(registry, groups, capabilities))


if __name__ == "__main__":
    main()

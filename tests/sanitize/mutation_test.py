"""Takes each barrier, bounds check, wait and signal out of the bundled kernels in turn."""

import itertools
import re
import shutil

import yaml

from programs import ROOT, ProgramTest

# By op and template: the text of a guard, and what is left without it. Not listed are those that
# no result needs. Without its first `return`, a spare workgroup of conv2d_tiled or conv2d_tensor
# only stores the same values again. pad_texture never uses a slice that it clamps, and in every
# tile that conv2d proposes, `at.x < OUT_W` implies `within.x < TILE_W`.
BOUNDS = {
    ("pack", "pack/pack.glsl"): [
        ("min(first_image + e, BATCH - 1)", "first_image + e"),
        ("min(image, BATCH - 1)", "image"),
        ("min(position(item), uvec2(WIDTH - 1, HEIGHT - 1))", "position(item)"),
        ("at.x < WIDTH", "true"),
        ("at.y < HEIGHT", "true"),
    ],
    ("pad_buffer", "pad/buffer.glsl"): [
        ("inside ? source : 0", "source"),
        ("first + (ITEMS - 1) * THREADS < OUTPUTS", "true"),
        ("index < OUTPUTS", "true"),
    ],
    ("pad_texture", "pad/texture.glsl"): [
        ("any(greaterThanEqual(at, uvec3(OUT_W, OUT_H, BATCH * STACKS)))", "false"),
        ("clamp(source, ivec2(0), ivec2(IN_W - 1, IN_H - 1))", "source"),
        ("first + item < OUT_SLICES", "true"),
    ],
    ("pool2d_reduce", "pool2d/reduce.glsl"): [
        ("min(pixel / OUT_PLANE, PLANES - 1)", "pixel / OUT_PLANE"),
        ("!inside ? 0 : ", ""),
        ("lane >= apart && lane < 2 * apart", "true"),
        ("lane < apart", "true"),
        ("index >= OUTPUTS", "false"),
    ],
    ("pool2d_tiled", "pool2d/tiled.glsl"): [
        ("index >= INVOCATIONS", "false"),
        ("clamp(at, ivec2(0), ivec2(IN_RUNS - 1, IN_H - 1))", "at"),
        ("row + r < OUT_H", "true"),
    ],
    ("conv2d_direct", "conv2d/direct.wgsl"): [
        ("min(row, IN_H - 1)", "row"),
        ("min(column, IN_W - 1)", "column"),
        ("image >= BATCH", "false"),
        ("row + {{ r }} < outputs_h()", "true"),
    ],
    ("conv2d_tiled", "conv2d/tiled.glsl"): [
        ("min(first_pixel + at.x, PIXELS - 1)", "first_pixel + at.x"),
        ("inside && channel", "channel"),
        ("channel + (IN_C % 4 == 0 ? 0 : e) < IN_C", "true"),
        ("k < QUADS * 4", "true"),
        ("min(first_vec + at.x, OUT_VECS - 1)", "first_vec + at.x"),
        ("index < PIXEL_VECS", "true"),
        ("index < WEIGHT_VECS", "true"),
        ("pixel >= PIXELS", "false"),
        ("channel + e >= OUT_C", "false"),
    ],
    ("conv2d_tiled", "conv2d/tiled_weights.glsl"): [
        ("index >= PREPARED", "false"),
        ("out_channel < OUT_C", "true"),
        ("&& channel < IN_C", ""),
    ],
    ("conv2d_depthwise", "conv2d/depthwise.glsl"): [
        ("has_row && has_column", "has_row"),
        ("has_row && has_column", "has_column"),
        ("top + r >= OUT_H", "false"),
        ("left + c >= OUT_W", "false"),
        ("index >= INVOCATIONS", "false"),
        ("min(index, INVOCATIONS - 1)", "index"),
    ],
    ("conv2d_tensor", "conv2d/tensor.glsl"): [
        ("channel + (BUNDLE_IN % 8 == 0 ? 0 : e) < BUNDLE_IN", "true"),
        ("stage >= STAGES", "false"),
        ("wanted && inside", "inside"),
        ("wanted && inside", "wanted"),
        ("if (!turn_item(turn, run, octet)) continue", "turn_item(turn, run, octet)"),
        ("if (!run_slot(run, pixel, slot)) continue", "run_slot(run, pixel, slot)"),
        ("row < ROWS", "true"),
        ("min(first_row + row, BUNDLE_OUT - 1)", "first_row + row"),
    ],
    ("conv2d_tensor", "conv2d/drain_pixels.glslh"): [
        ("is_output && in_round", "in_round"),
        ("&& in_round", ""),
        ("&& in_subgroup", ""),
        ("&& in_bundle", ""),
    ],
    ("conv2d_tensor", "conv2d/drain_planes.glslh"): [
        ("column >= min(DRAIN, FRAGS_N - first_n) * FRAG", "false"),
        ("channel + further < BUNDLE_OUT", "true"),
    ],
    ("conv2d_tensor", "conv2d/stage_gather.glslh"): [
        ("min(tile * COLUMNS + run * LOAD, PIXELS - LOAD)", "tile * COLUMNS + run * LOAD"),
        ("inside && channel < BUNDLE_IN", "inside"),
        ("pixel < PIXELS", "true"),
    ],
    ("conv2d_tensor", "conv2d/stage_patch.glslh"): [
        ("within.y < TILE_H", "true"),
        ("at.x < OUT_W", "true"),
        ("at.y < OUT_H", "true"),
    ],
    ("conv2d_tensor", "conv2d/tensor_weights.glsl"): [
        ("fragment >= FRAGMENTS", "false"),
        ("out_channel >= BUNDLE_OUT", "false"),
    ],
}

# Likewise for what the chained kernels share. Each is tried with every op that has such kernels.
CHAIN = {
    "common/chain.glslh": [
        ("< chain_count", "< chain_count - 1"),
        ("  }\n  buffer_barrier();\n}", "  }\n}"),
        ("  buffer_barrier();\n  if (thread_index() != 0)", "  if (thread_index() != 0)"),
        ("if (thread_index() != 0) return;", ""),
        ("gl_StorageSemanticsBuffer,\n            gl_SemanticsRelease", "0, 0"),
    ],
    "common/tensors.glslh": [("CHAIN_COHERENT queuefamilycoherent", "CHAIN_COHERENT")],
}
CHAINED = {"conv2d/depthwise.glsl": "conv2d_depthwise", "conv2d/tensor.glsl": "conv2d_tensor",
           "pool2d/reduce.glsl": "pool2d_reduce", "pool2d/tiled.glsl": "pool2d_tiled"}
LINK = re.compile(r"\b(await_previous|signal_next)\(\);")

# Every call is taken out in turn, so a barrier that is added must be one that a case needs.
BARRIER = re.compile(r"\b(barrier|team_barrier|controlBarrier|workgroupBarrier)\([^;{]*\);")
FINDING = re.compile(r"error: (out of bounds|data race|uninitialised read): ")


def without_references(section):
    """Only findings count here, and the formulas would take most of the time."""
    section["expect"] = dict.fromkeys(section["expect"], "0")


class Mutations(ProgramTest):
    def setUp(self):
        super().setUp()
        self.has_matrices = self.shadergen("extensions", "GL_KHR_cooperative_matrix").stdout != ""
        shutil.copytree(ROOT / "templates", self.folder / "templates")
        for spec in (ROOT / "specs").glob("*.yaml"):
            ops = yaml.safe_load(spec.read_text())
            for op in (op for name, op in ops.items() if name[0] != "." and "test" in op):
                for section in op["test"] if isinstance(op["test"], list) else [op["test"]]:
                    without_references(section)
            self.write(f"specs/{spec.name}", yaml.safe_dump(ops, sort_keys=False))

    def expect_finding(self, op, template, mutated, only="*half*", finding=FINDING):
        if op == "conv2d_tensor" and not self.has_matrices:
            self.skipTest("this glslang has no cooperative matrices")
        path = self.folder / "templates" / template
        original = path.read_text()
        path.write_text(mutated)
        done = self.shadergen("test", "specs", "--op", op, "--sanitize", "--subgroup-size", "32",
                              "--only", only, "--cache-dir", "cache", status=None)
        path.write_text(original)
        self.assertTrue(finding.search(done.stderr), done.stdout)

    def test_each_barrier_is_missed(self):
        ops = {template: op for op, template in BOUNDS}
        count = 0
        for path in sorted((ROOT / "templates").rglob("*.*")):
            text = path.read_text()
            template = path.relative_to(ROOT / "templates").as_posix()
            if template in CHAIN:
                continue
            for call in BARRIER.finditer(text):
                count += 1
                with self.subTest(f"{template}:{text.count(chr(10), 0, call.start()) + 1}"):
                    self.expect_finding(ops[template], template,
                                        text[:call.start()] + text[call.end():])
        self.assertGreaterEqual(count, 12)

    def test_each_bounds_check_is_missed(self):
        for (op, template), guards in BOUNDS.items():
            text = (ROOT / "templates" / template).read_text()
            for guard, rest in guards:
                with self.subTest(f"{template}: {guard} -> {rest}"):
                    self.assertEqual(text.count(guard), 1)
                    self.expect_finding(op, template, text.replace(guard, rest))

    def expect_broken_chain(self, op, template, mutated):
        self.expect_finding(op, template, mutated, "*half*chained",
                            re.compile("error: broken chain: "))

    def test_each_wait_and_signal_is_missed(self):
        for template, op in CHAINED.items():
            text = (ROOT / "templates" / template).read_text()
            calls = list(LINK.finditer(text))
            self.assertGreaterEqual(len(calls), 2)
            for call in calls:
                with self.subTest(f"{template}:{text.count(chr(10), 0, call.start()) + 1}"):
                    self.expect_broken_chain(op, template, text[:call.start()] + text[call.end():])

    def test_each_part_of_the_chain_is_missed(self):
        for template, parts in CHAIN.items():
            text = (ROOT / "templates" / template).read_text()
            for (part, rest), op in itertools.product(parts, CHAINED.values()):
                with self.subTest(f"{op}: {part} -> {rest}"):
                    self.assertEqual(text.count(part), 1)
                    self.expect_broken_chain(op, template, text.replace(part, rest))

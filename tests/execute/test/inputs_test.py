"""How a spec describes a launch, for `shadergen test` and `shadergen run`."""

import json

import jsonschema
import numpy as np
import yaml
from programs import ROOT, glsl
from suites import SCALE, TEST, SuiteTest, op

SCHEMA = json.loads((ROOT / "specs/shadergen.schema.json").read_text())


class Launches(SuiteTest):
    def passes_spec(self, text, count):
        jsonschema.validate(yaml.safe_load(text), SCHEMA)
        self.write("spec.yaml", text)
        self.assertRegex(self.passes("--validate"), f": {count} passed, in")

    def test_cases_are_multiplied_or_listed_or_computed(self):
        self.needs_half()
        for cases, count in (([{"ROWS": 1, "COLS": 2}, {"ROWS": 2, "COLS": 9, "DTYPE": "half"}], 3),
                             ({"COLS": [1, 2], "pair": [{"ROWS": 1}, {"ROWS": 2, "COLS": 5}]}, 8),
                             ("[dict(ROWS=n, COLS=n * n) for n in range(1, 4)]", 6)):
            self.suite(cases=cases)
            self.assertIn(f"scale: {count} passed\n", self.passes())

    def test_a_number_with_an_exponent_needs_no_point(self):
        self.suite("v += 1e-3", cases={"ROWS": 1, "COLS": 9, "eps": ["1e-3"], "DTYPE": "float"},
                   expect={"y[r, c]": "x[r, c] * gain[r] + eps"})
        self.passes()

    def test_what_the_test_leaves_out_comes_from_tune(self):
        self.needs_half()
        self.write("scale.glsl", SCALE.replace("local_size_x = 16", "local_size_x_id = 0")
                   .replace("FAULT", "v *= gl_WorkGroupSize.x / 8"))
        tune = {key: TEST[key] for key in ("threads", "inputs", "outputs")}
        tune |= {"problem": {"DTYPE": "float", "ROWS": 2, "COLS": 9999},
                 "try": {"local_size_x": [4, 8, 16]}, "where": "local_size_x > 4"}
        test = {"cases": {"COLS": [3, 20]}, "expect": TEST["expect"]}
        self.spec({"scale": op() | {"tune": tune, "test": test}})
        self.assertIn("scale: 4 passed\n", self.passes())

    def test_a_launch_reads_what_the_kernel_computes(self):
        self.write("fill.glsl", """#version 450
layout(constant_id = 0) const uint N = 1;
layout(constant_id = 1) const uint STEP = 4;
const uint COUNT = (N + STEP - 1) / STEP;
const bool WHOLE = N % STEP == 0;
layout(binding = 0) writeonly buffer Y { uint y[]; };
void main() { y[gl_WorkGroupID.x] = COUNT; }""")
        spec = """
fill:
  test:
    cases: {N: [3, 8, 9]}
    where: not computed("WHOLE")
    groups: computed("COUNT")
    outputs: {y: "ceil_div(N, 4)"}
    expect: {"y[i]": "ceil_div(N, 4)"}
"""
        self.passes_spec(spec, 2)
        halved = spec.replace("ceil_div(N, 4)", "ceil_div(N, 2)")
        for step in ("STEP: 4 / 2", "spec.STEP: 2", "spec: dict(STEP=2)", "spec.STEP: 2, STEP: 1"):
            self.passes_spec(halved + f"    derive: {{{step}}}\n", 2)
        for derived, given in (("", "STEP"), ("STEP: 4", "spec.STEP"), ("spec.STEP: 4", "STEP")):
            self.write("spec.yaml", halved + f"    derive: {{{derived}}}\n")
            self.shadergen("run", "spec.yaml", "--set", f"{given}=2", "--save", "y=y.npy")
            self.assertEqual(np.load(self.folder / "y.npy").tolist(), [2, 2])
        # A kernel that prepares the launch need not have the constant.
        self.write("idle.comp", "#version 450\nvoid main() {}")
        for derived, given in (("", "STEP"), ("", "spec.STEP"), ("STEP: 4", "STEP")):
            self.write("spec.yaml", halved + f"    derive: {{{derived}}}\n"
                       "    prepare: {op: idle, groups: 1}\nidle:\n")
            self.shadergen("run", "spec.yaml", "--kernel", "fill", "--set", f"{given}=2",
                           "--save", "y=y.npy")
            self.assertEqual(np.load(self.folder / "y.npy").tolist(), [2, 2])
        self.write("spec.yaml", spec + '    derive: {G: computed("COUNT"), STEP: 2}\n')
        self.assertIn("gave 1, but later entries of 'derive' make it 2",
                      self.shadergen("test", "spec.yaml", status=1).stderr)
        self.write("spec.yaml", spec + "    derive: {STEP: 0.5}\n")
        self.assertRegex(self.shadergen("test", "spec.yaml", status=1).stderr,
                         r"spec.yaml:5:\d+: error: .*STEP")
        self.write("spec.yaml", spec.replace("COUNT", "COUNTS"))
        self.assertIn("named 'COUNTS' from its specialisation constants; did you mean 'COUNT'?",
                      self.shadergen("test", "spec.yaml", status=1).stderr)

    def test_images_samplers_layouts_and_uniforms(self):
        self.write("copy.glsl", """#version 450
struct Meta { ivec4 sizes; ivec2 shift; };
layout(binding = 0) uniform A { Meta a; };
layout(binding = 1) uniform B { ivec4 sizes; } b;
layout(binding = 2, rgba8) writeonly uniform image2D y;
$if TEXTURE:
  layout(binding = 3) uniform sampler2D x;
  vec4 load(ivec2 at) { return textureLod(x, (vec2(at + a.shift) + 0.5) / vec2(a.sizes), 0); }
$else:
  layout(binding = 3) readonly buffer X { vec4 x[]; };
  layout(binding = 4) readonly buffer O { float offset; };
  vec4 load(ivec2 at) { return x[at.y * a.sizes.x + (at.x + 1) % a.sizes.x] + offset; }
void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID);
  imageStore(y, at, load(at) * b.sizes.x);
}""")
        self.passes_spec("""
copy:
  forall: {TEXTURE: [false, true]}
  test:
    cases: {W: [1, 5], H: 3, C: [3, 4]}
    let: {"meta[shift]": "dict(sizes=[W, H, C, 1], shift=[shift, 0])"}
    derive: {a: meta(1), b.sizes: [1, 0, 0, 0]}
    threads: [W, H]
    samplers: {x: [nearest, repeat]}
    inputs:
      x:
        shape: [C, H, W]
        type: f16 if TEXTURE else f32
        range: [0, 0.5]
        axes: [c, h, w]
        layout: [h, w, c]
        stored: "[H, W] if TEXTURE else [H, W, 4]"
      offset: {shape: 1, values: 0.25, where: not TEXTURE}
    outputs:
      y: {shape: [C, H, W], axes: [c, h, w], layout: [h, w, c]}
    expect: {"y[c, h, w]": "255 * (x[c, h, (w + 1) % W] + (0 if TEXTURE else offset[0]))"}
""", 8)

    def test_entry_points_addresses_and_outputs_that_are_added_to(self):
        self.write("two.wgsl", """
@group(0) @binding(0) var<storage, read> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<atomic<u32>>;
@compute @workgroup_size(1) fn count(@builtin(workgroup_id) id: vec3u) {
  atomicAdd(&y[x[id.x]], 1);
}
@compute @workgroup_size(1) fn copy(@builtin(workgroup_id) id: vec3u) {
  atomicStore(&y[id.x], x[id.x]);
}""")
        self.write("far.comp", glsl("y[gl_WorkGroupID.x] = x.at[gl_WorkGroupID.x] * 2;", """
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Floats { float at[]; };
layout(push_constant) uniform P { Floats x; };"""))
        self.write("halves.comp", glsl("y[gl_WorkGroupID.x] = Floats(x).at[gl_WorkGroupID.x];", """
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Floats { float at[]; };
layout(push_constant) uniform P { uvec2 x; };"""))
        self.passes_spec("""
two:
  test:
    - where: ENTRY == "count"
      groups: 99
      inputs: {x: {shape: 99, range: [0, 7]}, y: {shape: 8, values: 0}}
      outputs: {y: 8}
      expect: {"y[bin]": sum(v == bin for v in x)}
    - where: ENTRY == "copy"
      groups: 5
      inputs: {x: {shape: 5, range: [0, 4294967295]}}
      outputs: {y: 5}
      expect: {y: x}
far:
  test: {groups: 3, inputs: {x: {shape: 3, type: f32}}, outputs: {y: 3}, expect: {y: 2 * x}}
halves:
  test: {groups: 3, inputs: {x: {shape: 3, type: f32}}, outputs: {y: 3}, expect: {y: x}}
""", 4)

    def test_a_buffer_is_padded_to_a_whole_element(self):
        self.write("pairs.comp", """#version 450
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { vec2 y[]; };
void main() { y[gl_WorkGroupID.x] = unpackHalf2x16(x[gl_WorkGroupID.x]).yx; }""")
        self.passes_spec("""
pairs:
  test:
    groups: 3
    inputs: {x: {shape: 5, type: f16}}
    outputs: {y: 5}
    expect: {"y[i]": "x[i ^ 1] if i < 4 else 0"}
""", 1)

    def test_narrow_constants_have_their_values_with_only_the_storage_extensions(self):
        self.needs("storageBuffer16BitAccess", "storageBuffer8BitAccess")
        self.write("narrow.glslh", "#define H float16_t\nint twice(int n) { return 2 * n; }")
        self.write("narrow.comp", """#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#include "narrow.glslh"
layout(binding = 0) writeonly buffer A { float16_t a[]; };
layout(binding = 1) writeonly buffer B { i16vec2 b[]; };
layout(binding = 2) writeonly buffer C { uint8_t c[]; };
void main() {
  a[0] = H (3); a[1] = H(true); a[2] = H(twice(4)); a[3] = H((0.5));
  b[0] = i16vec2(vec2(-7, 9)); c[0] = uint8_t(21.0);
}""")
        self.passes_spec("""
narrow:
  test:
    groups: 1
    outputs: {a: 4, b: 2, c: 1}
    expect: {"a[i]": "[3, 1, 8, 0.5][i]", "b[i]": "[-7, 9][i]", c: 21}
""", 1)
        self.passes("--sanitize")

    def test_a_fault_in_the_spec_is_one_error_at_its_line(self):
        shape = ["ROWS", "COLS"]

        def x(**keys):
            return {"inputs": {"x": {"shape": shape, "axes": ["r", "c"]} | keys, "gain": "ROWS"}}

        for changes, line, message in (
            ({"expect": {"z[r, c]": "0"}}, '"z[r, c]"', "there is no output 'z'"),
            ({"expect": {"y[r, c]": "gian[r]"}}, "gian", "'gian' is not defined; did you mean"),
            ({"expect": {"y[r, c]": "x[r, c + 1]"}}, "c + 1", "is out of range on axis 1 of 'x'"),
            ({"expect": None}, '"y"', "nothing says what 'y' should hold"),
            ({"expects": 1}, "expects", "unknown key 'expects' in test; did you mean 'expect'?"),
            ({"inputs": {"x": shape, "gian": 1}}, "gian", "named 'gian'; did you mean 'gain'?"),
            ({"inputs": {"x": shape}}, "threads", "no tensor is given for gain of scale_float"),
            ({"cases": {"ROWS": 1, "COLS": 1, "TILE": 2}}, "TILE", "'TILE' under 'cases' sets no"),
            ({"cases": {"ROWS": [], "COLS": 1}}, "cases", "this gives no case"),
            ({"cases": {k: list(range(50)) for k in "ABC"}}, "cases", "the limit of 100000 cases"),
            ({"cases": {"ROWS": 1, "COLS": -1}}, "cases", "'COLS' is u32, which cannot hold -1"),
            ({"cases": {"ROWS": 1, "COLS": "many"}}, "cases", "needs numbers, not 'many'"),
            ({"derive": {"push.COLZ": 1}}, "COLZ", "has no field 'push.COLZ'"),
            ({"derive": {"COLZ": 1}}, "COLZ", "under 'derive' sets nothing in the kernel"),
            ({"derive": {"ROWS": 4}}, '"ROWS": 4', "replaces the value that the cases give 'ROWS'"),
            ({"tolerance": 0.1}, "0.1", "a tolerance is a map"),
            ({"tolerance": {"atol": -1}}, "atol", "a tolerance is a finite number"),
            (x(layout="c // 2", shape=[2, 2]), "layout", "puts x[0, 1] where another element is"),
            (x(layout=["r", "c - 1"]), "layout", "puts x[0, 0] outside the stored shape"),
            (x(type="u8", values="300"), "300", "x[0, 0] is 300, which u8 cannot hold"),
        ):
            self.suite(**changes)
            errors = [one for one in self.fails().splitlines() if "error:" in one]
            self.assertEqual(len(errors), 1, errors)
            self.assertIn(message, errors[0])
            number = int(errors[0].split(":")[1])
            self.assertIn(line, (self.folder / "spec.yaml").read_text().splitlines()[number - 1],
                          errors)

    def test_a_case_may_not_set_what_the_tuning_derives(self):
        self.write("scale.glsl", SCALE.replace("FAULT", ""))
        self.spec({"scale": op() | {"tune": {"derive": {"ROWS": 4}}}})
        self.assertIn("error: this replaces the value that the cases give 'ROWS'", self.fails())


class Run(SuiteTest):
    def run_float(self, *flags, **options):
        return self.shadergen("run", "spec.yaml", "--kernel", "scale_float", *flags, **options)

    def load(self, *names):
        return (np.load(self.folder / f"{name}.npy") for name in names)

    def test_random_inputs_follow_their_range_and_the_seed(self):
        self.suite()

        def run(*flags):
            self.run_float("--threads", "64,2", "--set", "COLS=64", "--bind", "x=random:f32:2x64",
                           "--bind", "gain=random:f32:2:5,6", "--bind", "y=poison:f32:2x64",
                           "--save", "x=x.npy", "--save", "gain=g.npy", "--save", "y=y.npy", *flags)
            return self.load("x", "g", "y")

        x, gain, y = run()
        self.assertTrue(-1 <= x.min() < -0.9 and 0.9 < x.max() <= 1 and abs(gain - 5.5).max() < 0.5)
        np.testing.assert_array_equal(y, x * gain[:, None])
        np.testing.assert_array_equal(next(run()), x)
        self.assertFalse((next(run("--seed", 2)) == x).any())
        self.assertIn("should end with the lowest", self.run_float(
            "--groups", 1, "--bind", "x=random:f32:2:1", status=1).stderr)

    def test_without_a_grid_the_launch_is_the_specs(self):
        self.suite()
        self.run_float("--case", 4, "--save", "x=x.npy", "--save", "y=y.npy")
        self.passes("--only", "scale_float", "--case", 4, "--save", ".")
        for ours, tests in zip(self.load("x", "y"),
                               self.load("scale_float/case4/x.input", "scale_float/case4/y")):
            np.testing.assert_array_equal(ours, tests)
        np.save(self.folder / "g.npy", [2, 2])
        self.run_float("--set", "ROWS=2", "--set", "COLS=5", "--bind", "gain=g.npy",
                       "--save", "x=x.npy", "--save", "y=y.npy", "--repeat", 2)
        x, y = self.load("x", "y")
        self.assertEqual(x.shape, (2, 5))
        np.testing.assert_array_equal(y, 2 * x)
        self.assertIn("'gain' is f32[1] for scale_float, and was given i64[2]",
                      self.run_float("--bind", "gain=g.npy", status=1).stderr)
        self.assertIn("has no case 9", self.run_float("--case", 9, status=1).stderr)

"""A kernel and a spec that the tests of `shadergen test` change a little each."""

import json
import re

from programs import ProgramTest

SCALE = """#version 450
#extension GL_EXT_shader_16bit_storage : require
$T = "float" if DTYPE == "float" else "float16_t"
layout(local_size_x = 16) in;
layout(binding = 0) buffer X { ${T} x[]; };
layout(binding = 1) readonly buffer G { float gain[]; };
layout(binding = 2) buffer Y { ${T} y[]; };
layout(push_constant) uniform P { uint COLS; };
void main() {
  const uint c = gl_GlobalInvocationID.x, r = gl_GlobalInvocationID.y, i = r * COLS + c;
  if (c >= COLS) return;
  float v = float(x[i]) * gain[r];
  FAULT;
  y[i] = ${T}(v);
}
"""

NO_DRIVER = {"VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}

TEST = {
    "cases": {"ROWS": [1, 3], "COLS": [1, 63]},
    "threads": ["COLS", "ROWS"],
    "inputs": {"x": ["ROWS", "COLS"], "gain": ["ROWS"]},
    "outputs": {"y": ["ROWS", "COLS"]},
    "expect": {"y[r, c]": "x[r, c] * gain[r]"},
}


def op(**changes):
    """A key that is None is left out."""
    test = {key: value for key, value in (TEST | changes).items() if value is not None}
    return {"forall": {"DTYPE": ["float", "half"]}, "test": test}


class SuiteTest(ProgramTest):
    def needs(self, *features):
        """Skips the test unless `shadergen devices` lists these features for its choice."""
        devices = re.split(r"\n(?=\d+: )", self.shadergen("devices").stdout)
        (chosen,) = (text.split() for text in devices if re.search("chosen +yes", text))
        if missing := [name for name in features if name not in chosen]:
            self.skipTest(f"the device lacks {', '.join(missing)}")

    def needs_half(self):
        self.needs("storageBuffer16BitAccess")

    def needs_lavapipe(self):
        if "llvmpipe" not in self.shadergen("devices").stdout:
            self.skipTest("the device is not lavapipe")

    def spec(self, ops, name="spec.yaml"):
        self.write(name, json.dumps(ops, indent=1))

    def suite(self, fault="", **changes):
        self.write("scale.glsl", SCALE.replace("FAULT", fault))
        self.spec({"scale": op(**changes)})

    def passes(self, *flags, **options):
        return self.shadergen("test", "spec.yaml", *flags, **options).stdout

    def fails(self, *flags, **options):
        done = self.shadergen("test", "spec.yaml", *flags, status=1, **options)
        return done.stderr + done.stdout

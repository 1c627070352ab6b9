"""The rates that `run` and `tune` give, and the driver's statistics."""

import json
import re
import sys
import unittest

from programs import SHADERGEN, ProgramTest

SCALE = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(binding = 2) buffer U { float unused[]; };
void main() { y[gl_GlobalInvocationID.x] += 2 * x[gl_GlobalInvocationID.x]; }
"""

# It keeps N values alive across a barrier.
HUNGRY = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint N = 4;
layout(binding = 0) buffer Y { float y[]; };
shared float tile[N * 16];
void main() {
  const uint i = gl_LocalInvocationIndex;
  float kept[N];
  [[unroll]] for (uint k = 0; k < N; ++k) kept[k] = y[k * 64 + i];
  tile[i] = kept[0];
  barrier();
  memoryBarrierBuffer();
  [[unroll]] for (uint k = 0; k < N; ++k) y[k * 64 + i] = kept[N - 1 - k] * tile[63 - i];
}
"""


class Rates(ProgramTest):
    def spec(self, **keys):
        self.write("scale.comp", SCALE)
        tune = {"problem": {"N": 6400}, "threads": "N", "inputs": {"x": "N", "y": "N"},
                "outputs": {"y": "N"}, "scratch": {"unused": 100000}}
        self.write("scale.yaml", json.dumps({"scale": {"tune": tune | keys}}))

    def assert_work(self, microseconds, rate, amount):
        self.assertAlmostEqual(float(rate) * microseconds * 1e3 / amount, 1, delta=0.02)

    def run_rates(self, *flags):
        out = self.shadergen("run", "scale.yaml", "--repeat", "3", *flags).stdout
        time, unit, *rates = re.search(r"median (\S+) (us|ms) \((\S+) GB/s(?:, (\S+) GFLOP/s)?\)",
                                       out).groups()
        return float(time) * (1 if unit == "us" else 1000), *rates

    def test_the_bytes_are_those_of_the_arrays_that_are_read_and_written(self):
        self.spec()
        for flags in ([], ["--threads", "6400", "--bind", "x=zeros:f32:6400",
                           "--bind", "y=zeros:f32:6400"]):
            time, bandwidth, flops = self.run_rates(*flags)
            self.assert_work(time, bandwidth, 3 * 4 * 6400)
            self.assertIsNone(flops)

    def test_the_spec_states_the_work(self):
        self.spec(flops="2 * N", bytes="100 * N")
        time, bandwidth, flops = self.run_rates("--set", "N=640")
        self.assert_work(time, bandwidth, 64000)
        self.assert_work(time, flops, 1280)
        heading, row = self.shadergen("tune", "scale.yaml").stdout.splitlines()[3:5]
        self.assertEqual(heading.split()[5:7], ["GB/s", "GFLOP/s"])
        _, time, _, _, bandwidth, flops, *_ = row.split()
        self.assert_work(float(time), bandwidth, 640000)
        self.assert_work(float(time), flops, 12800)

    def test_run_refuses_a_misspelt_key(self):
        self.spec(flop=1)
        self.assertIn("did you mean 'flops'?",
                      self.shadergen("run", "scale.yaml", status=1).stderr)

    def test_run_gives_statistics(self):
        self.spec()
        done = self.shadergen("run", "scale.yaml", "--stats", status=None)
        if "gives no statistics; choose a GPU" in done.stderr:
            self.assertEqual(done.returncode, 1)
            self.skipTest("the device lacks pipelineExecutableInfo")
        self.assertIn("Subgroup size", done.stdout)

    def test_work_that_is_no_amount_is_an_error_at_its_line(self):
        for flops in ("-N", "[N, 2]", "inf"):
            self.spec(flops=flops)
            self.assertRegex(self.shadergen("run", "scale.yaml", status=1).stderr,
                             r"^scale.yaml:1:\d+: error: expected a number from 0 up")


@unittest.skipUnless(sys.platform == "linux", "RADV is Linux's")
class Statistics(ProgramTest):
    def inspect(self, *flags, gpu="navi21", drivers="", **options):
        self.write("hungry.comp", HUNGRY)
        return self.call("env", "-u", "VK_ICD_FILENAMES", "-u", "VK_DRIVER_FILES", *drivers.split(),
                         SHADERGEN, "inspect", "hungry.comp", "--stats", "--gpu", gpu, *flags,
                         **options)

    def figures(self, *flags):
        rows = re.findall(r"(?m)^    (\S+(?: \S+)*) +([\d.]+)  \w", self.inspect(*flags).stdout)
        return {name: float(value) for name, value in rows}

    def test_more_live_values_take_more_registers_and_then_spill(self):
        few, many, too_many = (self.figures("--set", f"N={n}") for n in (4, 128, 300))
        self.assertGreaterEqual(many["VGPRs"], 128)
        self.assertLess(few["VGPRs"], 64)
        self.assertLess(many["Subgroups per SIMD"], few["Subgroups per SIMD"])
        self.assertEqual((many["LDS size"], many["Scratch size"]), (128 * 16 * 4, 0))
        self.assertGreater(too_many["Scratch size"], 0)

    def test_a_kernel_that_the_chip_cannot_take_says_why_and_leaves_the_others(self):
        self.write("scale.comp", SCALE)
        out = self.inspect("scale.comp", "--set", "N=2000").stdout
        self.assertRegex(out, "statistics +none: .*128000")
        self.assertRegex(out, "statistics +.*NAVI21")
        self.assertRegex(self.inspect("--set", "N=8").stdout, "NAVI21.*\n +with N = 8\n")

    def test_mistakes_are_named(self):
        self.assertIn("no kernel has a specialisation constant 'M'",
                      self.inspect("--set", "M=1", status=1).stderr)
        self.assertIn("such as polaris10", self.inspect(gpu="navi99", status=1).stderr)
        self.assertIn("needs Mesa's driver RADV",
                      self.inspect(drivers="VK_ICD_FILENAMES=none.json", status=1).stderr)
        self.assertIn("requires --stats",
                      self.shadergen("inspect", "hungry.comp", "--gpu", "navi21", status=2).stderr)

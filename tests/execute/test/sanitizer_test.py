"""`run --sanitize` and `test --sanitize`. The interpreter's own tests are in tests/sanitize."""

import re

import numpy as np
from programs import ROOT
from suites import NO_DRIVER, SuiteTest


TOTAL = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
shared float parts[32];
void main() {
  const uint t = gl_LocalInvocationID.x;
  const float part = subgroupAdd(x[t] * ${FACTOR});
  if (subgroupElect()) parts[gl_SubgroupID] = part;
  barrier();
  float total = 0;
  for (uint i = 0; i < gl_NumSubgroups; ++i) total += parts[i];
  if (t == 0) y[0] = total;
}
"""


class Sanitized(SuiteTest):
    def total(self, old="", new=""):
        self.assertIn(old, TOTAL)
        self.write("shaders/total.glsl", TOTAL.replace(old, new))
        self.spec({"total": {
            "source": "shaders/total.glsl", "forall": {"FACTOR": [1, 2, 3]}, "optimize": 2,
            "test": {"groups": 1, "inputs": {"x": {"shape": 32, "range": [1, 2]}},
                     "outputs": {"y": 1}, "expect": {"y": "sum(x) * FACTOR"}}}})

    def run_total(self, *flags, status):
        np.save(self.folder / "x.npy", np.ones(32, "f4"))
        np.save(self.folder / "y.npy", [32.])
        done = self.shadergen("run", "spec.yaml", "--kernel", "total_1", "--sanitize", "--groups",
                              1, "--bind", "x=x.npy", *flags, status=status, env=NO_DRIVER)
        return done.stderr + done.stdout

    def test_a_right_kernel_is_clean_at_each_size_with_no_driver(self):
        self.total()
        self.assertIn("on the sanitizer: 15 passed", self.passes("--sanitize", env=NO_DRIVER))
        self.assertIn("18 passed", self.passes("--sanitize", "--subgroup-size", "all"))
        self.assertIn("6 passed", self.passes("--sanitize", "--subgroup-size", "8,64"))
        text = self.run_total("--expect", "y=y.npy", status=0)
        self.assertEqual(re.findall(r"no findings.* subgroups of (\d+)\n'y' matches", text),
                         ["32", "4", "16", "64", "128"])

    def test_a_finding_stands_once_at_the_templates_line_for_all_variants(self):
        self.total("  barrier();\n", "\n")
        text = self.fails("--sanitize")
        self.assertEqual(len(re.findall(r"^shaders/total.glsl:1[14]:\d+: error: data race: ", text,
                                        re.M)), 1, text)
        self.assertIn("note: also in total_2, total_3\n", text)
        self.assertRegex(text, "--sanitize .*--only total_1 --case 1 --subgroup-size 32")
        self.assertEqual(self.fails("--sanitize", "-j1").split("to repeat")[0],
                         text.split("to repeat")[0])
        self.assertIn("error: data race: ", self.run_total("--expect", "y=y.npy", status=1))

    def test_a_result_that_rests_on_the_subgroup_size_is_named_so(self):
        self.total("i < gl_NumSubgroups", "i < 1")
        self.assertIn("it is right with subgroups of 32 and 64 and 128, so the kernel assumes",
                      self.fails("--sanitize"))
        self.assertRegex(self.run_total("--expect", "y=y.npy", status=1),
                         "with subgroups of 4\n.*it is right with subgroups of 32, so")
        self.assertIn("warning: 'y' depends on the subgroup size: from 32 to 4",
                      self.run_total("--bind", "y=poison:f32:1", status=0))

    def test_a_wrong_result_says_where_the_first_infinity_arose(self):
        self.total("float total = 0;", "float total = float(float16_t(part) * 60000.0hf);")
        for text in self.fails("--sanitize"), self.run_total("--expect", "y=y.npy", status=1):
            self.assertRegex(text, r"\nshaders/total.glsl:13:\d+: note: .*infinity")

    def test_flags_for_a_device_are_refused(self):
        self.total()
        for flags in (["--validate"], ["--device", 0], ["--repeat", 2]):
            self.run_total(*flags, status=2)


class Chained(SuiteTest):
    def reverse(self, old="", new="", counter="u32"):
        text = (ROOT / "tests/device/shaders/reverse.comp").read_text()
        self.assertIn(old, text)
        self.write("reverse.comp", text.replace(old, new))
        test = {"cases": {"n": 100, "chain_count": 0}, "threads": "n + 64",
                "inputs": {"x": {"shape": "n", "type": "u32", "range": [0, 99]}},
                "outputs": {"y": {"shape": "n", "type": "u32"}},
                "expect": {"y[i]": "x[n - 1 - i] + 1"}}
        if counter:
            test["inputs"]["chain_counter"] = {"shape": 1, "type": counter, "range": [0, 0]}
            test["outputs"]["chain_counter"] = {"shape": 1, "type": counter}
            test["expect"]["chain_counter[i]"] = 3
        self.spec({"reverse": {"test": test}})

    def test_a_fault_that_no_result_shows_is_found_at_its_line(self):
        self.reverse()
        self.passes("--sanitize")
        self.reverse("while (", "if (")
        self.assertRegex(self.fails("--sanitize"), r"^reverse.comp:24:\d+: error: broken chain: ")
        self.reverse("buffer Values { queuefamilycoherent", "queuefamilycoherent buffer Values {")
        self.assertRegex(self.fails("--sanitize"), r"reverse.comp:24:\d+: error: incoherent read: ")

    def test_a_counter_of_64_bits_is_a_finding(self):
        self.reverse("layout(buffer_reference) buffer Counter { uint finished; };", """
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
layout(buffer_reference) buffer Counter { uint64_t finished; };""", counter="u64")
        self.assertIn("but chain_counter has 32 bits", self.fails("--sanitize"))

    def test_a_kernel_that_the_runtime_would_not_chain_is_refused(self):
        self.reverse("uint chain_count, n;", "float chain_count; uint n;")
        self.assertIn("needs a push constant chain_count, an integer of 4 bytes",
                      self.fails("--sanitize"))

    def test_an_address_that_nothing_sets_is_asked_for_as_a_tensor(self):
        self.reverse(counter=None)
        self.assertRegex(self.fails("--sanitize"),
                         "nothing sets chain_counter of reverse; .* a tensor under 'inputs'")
        done = self.shadergen("run", "reverse.comp", "--sanitize", "--groups", 1, "--bind",
                              "x=zeros:u32:4", status=1)
        self.assertIn("'x' is a push constant; to give it a buffer's address", done.stderr)

"""What `shadergen test` reports of right kernels, wrong ones, and ones that cannot run."""

import os
import pty
import re
import shlex
import subprocess
import xml.etree.ElementTree as xml

import numpy as np
from programs import SHADERGEN, glsl
from suites import NO_DRIVER, SCALE, SuiteTest


class WrongKernels(SuiteTest):
    def test_a_right_kernel_passes_in_every_variant_and_case(self):
        self.needs_half()
        self.suite()
        self.assertRegex(self.passes("--validate"),
                         r"^scale: 8 passed\n8 cases of 2 kernels on .*: 8 passed, in .* s\n$")

    def test_a_failure_says_what_is_wrong_and_where(self):
        self.suite("if (COLS > 1 && c == COLS - 1) v += 1")
        self.assertRegex(
            self.fails("--only", "*float"),
            r"spec.yaml:\d+:\d+: error: scale_float, case 4 \(ROWS=3 COLS=63\): 'y' differs in 3 "
            r"of 189 elements .*, all in the last column; the worst error is 1 at \[\d, 62\]: ")

    def test_the_command_in_a_failure_repeats_it_and_saves_its_tensors(self):
        self.suite("if (r == 2 && c == 5) v = -v", cases={"ROWS": [1, 3], "COLS": 9})
        (self.folder / "spec.yaml").rename(self.folder / "it's a spec.yaml")
        first = self.shadergen("test", "it's a spec.yaml", "--seed", 7, "-O0", "--trusted",
                               "--junit", "a.xml", status=1).stderr.splitlines()
        words = shlex.split(first[1].split("tensors: ")[1])
        again = self.shadergen(*words[1:], "--save", "out", status=1)
        self.assertEqual(again.stderr.splitlines(), first[:2])
        self.assertIn("1 case of 1 kernel", again.stdout)
        x, gain, y, expected = (np.load(self.folder / f"out/scale_float/case2/{name}.npy")
                                for name in ("x.input", "gain.input", "y", "y.expected"))
        np.testing.assert_allclose(expected, x * gain[:, None], rtol=1e-6)
        self.assertEqual(np.argwhere(abs(y - expected) > 1e-6).tolist(), [[2, 5]])
        other = self.shadergen(*words[1:3], "--seed", 8, status=1).stderr.splitlines()
        self.assertNotEqual(other[0], first[0])

    def test_one_percent_in_one_element_fails_however_small_the_values(self):
        self.write("reference.py", "def f(x, gain): return {'y': x * gain[:, None]}")
        for size in (1e-30, 1, 10 ** 18):
            x = {"shape": ["ROWS", "COLS"], "range": [-size, size], "axes": ["r", "c"],
                 "values": "x[r, c] * (1e-6 if c == 7 else 1)"}
            for source in ({}, {"expect": None, "reference": {"python": "reference.py:f"}}):
                changes = {"inputs": {"x": x, "gain": "ROWS"}, "cases": {"ROWS": 2, "COLS": 99}}
                self.suite("if (i == 7) v *= 1.01", **changes, **source)
                self.assertIn("differs in 1 of 198", self.fails("--only", "*float"))

    def test_other_faults_fail_under_any_tolerance(self):
        for fault, text in {
            "if (c == 16) return": "'y' is unwritten in 3 of 189 elements, first at [0, 16], all "
                                   "in column 16",
            "if (i == 9) v = uintBitsToFloat(0x7fc00000)": "the worst error is inf at [0, 9]",
            "y[i + 1 + 3 * COLS] = x[i]": "'y' was written past its 189 elements",
            "v += gain[r + 1] / 1e9": "all in the last row",
            "x[i] = x[0]": "'x' is an input, and was changed",
            "v += float(y[i])": "if the kernel adds to 'y', list it under 'inputs' too",
        }.items():
            self.suite(fault, tolerance={"atol": 1e9}, cases={"ROWS": 3, "COLS": 63})
            self.assertIn(text, self.fails(), fault)

    def test_padding_can_be_poisoned_and_required(self):
        def tensor(padding):
            return {"shape": ["ROWS", "COLS - 1"], "axes": ["r", "c"], "layout": ["r", "c"],
                    "stored": ["ROWS", "COLS"], "padding": padding}

        changes = {"cases": {"ROWS": 2, "COLS": 4}, "inputs": {"x": tensor("nan"), "gain": "ROWS"},
                   "outputs": {"y": tensor(0)}}
        self.suite("if (c == 3) v = 0", **changes)
        self.passes()
        self.suite(**changes)
        self.assertRegex(self.fails(), "'y' has the wrong padding: .* 2 of 8 .* the last column")

    def test_a_long_f16_sum_is_held_to_the_precision_that_it_is_kept_in(self):
        self.needs("shaderFloat16", "storageBuffer16BitAccess")

        def suite(kept, first, low=-1, terms=4096):
            self.suite(f"{kept} s = {kept}(0); for (uint k = {first}; k < {terms}; ++k) "
                       f"s += {kept}(x[c * {terms} + k]); v = float(s)",
                       cases={"ROWS": 1, "COLS": 16, "DTYPE": "half"},
                       inputs={"x": {"shape": ["COLS", terms], "range": [low, 1]}, "gain": 1},
                       expect={"y[r, c]": "sum(x[c])"})
            path = self.folder / "scale.glsl"
            path.write_text(path.read_text().replace("16bit_storage",
                                                     "explicit_arithmetic_types_float16"))

        suite("float16_t", 0)
        self.passes()
        suite("float16_t", 0, low=0, terms=2000)
        self.passes()
        suite("float", 1)
        self.fails()

    def test_a_kernel_that_only_stores_f16_fails_for_less_than_one_percent(self):
        self.needs_half()
        self.suite("v *= 1.005")
        self.assertIn(": 0 passed, 4 failed", self.fails("--only", "scale_half"))

    def test_a_reference_of_nans_gets_a_warning(self):
        self.suite("v = uintBitsToFloat(0x7fc00000)", expect={"y": "sqrt(x - 2)"})
        self.assertIn("warning: scale_float, case 2 (ROWS=1 COLS=63): 'y' is expected to be NaN",
                      self.shadergen("test", "spec.yaml").stderr)

    def test_the_spec_sets_its_own_tolerance(self):
        self.needs_half()
        self.suite("v *= 1.02", tolerance={"rtol": "0.03 if DTYPE == 'float' else None"})
        self.assertRegex(self.fails(), "^[^\n]*scale_half(.|\n)*: 4 passed, 4 failed")
        self.suite("v *= 1.005", outputs={"y": {"shape": ["ROWS", "COLS"],
                                                "tolerance": {"type": "f16"}}})
        self.passes()

    def test_a_variant_that_does_not_compile_leaves_the_others_to_run(self):
        self.suite("${'oops' if DTYPE == 'half' else ''}")
        self.assertRegex(self.fails(), r"scale.glsl:13:.*oops(.|\n)*scale: 4 passed, 1 failed")

    def test_junit_has_every_case_with_its_outcome(self):
        self.suite("if (r == 2) v += 1", where="DTYPE == 'float'",
                   cases={"ROWS": [1, 3], "COLS": 2, "NOTE": "<&\">"}, derive={"A": "NOTE"})
        self.fails("--junit", "out/report.xml")
        root = xml.parse(self.folder / "out/report.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "skipped")],
                         ["3", "1", "1"])
        self.assertEqual([(case.get("name"), [part.tag for part in case]) for case in root[0]],
                         [('scale_float, case 1 (ROWS=1 COLS=2 NOTE=<&">)', []),
                          ('scale_float, case 2 (ROWS=3 COLS=2 NOTE=<&">)', ["failure"]),
                          ("scale_half", ["skipped"])])
        self.write("spec.yaml", "scale: [")
        self.fails("--junit", "out/report.xml")
        self.assertEqual(xml.parse(self.folder / "out/report.xml").getroot().get("errors"), "1")


class WhatCannotRun(SuiteTest):
    def one_float(self, name, body, prelude="", **test):
        self.write(f"{name}.comp", glsl(body, prelude))
        return {name: {"test": {"groups": 1, "outputs": {"y": 1}, "expect": {"y": 1}} | test}}

    def test_skipped_variants_and_untested_ops_are_listed(self):
        ops = self.one_float("wide", "y[0] = 1;", "layout(local_size_x_id = 0) in;",
                             cases={"local_size_x": [1, 100_000]})
        ops |= self.one_float("future", "y[0] = 1;") | {"bare": {"source": "future.comp"}}
        ops["future"]["requires"] = "GL_EXT_of_the_future"
        self.spec(ops)
        text = self.passes()
        self.assertIn("skipped wide, case 2 (local_size_x=100000): it needs 100000 threads", text)
        self.assertIn("skipped future: it needs a compiler that has GL_EXT_of_the_future", text)
        self.assertIn("1 op has no test: bare\n", text)
        self.assertCountEqual(self.passes("--list").split(), ["wide", "future"])
        self.assertEqual(self.passes("--list", "--only", "w*"), "wide\n")
        self.assertIn("every case was skipped", self.fails("--op", "future"))
        self.assertIn("nothing was tested: every case was skipped", self.fails("--case", 2))
        self.assertIn("nothing was tested: no op has a 'test'", self.fails("--op", "bare"))
        self.assertIn("no op is named 'wde'; did you mean 'wide'?", self.fails("--op", "wde"))
        self.assertIn("no kernel matches 'x*'", self.fails("--only", "x*"))
        self.assertIn("Vulkan", self.fails(env=NO_DRIVER))

    # Lavapipe runs kernels in its process. A GPU may lose the device, or let the write pass.
    def test_a_crash_is_that_cases_and_the_rest_still_run(self):
        self.needs_lavapipe()
        self.spec(self.one_float(
            "wild", "if (at != 0) Anywhere(uvec2(at, 0)).value = 1; y[0] = 1;",
            """#extension GL_EXT_buffer_reference : require
               #extension GL_EXT_buffer_reference_uvec2 : require
               layout(buffer_reference) buffer Anywhere { float value; };
               layout(push_constant) uniform P { uint at; };""", cases={"at": [0, 16, 0, 32, 0]}))
        text = self.fails("--device", "llvmpipe")
        self.assertEqual(re.findall(r"case (\d) .*: the Vulkan driver crashed", text), ["2", "4"])
        self.assertIn("wild: 3 passed, 2 failed", text)

    def test_a_hang_is_that_cases_and_the_rest_still_run(self):
        self.needs_lavapipe()
        self.spec(self.one_float(
            "slow", "float v = 1; for (uint i = 0; i < n; ++i) v = sin(v); y[0] = ceil(v);",
            "layout(local_size_x = 64) in; layout(push_constant) uniform P { uint n; };",
            cases={"n": [1, 60_000, 2]}, groups=["n", "n"]))
        text = self.fails("--device", "llvmpipe", "--timeout", 3)
        self.assertIn("case 2 (n=60000): the device hung: it did not finish within 3 s", text)
        self.assertIn("slow: 2 passed, 1 failed", text)

    def test_each_subgroup_size_that_the_device_offers_is_run(self):
        self.spec(self.one_float(
            "lanes", "y[0] = gl_SubgroupSize;", "#extension GL_KHR_shader_subgroup_basic : require",
            expect={"y": "DEVICE_SUBGROUP_SIZE"}))
        self.assertRegex(self.passes("--subgroup-size"), r"^lanes: \d passed\n\d cases? of")
        self.assertRegex(self.passes("--subgroup-size", "1,4,8,16,32,64"),
                         "skipped lanes, case 1, with subgroups of 1: it needs subgroups of 1")
        self.shadergen("test", "spec.yaml", "--subgroup-size", "12", status=2)


class WhileItRuns(SuiteTest):
    def test_watch_runs_again_when_a_shader_or_a_reference_changes(self):
        self.needs_half()
        self.suite(expect=None, reference={"python": "reference.py:f"})
        self.write("reference.py", "def f(x, gain): return x * gain[:, None]")
        with subprocess.Popen([SHADERGEN, "test", "spec.yaml", "--watch"], cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as run:
            self.addCleanup(run.kill)

            def next_report():
                return "".join(iter(run.stdout.readline, "-- waiting for a change --\n"))

            try:
                self.assertIn("8 passed", next_report())
                self.write("scale.glsl", SCALE.replace("FAULT", "v *= 2"))
                self.assertIn("8 failed", next_report())
                self.write("reference.py", "def f(x, gain): return 2 * x * gain[:, None]")
                self.assertIn("8 passed", next_report())
            finally:
                run.kill()

    def test_a_terminal_gets_a_progress_line(self):
        self.needs_half()
        self.suite(expect=None, reference={"python": "reference.py:f"},
                   cases={"ROWS": [1, 2], "COLS": 5})
        # The line is shown only once some time has passed.
        self.write("reference.py", "import time\n"
                   "def f(x, gain): return time.sleep(0.1) or x * gain[:, None]")
        ours, theirs = pty.openpty()
        self.passes(stderr=theirs, env={"TERM": "xterm"})
        self.assertRegex(os.read(ours, 4096), rb"\[\d+/4\] scale_")
        os.close(ours)
        os.close(theirs)

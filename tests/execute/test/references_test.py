"""What `shadergen test` compares with, besides a formula."""

import numpy as np
from suites import SCALE, TEST, SuiteTest, op

NAIVE = SCALE.replace("local_size_x = 16", "local_size_x = 1").replace("FAULT", "")
FLAT = SCALE.replace("c = gl_GlobalInvocationID.x, r = gl_GlobalInvocationID.y",
                     "c = gl_WorkGroupID.x % COLS, r = gl_WorkGroupID.x / COLS")


class Python(SuiteTest):
    def reference(self, text, fault="", **changes):
        self.write("the refs/reference.py", "import os, sys\n" + text)
        self.suite(fault, expect=None, reference={"python": "the refs/reference.py:f"}, **changes)

    def test_one_process_serves_the_suite_and_only_test_starts_it(self):
        self.needs_half()
        self.write("the refs/helper.py", "def scaled(x, by): return x * by[:, None]")
        self.reference("import helper\n"
                       "def f(gain, x, DTYPE, ROWS, unused=1):\n"
                       "    assert x.dtype == 'f8' and len(x) == ROWS\n"
                       "    print('from', os.getpid(), DTYPE)\n"
                       "    return {'y': helper.scaled(x, gain)}\n"
                       "open('ran', 'w')")
        self.shadergen("build", "spec.yaml", "-o", "out")
        self.shadergen("run", "spec.yaml", "--kernel", "scale_float")
        self.shadergen("test", "spec.yaml", "--list")
        self.assertFalse((self.folder / "ran").exists())
        printed = self.shadergen("test", "spec.yaml").stderr.splitlines()
        self.assertEqual((len(printed), len(set(printed))), (8, 2))
        self.assertEqual(list(self.folder.rglob("__pycache__")), [])

    def test_a_fault_is_reported_once_at_the_specs_line(self):
        for text, message in {
            "def f(x):\n  return x + {}['y']":
                r"KeyError: 'y'\nreference.py:3:\d: note: it was raised here",
            "def f(x) return": "SyntaxError",
            "def g(x): pass": "has no function 'f'",
            "def f(z): pass": "f takes 'z', which is no input and no name of the test",
            "def f(x): pass": "f should return a dict with y",
            "def f(x): return {'z': x}": "f returned no 'y'; it gave z",
            "def f(x): return x.T": r"'y' has the shape \[3, 63\], and f gives \[63, 3\]",
            "def f(x): return x * 1j": "as complex128",
            "def f(x): sys.exit(3)": "SystemExit: 3",
            "def f(x): os._exit(3)": "with the status 3",
            "def f(x):\n  while True: pass": "f did not finish within 2 s",
        }.items():
            self.reference(text, cases={"ROWS": 3, "COLS": 63, "DTYPE": "float"})
            errors = self.fails("--timeout", 2).replace("the refs/", "")
            errors = "\n".join(line for line in errors.splitlines() if line[6:7] != "|")
            self.assertRegex(errors, r"^spec.yaml:\d+:\d+: error: .*" + message, text)
            self.assertEqual(errors.count("error:"), 1)
        self.assertIn("cannot start 'snake'", self.fails("--python", "snake"))


class Kernels(SuiteTest):
    def against(self, naive, reference, fault="", text=NAIVE):
        self.suite(fault)
        self.write("naive.glsl", text)
        self.spec({"scale": op(expect=None, reference={"kernel": "naive"} | reference),
                   "naive": naive})

    def test_the_variant_with_the_same_parameters_is_the_reference(self):
        self.needs_half()
        naive = {"forall": {"DTYPE": ["half", "float"]}}
        self.against(naive, {})
        self.assertIn("8 passed", self.passes())
        self.against(naive, {}, "if (c == 40) v *= 1.05")
        self.assertRegex(self.fails("--only", "scale_half"), "column 40(.|\n)*2 passed, 2 failed")

    def test_a_reference_may_have_another_type_and_grid(self):
        self.needs_half()
        flat = FLAT.replace("local_size_x = 16", "local_size_x = 1").replace("FAULT", "")
        self.against({"params": {"DTYPE": "float"}}, {"groups": "ROWS * COLS"}, text=flat)
        self.assertIn("8 passed", self.passes())
        self.against(op(threads=None, groups="ROWS * COLS"), {}, text=flat)
        self.assertIn("scale: 8 passed\nnaive: 8 passed", self.passes())
        self.against({"params": {"DTYPE": "float"}}, {}, text=flat)
        self.assertIn("in the reference, naive, 'y' is unwritten", self.fails())

    def test_a_reference_that_is_not_one_kernel_is_refused(self):
        self.against({"params": {"DTYPE": "float"}, "forall": {"N": [1, 2]}}, {},
                     text=NAIVE + "// ${N}")
        self.assertIn("this could be naive_1 or naive_2", self.fails())
        self.against({"params": {"DTYPE": "float"}}, {"kernel": "niave"})
        self.assertIn("no op or kernel 'niave'; did you mean 'naive'?", self.fails())

    def test_a_kernel_is_not_checked_against_itself(self):
        self.needs_half()
        self.suite(expect=None, reference={"kernel": "scale_float"})
        self.assertIn("skipped scale_float in 4 cases: it is its own reference", self.passes())


class Files(SuiteTest):
    def test_files_give_inputs_and_results_beside_the_spec(self):
        self.needs_half()
        self.write("a/scale.glsl", SCALE.replace("FAULT", ""))
        x = np.arange(6.).reshape(2, 3)
        for name, array in {"x": x, "g_2": [2, -1], "y 1": np.asfortranarray(x * [[2], [-1]]),
                            "bad": x.T}.items():
            np.save(self.folder / f"a/{name}.npy", array)
        test = {"cases": {"ROWS": 2, "COLS": 3},
                "inputs": {"x": "x.npy", "gain": {"shape": "ROWS", "values": "f'g_{ROWS}.npy'"}}}
        for name, status, text in (("y 1", 0, "2 passed"), ("x", 1, "differs in 5 of 6"),
                                   ("bad", 1, "has the shape [2, 3], and bad.npy gives [3, 2]"),
                                   ("none", 1, "a/none.npy cannot be read")):
            self.spec({"scale": op(**test, expect={"y": f"{name}.npy"})}, "a/spec.yaml")
            done = self.shadergen("test", "a", status=status)
            self.assertIn(text, done.stdout + done.stderr)

    def test_a_spec_of_tests_alone_serves_the_ops_of_another(self):
        self.needs_half()
        self.write("engine/scale.glsl", SCALE.replace("FAULT", ""))
        self.spec({"scale": {"forall": {"DTYPE": ["float", "half"]}}}, "engine/scale.yaml")
        self.spec({"scale": {"test": TEST}})
        self.assertIn("8 passed", self.passes("engine"))

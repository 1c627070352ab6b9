"""The command line's contract: statuses, streams and flags."""

import json
import os
import pty
import resource

from programs import ProgramTest, glsl


class CommandLine(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in/s.yaml", "k: {params: {A: 1}, forall: {N: [1, 2]}}")
        self.write("in/k.glsl", glsl("y[${N}] = ${A};"))

    def outputs(self, folder):
        return {path.relative_to(self.folder / folder): path.read_bytes()
                for path in (self.folder / folder).rglob("*") if path.is_file()}

    def test_a_build_is_quiet_in_a_log(self):
        done = self.shadergen("build", "in", "-o", "out")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertTrue((self.folder / "out/kernels.hpp").exists())

    def test_results_go_to_stdout(self):
        self.assertEqual(self.shadergen("list", "in").stdout, "k_1\nk_2\n")
        listed = json.loads(self.shadergen("list", "in", "--json").stdout)
        self.assertEqual(listed[1]["params"]["N"], 2)
        self.assertEqual(self.shadergen("expand", "-D", "A=7", "in", "--only", "*2").stdout,
                         glsl("y[2] = 7;"))

    def test_d26_a_template_by_itself_uses_the_spec_beside_it(self):
        self.assertIn("k_2", self.shadergen("inspect", "in/k.glsl").stdout)
        self.assertEqual(self.shadergen("list", "in/k.glsl", "-DN=5").stdout, "k\n")

    def test_d11_the_dialect_can_be_named(self):
        self.write("t.comp", glsl("/* {% if false %} */ absent; /* {% endif %} */"))
        self.assertIn("--dialect", self.shadergen("expand", "t.comp", status=1).stderr)
        self.shadergen("build", "t.comp", "-o", "out", "--dialect", "jinja2")
        self.assertIn("did you mean 'jinja2'",
                      self.shadergen("list", "t.comp", "--dialect", "jinja", status=2).stderr)

    def test_a_fault_in_the_input_is_status_1(self):
        self.write("in/k.glsl", glsl("absent[N];"))
        done = self.shadergen("build", "in", "-o", "out", status=1)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, r"^in/k.glsl:4:15: error: ")
        self.assertIn("no such file", self.shadergen("list", "absent", status=1).stderr)

    def test_wrong_usage_is_status_2(self):
        for words in ([], ["build"], ["build", "in"], ["build", "in", "-o", "out", "-O9"],
                      ["build", "in", "-o", "out", "--emit", "exe"], ["list", "in", "-D", "a b"],
                      ["executorch", "-i", "in"], ["executorch", "-o", "out", "--gls", "in"]):
            self.assertIn("--help", self.shadergen(*words, status=2).stderr)
        self.assertIn("did you mean 'build'", self.shadergen("biuld", status=2).stderr)

    def test_a_terminal_gets_colour(self):
        self.write("in/k.glsl", glsl("absent;"))
        ours, theirs = pty.openpty()
        self.shadergen("build", "in", "-o", "out", status=1, stderr=theirs,
                       env={"TERM": "xterm", "NO_COLOR": ""})
        self.assertRegex(os.read(ours, 4096), rb"\x1b\[[0-9;]*merror")
        os.close(ours)
        os.close(theirs)

    def test_the_locale_changes_no_byte(self):
        for folder, locale in (("a", "C"), ("b", "C.UTF-8"), ("c", "tr_TR.UTF-8")):
            self.shadergen("build", "in", "-o", folder, "--no-cache", "-DA=1.5", "--emit",
                           "cpp,json,source", env={"LC_ALL": locale})
            self.assertEqual(self.outputs(folder), self.outputs("a"))

    def test_an_unwritable_stdout_is_an_error(self):
        with open("/dev/full", "w", encoding="utf-8") as full:
            self.assertIn("cannot write",
                          self.shadergen("list", "in", status=1, stdout=full).stderr)
        closed = self.shadergen("list", "in", status=1, preexec_fn=lambda: os.close(1))
        self.assertIn("cannot write", closed.stderr)

    def test_a_full_disk_is_an_error_and_leaves_no_part_of_a_file(self):
        self.shadergen("build", "in", "-o", "whole", "--no-cache")
        done = self.shadergen("build", "in", "-o", "out", "--no-cache", status=1, preexec_fn=lambda:
                              resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertIn("cannot write the file", done.stderr)
        self.assertLess(self.outputs("out").items(), self.outputs("whole").items())

    def test_an_unwritable_cache_is_only_a_warning(self):
        self.write("file", "")
        done = self.shadergen("build", "in", "-o", "out", env={"SHADERGEN_CACHE_DIR": "file/cache"})
        self.assertIn("warning: the cache was not updated", done.stderr)

    def test_a_jobservers_slots_are_taken_and_given_back(self):
        os.mkfifo(self.folder / "slots")
        slots = os.open(self.folder / "slots", os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, slots)
        tokens = bytes(range(256))
        os.write(slots, tokens)
        self.write("in/s.yaml", "k: {params: {A: 1}, forall: {N: [{RANGE: [1, 20]}]}}")
        self.shadergen("build", "in", "-o", "out", "-j8",
                       env={"MAKEFLAGS": "-j3 --jobserver-auth=fifo:slots"})
        returned = os.read(slots, 1000)
        self.assertNotEqual(returned, tokens)
        self.assertEqual(bytes(sorted(returned)), tokens)

    def test_the_drop_in_takes_flags_as_executorchs_cmake_writes_them(self):
        self.write("in/k.glsl", glsl("y[${N}] = ${A}; /* ${PRECISION} */"))
        for env, precision in (([], "highp"), (["PRECISION = lowp", "A=5"], "lowp")):
            self.shadergen("executorch", "--glsl-path", "in", "--output-path", "out",
                           "--glslc-path=/absent", "--tmp-dir-path=out/cache/", "--env", *env,
                           "--optimize", "--nthreads", "-1")
            self.assertIn(f"= 1; /* {precision} */", (self.folder / "out/k_1.glsl").read_text())

"""`shadergen sanitize`, on plain Vulkan programs that run with the validation layers below it."""

import re
import shlex
import signal
import subprocess
from pathlib import Path

from programs import BUILD, SHADERGEN, ProgramTest

SCENARIOS = BUILD / "bin" / "layer_scenarios"
SHADERS = Path(__file__).parent / "shaders"
STORE = (SHADERS / "poke.glsl").read_text().splitlines().index(
    "  y[given + bias + kBias + gl_WorkGroupID.x] = 1;") + 1
RIGHT, WRONG = 15, 16


class LayerTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.build_modules("-g")

    def build_modules(self, *flags):
        self.shadergen("build", SHADERS, "--emit", "spv", "--target-env", "vulkan1.2", "--no-cache",
                       "-o", "out", *flags)
        # Without the second, newer validation layers do not look at what shaders touch.
        self.env = {"SCENARIO_MODULES": str(next(self.folder.rglob("*.spv")).parent),
                    "VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1"}

    def sanitize(self, scenario, index, *flags, status=0):
        done = self.shadergen("sanitize", *flags, "--", SCENARIOS, scenario, index, status=None,
                              env=self.env)
        if "exit status was 77" in done.stderr:
            self.skipTest(done.stderr.splitlines()[0])
        self.assertNotIn("exit status was", done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def expect_counts(self, done, full, part=0, skipped=0):
        self.assertRegex(done.stderr, f": {full + part + skipped} dispatch(es)?: {full} checked in "
                                      f"full, {part} in part, {skipped} skipped\n")

    def expect_finding(self, done):
        self.assertEqual(len(re.findall("error:", done.stderr)), 1, done.stderr)
        self.assertRegex(done.stderr, rf"poke\.glsl:{STORE}:\d+: error: out of bounds: .*\b16\b")
        self.assertIn("shadergen sanitize: 1 finding\n", done.stderr)


class Follows(LayerTest):
    """The right index is clean, and the wrong one is found."""


def follows(scenario, dispatches):
    def test(self):
        clean = self.sanitize(scenario, RIGHT)
        self.expect_counts(clean, dispatches)
        self.assertIn("shadergen sanitize: 0 findings\n", clean.stderr)
        self.expect_finding(self.sanitize(scenario, WRONG, status=1))
    setattr(Follows, f"test_{scenario}", test)


for name in """storage_buffer uniform_buffer overlapping_ranges copied_array update_template
        push_descriptors push_template maintenance6 dynamic_offsets inline_block update_after_bind
        null_descriptor buffer_address texel_buffer push_constants specialization maintenance5
        shader_object robustness_disabled indirect base_group rerecorded wait_before_signal
        queue_idle update_to_new_buffer address_of_new_buffer""".split():
    follows(name, 1)
for name, count in dict(storage_image=2, sampled_image=2, resubmitted=3, simultaneous=3,
                        secondaries=3, threads=32, chain_through_new_buffer=2).items():
    follows(name, count)


class Findings(LayerTest):
    def test_validation_sees_the_layers_calls(self):
        alone = self.call(SCENARIOS, "missing_barrier", RIGHT, status=3, env=self.env)
        self.assertIn("READ_AFTER_WRITE", alone.stderr)
        self.expect_counts(self.sanitize("missing_barrier", RIGHT), 1)

    def test_a_robust_device_makes_it_defined(self):
        self.expect_counts(self.sanitize("robust_device", WRONG), 1)
        self.expect_finding(
            self.sanitize("robust_device", WRONG, "--ignore-robust-access", status=1))

    def test_a_robust_pipeline_makes_it_defined(self):
        self.expect_counts(self.sanitize("robust_pipeline", WRONG), 1)

    def test_without_lines_it_names_the_kernel_and_the_instruction(self):
        self.build_modules()
        self.assertRegex(self.sanitize("named", WRONG, status=1).stderr,
                         r"set_one: error: out of bounds: .*OpStore")
        self.assertRegex(self.sanitize("storage_buffer", WRONG, status=1).stderr,
                         r"main@[0-9a-f]{8}: error: out of bounds: .*OpStore")

    def test_suppressions(self):
        for line, status in [(f"out of bounds: poke.glsl:{STORE}  # on purpose", 0),
                             ("*: set_*", 0), ("data race: *", 1), ("*: poke.glsl:1", 1)]:
            self.write("known.txt", f"# Known faults\n\n{line}\n")
            done = self.sanitize("named", WRONG, "--suppressions", "known.txt", status=status)
            self.assertEqual("0 findings, 1 suppressed" in done.stderr, status == 0)

    def test_a_bad_suppression_stops_it_before_the_program(self):
        for line, message in [("races: a", "'races' is no kind"), ("poke", "expected KIND: PLACE")]:
            self.write("known.txt", f"\n{line}\n")
            done = self.shadergen("sanitize", "--suppressions", "known.txt", "--", "echo", "ran",
                                  status=1)
            self.assertIn(f"known.txt:2:1: error: {message}", done.stderr)
            self.assertEqual(done.stdout, "")


class SubgroupSize(LayerTest):
    def test_the_device_reports_it_and_kernels_are_checked_at_it(self):
        for size in (4, 128):
            done = self.sanitize("subgroup_size", (RIGHT - size) % 2**32 if size == 4 else 0,
                                 "--subgroup-size", size, status=int(size == 128))
            self.assertEqual(done.stdout.split(), [str(size)] * 3)
        self.assertIn("in subgroups of 128", done.stderr)
        self.expect_finding(self.sanitize("subgroup_size", 12, "--subgroup-size", 4, status=1))

    def test_it_warns_only_where_the_driver_cannot_follow(self):
        own, least, most = map(int, self.call(SCENARIOS, "subgroup_size", 0, env=self.env)
                               .stdout.split())
        other = 4 if least > 4 else 2 * most
        for scenario, size, warns in [("subgroup_size", own, False), ("subgroup_size", other, True),
                                      ("push_constants", other, False)]:
            done = self.shadergen("sanitize", "--subgroup-size", size, "--", SCENARIOS, scenario, 0,
                                  status=None, env=self.env)
            self.expect_counts(done, 1)
            self.assertEqual("warning: the driver ran 1 dispatch" in done.stderr, warns)


class Bounds(LayerTest):
    def test_filters(self):
        for flags in (["--only", "set_*"], ["--only", "poke.glsl"], ["--exclude", "other"]):
            self.expect_finding(self.sanitize("named", WRONG, *flags, status=1))
        for flags in (["--only", "other"], ["--exclude", "set_one"]):
            done = self.sanitize("named", WRONG, *flags, status=1)
            self.assertRegex(done.stderr, rf"1 skipped: .*{flags[0]} \(set_one\)")
            self.assertIn("nothing was checked: every dispatch was skipped", done.stderr)

    def test_a_sample_of_workgroups_has_the_last(self):
        done = self.sanitize("indirect", WRONG, "--max-workgroups", 4, status=1)
        self.expect_counts(done, 0, part=1)
        self.expect_finding(done)

    def test_repeats(self):
        self.expect_counts(self.sanitize("resubmitted", WRONG, "--max-repeats", 1), 1, skipped=2)
        self.expect_counts(self.sanitize("long_recording", 70), 64, skipped=6)
        self.expect_counts(self.sanitize("long_recording", 70, "--max-repeats", 0), 70)
        self.expect_counts(self.sanitize("large_inputs", RIGHT, "--max-repeats", 1), 10)
        self.expect_counts(self.sanitize("large_inputs", RIGHT, "--max-dispatches", 4), 4,
                           skipped=6)

    def test_a_recording_that_never_runs_uses_up_no_checks(self):
        self.expect_finding(self.sanitize("rerecorded", WRONG, "--max-dispatches", 1, status=1))

    def test_memory_is_used_again_once_work_has_finished(self):
        done = self.sanitize("large_inputs", WRONG, "--max-memory", 1, status=1)
        self.expect_counts(done, 10)
        self.expect_finding(done)

    def test_what_does_not_fit_is_skipped(self):
        done = self.sanitize("long_recording", 5, "--max-memory", 2)
        self.expect_counts(done, 3, skipped=2)
        self.assertIn("2 skipped: its copies would pass --max-memory 2", done.stderr)

    def test_what_cannot_be_followed_is_skipped_with_its_reason(self):
        done = self.sanitize("swizzled_image", WRONG, status=1)
        self.assertIn("2 skipped: an image view has a swizzle", done.stderr)
        done = self.sanitize("chain_through_new_buffer", WRONG, "--max-workgroups", 1)
        self.expect_counts(done, 0, part=1, skipped=1)
        self.assertIn("1 skipped: a descriptor was updated after recording", done.stderr)


class Programs(LayerTest):
    def script(self, text):
        return "sanitize", "--", "sh", "-c", text.format(shlex.quote(str(SCENARIOS)))

    def test_the_status_is_the_programs_unless_there_is_a_finding(self):
        self.shadergen(*self.script("{} storage_buffer 15; exit 42"), status=42, env=self.env)
        self.shadergen(*self.script("{} storage_buffer 16; exit 42"), status=1, env=self.env)

    def test_it_sums_up_several_processes_and_reports_a_fault_once(self):
        done = self.shadergen(*self.script("{0} named 16 & {0} resubmitted 16; wait"), status=1,
                              env=self.env)
        self.expect_counts(done, 4)
        self.expect_finding(done)

    def test_a_program_that_dies_gets_a_true_summary(self):
        done = self.shadergen(*self.script("{0} named 15; exec {0} killed_while_pending 15"),
                              status=128 + signal.SIGKILL, env=self.env)
        self.expect_counts(done, 1, skipped=1)
        self.assertIn("1 skipped: the program ended before the check", done.stderr)
        self.assertIn("a signal ended the program: Killed", done.stderr)

    def test_findings_show_at_once_and_a_request_to_end_goes_to_the_program(self):
        with subprocess.Popen(["env", *(f"{name}={value}" for name, value in self.env.items()),
                               SHADERGEN, *self.script("{} named 16; exec sleep 60")],
                              stderr=subprocess.PIPE, encoding="utf-8") as running:
            self.assertIn("out of bounds", running.stderr.readline())
            running.terminate()
            self.assertIn("a signal ended the program: Terminated", running.stderr.read())
        self.assertEqual(running.returncode, 1)

    def test_a_run_that_checks_nothing_fails(self):
        done = self.shadergen("sanitize", "--", "echo", "--only", "a b", status=1)
        self.assertEqual(done.stdout, "--only a b\n")
        self.assertIn("nothing was checked: the program opened no Vulkan device", done.stderr)

    def test_wrong_usage(self):
        self.shadergen("sanitize", status=2)
        self.shadergen("sanitize", "--subgroup-size", 12, "--", "true", status=2)
        self.shadergen("sanitize", "--max-repeats", -1, "--", "true", status=2)
        self.assertIn("cannot start 'no-such-program'",
                      self.shadergen("sanitize", "--", "no-such-program", status=1).stderr)


class Installed(ProgramTest):
    def test_the_demo_and_ops_run_clean_under_a_moved_package(self):
        self.call("cmake", "--install", BUILD, "--prefix", "installed")
        prefix = (self.folder / "installed").rename(self.folder / "prefix")
        layer = next(prefix.rglob("libVkLayer*"))
        self.assertEqual(self.call("nm", "-D", "--defined-only", "-j", layer).stdout.split(),
                         ["vkNegotiateLoaderLayerInterfaceVersion"])
        self.assertNotRegex(self.call("ldd", layer).stdout, "mimalloc|shaderc|glslang|SPIRV")
        for program in (["shadergen_demo"], ["ops_test", "--gtest_filter=Pad*:Pack*"]):
            done = self.call(prefix / "bin/shadergen", "sanitize", "--max-workgroups", 4, "--",
                             BUILD / "bin" / program[0], *program[1:])
            self.assertRegex(done.stderr, r" 0 skipped\n(.*\n)*shadergen sanitize: 0 findings\n")
        done = self.call(prefix / "bin/shadergen", "sanitize", "--only", "pad_*", "--",
                         BUILD / "bin/shadergen_demo")
        self.assertRegex(done.stderr, r"not named by --only \(conv2d_")

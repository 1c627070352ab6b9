"""Input past a limit is refused, by name, within a gigabyte."""

import resource

from programs import ProgramTest, glsl

BIG = "$s = 'x' * 1000000\n"


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


class Limits(ProgramTest):
    def refused(self, shader, spec="k:", name="k.glsl"):
        self.write("s.yaml", spec)
        self.write(name, shader)
        done = self.shadergen("build", "s.yaml", "-o", "out", "-j2", status=1,
                              preexec_fn=limit_memory)
        self.assertRegex(done.stderr[:2000], "error: .*limit of [0-9]")

    def test_a_huge_file(self):
        self.refused(" " * (17 << 20))

    def test_an_endless_loop_in_every_variant(self):
        self.refused("$while True:\n  x\n", "k: {forall: {N: [{RANGE: [1, 1000]}]}}")

    def test_a_growing_list(self):
        self.refused("$x = []\n$while True:\n  $x.append([x[:0], {1: 2}])\n")

    def test_output_that_adds_up(self):
        self.refused(BIG + "${s}${N}\n", "k: {forall: {N: [{RANGE: [1, 10000]}]}}")

    def test_parameters_that_add_up(self):
        self.refused(glsl(), "k: {forall: {N: [{RANGE: [1, 10000]}]}, derive: {X: '[N] * 100000'}}")

    def test_brackets_in_glsl(self):
        self.refused(glsl("y[0] = " + "(" * 100000 + "1" + ")" * 100000 + ";"))

    def test_a_chain_of_operators_in_a_glsl_header(self):
        self.write("sum.h", "float sum(float x) { return " + "max(x, 1) + " * 100000 + "x; }")
        self.refused(glsl("", '#include "sum.h"'))

    def test_a_chain_within_the_limit_builds_with_any_default_stack(self):
        for name in "ab":
            chain = f" + {name}" * 9900
            self.write(f"in/{name}.comp", glsl(f"float {name} = 1; y[0] = 1{chain};"))
        # That gives new threads a small one.
        most = resource.getrlimit(resource.RLIMIT_STACK)[1]
        self.shadergen("build", "in", "-o", "out", "-j2", preexec_fn=lambda:
                       resource.setrlimit(resource.RLIMIT_STACK, (most, most)))

    def test_a_crash_in_the_compiler_names_the_variant(self):
        self.write("k.comp", glsl("y[0] = vec2(y[1])" + ".yx" * 100000 + ".x;"))
        done = self.shadergen("build", "k.comp", "-o", "out", status=1, preexec_fn=lambda:
                              resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20)))
        self.assertRegex(done.stderr, "^k.comp: error: the shader compiler crashed.*\n.*variant k")

    def test_macros_that_fill_the_memory_name_the_variant(self):
        self.write("k.comp", glsl("y[0] = " + "D(" * 40 + "y[1]" + ")" * 40 + ";",
                                  "#define D(x) (x + x)"))
        done = self.shadergen("build", "k.comp", "-o", "out", status=1, preexec_fn=limit_memory)
        self.assertEqual(done.stderr, "k.comp: error: out of memory\n  note: in variant k\n")

    def test_d28_macros_that_expand_to_nothing_for_ever(self):
        macros = "#define M0\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))
        self.write("k.comp", glsl("M40", macros))
        done = self.shadergen("build", "k.comp", "-o", "out", "--time-limit=1", status=1)
        self.assertRegex(done.stderr, "^k.comp: error: .*limit of 1 s.*\n.*in variant k")

    def test_a_loop_too_long_to_unroll_is_left_as_it_is(self):
        self.write("k.comp", glsl("[[unroll]] for (int i = 0; i < 100000000; ++i) y[i] = i;",
                                  "#extension GL_EXT_control_flow_attributes : require"))
        done = self.shadergen("build", "k.comp", "-o", "out", "--emit=spv", "-O1",
                              preexec_fn=limit_memory)
        self.assertRegex(done.stderr, "warning: the optimiser failed.*limit of .*\n.*in variant k")
        self.shadergen("build", "k.comp", "-o", "plain", "--emit=spv", "-O0")
        self.assertEqual((self.folder / "out/spv/k.spv").read_bytes(),
                         (self.folder / "plain/spv/k.spv").read_bytes())

    def test_a_spec_on_one_long_line_is_no_burden(self):
        self.write("k.glsl", glsl())
        self.write("s.yaml", "k: {variants: [%s]}" % ", ".join(f"kernel_{i}" for i in range(20000)))
        done = self.shadergen("list", "s.yaml", preexec_fn=limit_memory)
        self.assertEqual(len(done.stdout.split()), 20000)

    def test_running_out_of_memory_is_an_error(self):
        self.write("k.glsl", BIG + "${s}${N}\n")
        self.write("s.yaml", "k: {forall: {N: [{RANGE: [1, 400]}]}}")
        done = self.shadergen("expand", "s.yaml", "-j1", status=1, preexec_fn=lambda:
                              resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)))
        self.assertEqual(done.stderr, "shadergen: error: out of memory\n")

    def test_brackets_in_wgsl(self):
        self.refused("@compute @workgroup_size(1) fn f() { let x = " + "(" * 100000, name="k.wgsl")

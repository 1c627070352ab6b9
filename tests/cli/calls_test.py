"""A build that calls glslc is recorded, and then built by shadergen."""

from concurrent.futures import ThreadPoolExecutor

from programs import STAND_IN, ProgramTest, glsl

MAKEFILE = """SIZES = 1 2 3
all: $(SIZES:%=build/k%.spv) build/plain/k.spv
build/k%.spv: k.comp
\tmkdir -p build && $(GLSLC) -O --target-env=vulkan1.2 -I inc -DN=$* -MD $< -o $@
build/plain/k.spv: k.comp
\tmkdir -p build/plain && $(GLSLC) -Iinc -DN=7 -DEMPTY $< -o $@
-include $(wildcard build/*.d)
"""


class Calls(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("k.comp", glsl("y[N] = twice(y[0]);", "#include <twice.h>"))
        self.write("inc/twice.h", "float twice(float x) { return x + x; }\n")
        self.write("Makefile", MAKEFILE)

    def record(self, *arguments, **options):
        return self.call(STAND_IN, *arguments,
                         env={"SHADERGEN_RECORD": str(self.folder / "r.calls")}, **options)

    def record_make(self):
        self.call(STAND_IN, "--record", "r.calls", "--", "make", "-B", "-j4", f"GLSLC={STAND_IN}")

    def modules(self, *arguments):
        self.shadergen("build", *arguments, "-o", "out", "--emit", "spv")
        return {path.stem: path.read_bytes() for path in self.folder.glob("out/spv/*")}

    def alone(self, *flags):
        return self.modules("k.comp", "-I", "inc", *flags)["k"]

    def test_each_call_keeps_its_level_target_macros_and_output(self):
        self.record_make()
        self.shadergen("build", "r.calls", "-o", "build", "--emit", "glslc")
        self.assertEqual((self.folder / "build/k2.spv").read_bytes(),
                         self.alone("-O2", "--target-env", "vulkan1.2", "-DN=2"))
        self.assertEqual((self.folder / "build/plain/k.spv").read_bytes(),
                         self.alone("-O0", "--target-env", "vulkan1.0", "-DN=7"))
        self.call("make", "--question")

    def test_a_given_level_replaces_only_those_that_optimise(self):
        self.record_make()
        kept, quick = self.modules("r.calls"), self.modules("r.calls", "-Oauto")
        self.assertEqual(quick["k"], kept["k"])
        self.assertNotEqual(quick["k2"], kept["k2"])
        self.assertEqual(quick["k2"], self.alone("--target-env", "vulkan1.2", "-DN=2"))

    def test_some_calls_can_keep_their_level(self):
        self.record_make()
        kept, quick = self.modules("r.calls"), self.modules("r.calls", "-Oauto")
        self.assertEqual(self.modules("r.calls", "-Oauto", "--keep-level", "*2"),
                         quick | {"k2": kept["k2"]})
        done = self.shadergen("build", "r.calls", "-o", "out", "--keep-level", "j*", status=1)
        self.assertIn("no kernel matches 'j*'", done.stderr)

    def test_a_copy_of_the_project_builds_its_own_shaders(self):
        for record in ("r.calls", "build/r.calls"):
            self.call(STAND_IN, "--record", record, "--", "make", "-B", f"GLSLC={STAND_IN}")
            self.call("mkdir", "-p", "copy")
            self.call("cp", "-r", "build", "inc", "k.comp", "r.calls", "copy")
            self.write("copy/inc/twice.h", "#error of the copy\n")
            self.assertIn("of the copy",
                          self.shadergen("build", f"copy/{record}", "-o", "out", status=1).stderr)

    def test_a_link_to_a_record_can_be_pointed_at_a_copy(self):
        self.record_make()
        for copy in ("one", "two"):
            self.call("mkdir", copy)
            self.call("cp", "-r", "inc", "k.comp", "r.calls", copy)
        self.write("two/inc/twice.h", "#error of the second\n")
        self.call("ln", "-s", "one", "current")
        self.shadergen("build", "current/r.calls", "-o", "out")
        self.call("ln", "-sfn", "two", "current")
        self.assertIn("of the second",
                      self.shadergen("build", "current/r.calls", "-o", "out", status=1).stderr)

    def test_a_definition_replaces_that_of_a_call(self):
        self.record("k.comp", "-Iinc", "-DN=1", "-o", "k.spv")
        self.assertEqual(self.modules("r.calls", "-DN=5")["k"],
                         self.alone("-O0", "--target-env", "vulkan1.0", "-DN=5"))
        for name, warns in (("N", False), ("M", True)):
            done = self.shadergen("inspect", "r.calls", f"-D{name}=5")
            self.assertEqual("nothing reads" in done.stderr, warns, name)

    def test_an_empty_record_is_explained(self):
        self.call(STAND_IN, "--record", "r.calls", "--", "true")
        self.assertIn("the record holds no call",
                      self.shadergen("list", "r.calls", status=1).stderr)

    def test_the_build_follows_the_list_and_the_headers(self):
        flags = ("build", "r.calls", "-o", "out", "--depfile", "d", "--explain")
        self.record_make()
        self.shadergen(*flags)
        self.assertIn("inc/twice.h", (self.folder / "d").read_text())
        self.assertIn("nothing changed", self.shadergen(*flags).stderr)
        self.write("Makefile", MAKEFILE.replace("1 2 3", "1 4"))
        self.record_make()
        self.assertEqual(self.shadergen("list", "r.calls").stdout, "k1\nk4\nk\n")

    def test_many_processes_record_at_once(self):
        filler = "-DLONG=" + "1\t+ \\t" * 5000 + "1"
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda n: self.record("k.comp", filler, f"-DN={n}", "-o", f"k{n}.spv"),
                          range(64)))
        self.assertEqual(len(self.shadergen("list", "r.calls").stdout.split()), 64)
        self.assertIn(f"#define LONG {filler[7:]}\n#define N 63\n",
                      self.shadergen("expand", "r.calls", "--only", "k63").stdout)

    def test_names_come_from_outputs_and_the_later_call_counts(self):
        self.write("a/x.comp", glsl("y[0] = N;"))
        self.write("b/x.comp", glsl())
        self.record("-c", "x.comp", cwd="a")
        self.record("-c", "x.comp", "-DN=1", cwd="a")
        self.record("-c", "x.comp", cwd="b")
        self.assertEqual(set(self.modules("r.calls")), {"a_x.comp", "b_x.comp"})
        self.shadergen("build", "r.calls", "-o", "typed")

    def test_a_stage_comes_from_the_flag_or_the_ending(self):
        for name in ("t.vert", "t.txt"):
            self.write(name, "#version 450\nvoid main() { gl_Position = vec4(N); }\n")
        self.record("-c", "-DN=1", "t.vert", "-fshader-stage=vertex", "t.txt")
        modules = self.modules("r.calls")
        self.assertEqual(modules["t.vert"], modules["t"])
        self.write("s.yaml", self.shadergen("spec", "r.calls").stdout)
        self.assertEqual(self.modules("s.yaml"), modules)

    def test_macros_move_no_line(self):
        self.write("k.comp", glsl("y[0] = __LINE__;"))
        self.record("k.comp", "-DA", "-DB=1", "-o", "k.spv")
        self.assertEqual(self.modules("r.calls")["k"],
                         self.alone("-O0", "--target-env", "vulkan1.0"))
        self.write("k.comp", glsl("absent;", "// a comment\n#if 0\ndead\n#endif"))
        self.assertIn("k.comp:7:15: error: 'absent'",
                      self.shadergen("build", "r.calls", "-o", "out", status=1).stderr)

    def test_warnings_and_the_version_of_spirv(self):
        self.write("k.comp", glsl(prelude="#extension GL_EXT_absent : enable"))
        for flags, status, warns in (([], 0, True), (["-w"], 0, False), (["-Werror"], 1, True)):
            self.record("k.comp", *flags)
            done = self.shadergen("build", "r.calls", "-o", "out", status=status)
            self.assertEqual("GL_EXT_absent" in done.stderr, warns, flags)
        self.record("k.comp", "-O", "--target-env=vulkan1.1", "--target-spv=spv1.4")
        self.assertEqual(self.modules("r.calls")["a"][4:8], bytes([0, 4, 1, 0]))

    def test_what_cannot_be_honoured_is_an_error(self):
        for flags in (["-finvert-y"], ["-S"], ["-E"], ["-O3"], ["-mfmt=c"], ["-x", "hlsl"],
                      ["-o", "-"], ["-o", "/dev/null"], ["--target-env=opengl"], ["-I"], ["-D"],
                      ["--target-spv=spv1.5"], ["-fentry-point=other"], ["k.comp"]):
            self.assertIn("cannot honour", self.record("k.comp", *flags, status=1).stderr)
        self.assertIn("no file", self.record("absent.comp", status=1).stderr)
        self.assertIn("the source", self.record("k.comp", "-o", "./k.comp", status=1).stderr)
        self.assertIn("no record", self.call(STAND_IN, "k.comp", status=1).stderr)
        self.assertIn(".calls", self.call(STAND_IN, "--record", "k.comp", "--", "true",
                                          status=1).stderr)
        self.assertFalse((self.folder / "r.calls").exists())
        self.call(STAND_IN, "--record", "r.calls", "--", "sh", "-c", "exit 3", status=3)
        for text, fault in ((".\tk.comp\n.\t-S\n", "r.calls:2:1: error: cannot honour '-S'"),
                            (".\tk.comp\t-DN", "r.calls:1:1: error: this call is cut short"),
                            (".\tk.comp\t-Iinc\t-DN=1\n", "not in the output folder")):
            self.write("r.calls", text)
            self.assertIn(fault, self.shadergen("build", "r.calls", "-o", "out", "--emit", "glslc",
                                                status=1).stderr)

    def test_the_spec_of_a_record_gives_the_same_modules(self):
        self.record_make()
        self.record("k.comp", "-Iinc", "-Os", "-DN=010", "-DON=no", "-DT=[[a]]: b", "-o", "on.spv")
        spec = self.shadergen("spec", "r.calls").stdout
        self.assertIn("build it with: -Iinc\n", spec)
        self.assertIn("    - {NAME: k2, N: 2, optimize: 2}\n", spec)
        self.write("s.yaml", spec)
        self.assertEqual(self.modules("s.yaml", "-Iinc"), self.modules("r.calls"))
        self.record("k.comp", "-g", "-Iinc", "-o", "z.spv")
        self.assertIn("differ in -I or -g", self.shadergen("spec", "r.calls", status=1).stderr)

    def test_extensions(self):
        self.assertEqual(
            self.shadergen("extensions", "GL_EXT_absent", "GL_EXT_shader_16bit_storage").stdout,
            "GL_EXT_shader_16bit_storage\n")
        self.shadergen("extensions", "GL_a b", status=2)

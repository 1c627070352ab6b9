"""A build replaces and removes only what it wrote, and never an input."""

import os
import re
import shutil

from programs import ProgramTest, glsl

OLD_RECORD = "// The files that shadergen wrote here, and may remove.\n"


class Ownership(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in/a.glsl", glsl("y[0] = 1;"))

    def read(self, name):
        return (self.folder / name).read_bytes()

    def build(self, *arguments, **options):
        return self.shadergen("build", "in", "-o", "out", *arguments, **options).stderr

    def edit(self):
        self.write("in/a.glsl", glsl("y[0] = z;", "layout(binding = 1) buffer Z { float z; };"))

    def test_d2_an_input_is_not_owned_for_having_an_outputs_bytes(self):
        os.symlink("in", self.folder / "source")
        for kinds in ("cpp,source", "cpp"):
            self.shadergen("build", "in", "-o", ".", "--emit", kinds)
            self.assertEqual(self.read("in/a.glsl").decode(), glsl("y[0] = 1;"))
            self.assertNotIn(b"a.glsl", self.read(".kernels.shadergen"))

    def test_d2_an_input_that_an_old_record_lists_is_kept(self):
        text = glsl("y[0] = ${1};")
        self.write("source/a.glsl", text)
        self.write(".kernels.shadergen", OLD_RECORD + "source/a.glsl\n")
        done = self.shadergen("build", "source", "-o", ".", "--emit", "source", status=1)
        self.assertIn("would replace this input", done.stderr)
        self.shadergen("build", "source", "-o", ".")
        self.assertEqual(self.read("source/a.glsl").decode(), text)

    def test_d2_an_input_that_an_old_record_hides_is_kept_and_built(self):
        self.write("source/b.glsl", glsl())
        self.write(".kernels.shadergen", OLD_RECORD + "source/b.glsl\n")
        self.assertIn("not removed", self.shadergen("build", ".", "-o", ".").stderr)
        self.assertIn(b"kernels/b.hpp", self.read("kernels.hpp"))

    def test_d2_no_output_goes_where_it_would_be_taken_for_input(self):
        self.write("source/k.glsl", glsl("y[0] = ${N};"))
        self.write("source/k.yaml", "k: {forall: {N: [1]}}")
        done = self.shadergen("build", "source", "-o", ".", "--emit", "source", status=1)
        self.assertIn("take this output for input", done.stderr)

    def test_d2_the_depfile_and_the_stamp_are_no_input_or_output(self):
        os.symlink("in/a.glsl", self.folder / "link")
        for _ in ("the first build", "one with nothing to do"):
            for flag in ("--depfile", "--stamp"):
                self.assertIn("names an input", self.build(flag, "link", status=1))
                self.assertIn("names an output", self.build(flag, "./out/kernels.hpp", status=1))
            self.assertIn("same file", self.build("--depfile", "x", "--stamp", "./x", status=1))
            self.build()
        self.write("notes", "mine")
        self.build("--stamp", "notes")
        self.assertEqual(self.read("notes"), b"mine")

    def test_d3_a_files_text_or_ending_does_not_make_it_ours(self):
        for name in ("out/kernels.cpp", "out/spv/a.spv"):
            self.write(name, "// Written by shadergen; edits will be lost.")
            self.assertIn("did not write", self.build("--emit", "cpp,spv", status=1))
            os.remove(self.folder / name)

    def test_d3_a_generated_file_that_the_user_replaced_is_kept(self):
        self.build("--emit", "cpp,source")
        for name in ("out/kernels.cpp", "out/source/a.glsl"):
            self.write(name, "mine")
        self.assertIn("has changed since", self.build("--emit", "cpp,source", status=1))
        self.assertIn("not removed", self.build("--emit", "hpp"))
        self.assertEqual(self.read("out/kernels.cpp") + self.read("out/source/a.glsl"), b"minemine")

    def test_an_edit_below_the_notice_is_lost_as_it_says(self):
        self.build()
        whole = self.read("out/kernels.hpp")
        self.write("out/kernels.hpp", whole.decode() + "// edited")
        self.build()
        self.assertEqual(self.read("out/kernels.hpp"), whole)

    def test_d3_the_drop_in_takes_over_only_a_generators_folder(self):
        self.write("out/a.glsl", "mine")
        self.shadergen("executorch", "-i", "in", "-o", "out", status=1)
        self.write("out/a.spv", "the script's, which a clean leaves")
        self.shadergen("executorch", "-i", "in", "-o", "out")
        self.write("in/b.glsl", glsl())
        self.write("out/b.glsl", "mine")
        self.shadergen("executorch", "-i", "in", "-o", "out", status=1)
        self.write("out/spv.cpp", "// the script ran again")
        self.shadergen("executorch", "-i", "in", "-o", "out")

    def test_d4_another_librarys_file_is_refused_until_it_lets_go(self):
        self.build("--emit", "spv")
        first = self.read("out/spv/a.spv")
        self.write("other/a.glsl", glsl("y[0] = 2;"))
        other = ("build", "other", "-o", "out", "--name", "other", "--emit", "spv")
        self.assertIn("another library", self.shadergen(*other, status=1).stderr)
        self.assertEqual(self.read("out/spv/a.spv"), first)
        self.build()
        self.shadergen(*other)
        self.assertIn("another library", self.build("--emit", "spv", status=1))

    def test_two_libraries_can_share_a_header_that_changes(self):
        for text in ("// one\n", "// two\n"):
            self.write("in/h.h", text)
            for name in "ab":
                self.write(f"in/{name}.glsl", glsl("", '#include "h.h"'))
                self.shadergen("build", f"in/{name}.glsl", "-o", "out", "--name", name, "--emit",
                               "source")
            self.assertEqual(self.read("out/source/h.h").decode(), text)

    def test_a_folder_of_the_first_release_is_brought_up_to_date(self):
        self.build("--no-cache", "--emit", "cpp,source")
        record = re.sub(r"(?m)^\w{32} ", "", self.read("out/.kernels.shadergen").decode())
        self.write("out/.kernels.shadergen", record + "kernels.cpp.bin\n")
        old = self.write("out/kernels.cpp.bin", "old")
        self.edit()
        self.assertEqual(self.build("--emit", "cpp,source"), "")
        self.assertFalse(old.exists())

    def test_a_checkout_with_other_line_ends_is_still_ours(self):
        self.build("--no-cache", "--emit", "hpp,json")
        for path in filter(os.path.isfile, (self.folder / "out").rglob("*")):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        self.edit()
        self.assertEqual(self.build("--emit", "hpp,json"), "")

    def test_outputs_may_be_made_empty_or_deleted_and_the_record_lost(self):
        self.write("out/kernels.cpp", "")
        self.build()
        os.remove(self.folder / "out/.kernels.shadergen")
        shutil.rmtree(self.folder / "out/kernels")
        self.edit()
        self.build()
        self.build("--check", "--no-cache")

    def test_d5_the_depfile_goes_through_a_link_to_stdout(self):
        os.symlink("/proc/self/fd/1", self.folder / "stdout")
        words = ("build", "in", "-o", "out", "--depfile", "stdout")
        rule = self.shadergen(*words).stdout
        self.assertIn("in/a.glsl", rule)
        with self.write("log", "before\n").open("a") as log:
            self.shadergen(*words, stdout=log)
        self.assertEqual(self.read("log").decode(), "before\n" + rule)

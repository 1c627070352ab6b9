"""The runtime's tests and the commands that run kernels, on the device of mock_driver.cpp."""

import os
import re

from programs import BUILD, SHADERGEN, ProgramTest, glsl


class MinimalDevice(ProgramTest):
    def on_mock(self, *command, memory="coherent", storage_buffers=4):
        return self.call(*command, env={"VK_DRIVER_FILES": os.environ["SHADERGEN_MOCK_DRIVER"],
                                        "SHADERGEN_MOCK_MEMORY": memory, "SHADERGEN_DEVICE": "",
                                        "SHADERGEN_MOCK_STORAGE_BUFFERS": str(storage_buffers)})

    def expect_tests(self, program, memory, at_least, *flags, **device):
        output = self.on_mock(BUILD / "bin" / program, *flags, memory=memory, **device).stdout
        self.assertGreaterEqual(int(re.search(r"PASSED  \] (\d+)", output)[1]), at_least)

    def test_the_device_is_minimal(self):
        self.assertRegex(self.on_mock(SHADERGEN, "devices").stdout,
                         r"(?s)Vulkan 1\.1.*up to 128 threads.*features +subgroupBasic\n")

    def test_the_runtime(self):
        self.expect_tests("device_test", "coherent", 40)

    def test_transfers_with_other_memory_first(self):
        for memory in ("cached", "unmapped"):
            with self.subTest(memory):
                self.expect_tests("device_test", memory, 10,
                                  "--gtest_filter=Adopted.*:Hazards.*:Lifetime.*:Random*")

    def test_the_ops(self):
        self.expect_tests("ops_test", "cached", 6, "--gtest_filter=Pad*:Pack*:Pool*:*OnAnyDevice")

    def test_conv2d_with_the_fifth_storage_buffer_that_a_residual_needs(self):
        self.expect_tests("ops_test", "cached", 5, "--gtest_filter=-Pad*:Pack*:Pool*",
                          storage_buffers=5)

    def test_run_and_tune_need_no_timestamps(self):
        self.write("k.glsl", glsl("y[0] = N;", "layout(constant_id = 0) const int N = 1;"))
        self.write("k.yaml", "k: {tune: {try: {N: [1]}, threads: 1, outputs: {y: 1}}}")
        self.on_mock(SHADERGEN, "run", "k.yaml", "--threads", "1", "--bind", "y=zeros:f32:1",
                     "--repeat", "3")
        self.on_mock(SHADERGEN, "tune", "k.yaml", "-o", "tuning.txt")
        self.assertGreater(float((self.folder / "tuning.txt").read_text().split()[-1]), 0)

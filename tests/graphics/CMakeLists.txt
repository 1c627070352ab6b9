shadergen_add_kernels(graphics_shaders SPECS shaders NAMESPACE drawn)
shadergen_test(graphics
  SOURCES canvas.cpp draw_test.cpp
  USES graphics_shaders shadergen::compiler shadergen_test_device)

# What cooperative matrices can reach, for matrix_bench.
matrices:
  params: {VK_VERSION: "1.3", SCOPE: Subgroup, LOADS: false}
  variants:
    - {NAME: subgroup_peak, SCOPE: Subgroup, LOADS: false, requires: [GL_KHR_cooperative_matrix]}
    - {NAME: workgroup_peak, SCOPE: Workgroup, LOADS: false, requires: [GL_NV_cooperative_matrix2]}
    - {NAME: workgroup_product, SCOPE: Workgroup, LOADS: true, requires: [GL_NV_cooperative_matrix2]}

# The least time of a convolution, for kernel_bench.
bound:
  requires: [GL_KHR_cooperative_matrix]
  params: {VK_VERSION: "1.3"}

scale:
  forall:
    DTYPE: [float, half]

# Many kernels, of which a test uses one.
constant:
  forall:
    N: [{RANGE: [1, 200]}]

subgroups:
  forall:
    SUBGROUP_SIZE: [4, 8, 16, 32, 64]

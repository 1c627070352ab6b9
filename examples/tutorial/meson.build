project('tutorial', 'cpp', default_options: ['cpp_std=c++20'])

runtime = dependency('shadergen')
shadergen = find_program(runtime.get_variable(pkgconfig: 'shadergen'))

kernels = custom_target('kernels',
  input: 'shaders/kernels.yaml',
  output: ['kernels.cpp', 'kernels.hpp', 'kernels.base.hpp'],
  depfile: 'kernels.d',
  command: [shadergen, 'build', '@INPUT@', '-o', '@OUTDIR@', '--depfile', '@DEPFILE@'])

executable('tutorial', 'main.cpp', kernels, dependencies: runtime)

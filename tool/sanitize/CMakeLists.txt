set(decoder
  code/sites.cpp code/types.cpp decode/allocate.cpp decode/arithmetic.cpp decode/composite.cpp
  decode/control.cpp decode/declarations.cpp decode/emitter.cpp decode/extended.cpp
  decode/images.cpp decode/matrices.cpp decode/memory.cpp decode/subgroups.cpp decode/variables.cpp
  finding.cpp program.cpp)
set(machine
  machine/access.cpp machine/chain.cpp machine/control.cpp machine/images.cpp machine/launch.cpp
  machine/locate.cpp machine/ordering.cpp machine/registers.cpp machine/report.cpp
  machine/selections.cpp machine/shadow.cpp machine/subgroups.cpp machine/texels.cpp
  machine/values.cpp run.cpp)
shadergen_stage(sanitize
  SOURCES code/operations.cpp ${decoder} ${machine}
  USES shadergen_spirv shadergen::format
  HIDES shadergen_platform)

# The machine is always one unit, so that its steps inline into its loop.
set_target_properties(shadergen_sanitize PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${decoder} PROPERTIES UNITY_GROUP decoder)
set_source_files_properties(${machine} PROPERTIES UNITY_GROUP machine)

# The first two let loops over lanes vectorise, and the last gives every processor the same results.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(shadergen_sanitize PRIVATE
    -fno-math-errno -fno-trapping-math -ffp-contract=off)
endif()

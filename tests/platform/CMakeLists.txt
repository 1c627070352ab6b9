add_executable(platform_child child.cpp)
target_link_libraries(platform_child PRIVATE shadergen_platform)
target_compile_options(platform_child PRIVATE ${unoptimised})
shadergen_program(platform_child)
if(WIN32 AND CMAKE_CROSSCOMPILING_EMULATOR)
  target_compile_definitions(platform_child PRIVATE SHADERGEN_UNDER_WINE)
endif()

set(system posix)
if(WIN32)
  set(system windows)
endif()
shadergen_test(platform SOURCES arena_test.cpp files_test.cpp process_test.cpp ${system}_test.cpp)
target_compile_definitions(platform_test PRIVATE SHADERGEN_CHILD="$<TARGET_FILE:platform_child>")
add_dependencies(platform_test platform_child)

# Under the sanitizers, their own handlers take a crash.
if(NOT SHADERGEN_SANITIZE)
  set(variant "[^\n]*\n  note: in variant k_half")
  foreach(case "overflow;k.glsl: error: the shader compiler crashed${variant}"
               "abort;k.glsl: error: the shader compiler crashed${variant}"
               "spin;k.glsl: error: the GLSL compiler passed the limit of 1 s${variant}"
               "driver;the Vulkan driver crashed on k_half")
    list(POP_FRONT case action)
    add_test(NAME platform_child.${action} COMMAND platform_child ${action})
    set_tests_properties(platform_child.${action} PROPERTIES LABELS unit
                         PASS_REGULAR_EXPRESSION "${case}")
  endforeach()
endif()

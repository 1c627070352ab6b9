find_package(Vulkan REQUIRED)

add_executable(layer_scenarios
  binding_scenarios.cpp gpu.cpp main.cpp pipeline_scenarios.cpp queue_scenarios.cpp)
target_include_directories(layer_scenarios PRIVATE ${PROJECT_SOURCE_DIR}/tool)
target_link_libraries(layer_scenarios PRIVATE Vulkan::Vulkan Threads::Threads)
target_compile_options(layer_scenarios PRIVATE ${unoptimised})
shadergen_enable_warnings(layer_scenarios)

shadergen_program_test(layer_test)

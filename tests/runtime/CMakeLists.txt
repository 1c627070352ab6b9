# It links nothing that can open a device.
shadergen_test(format SOURCES device_info_test.cpp trace_text_test.cpp tuning_file_test.cpp
  USES shadergen::format)

shadergen_test(runtime SOURCES free_list_test.cpp types_test.cpp USES shadergen::runtime)
target_include_directories(runtime_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

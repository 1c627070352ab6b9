find_library(SHADERGEN_LAVAPIPE vulkan_lvp DOC "The driver that the mock driver wraps")
if(NOT SHADERGEN_LAVAPIPE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  shadergen_skipped_test(platforms "these tests need Linux and lavapipe")
  return()
endif()

add_library(mock_driver MODULE mock_driver.cpp mock_memory.cpp)
target_include_directories(mock_driver PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(mock_driver SYSTEM PRIVATE ${SHADERGEN_VULKAN_INCLUDE_DIR})
target_compile_definitions(mock_driver PRIVATE SHADERGEN_LAVAPIPE="${SHADERGEN_LAVAPIPE}")
target_compile_options(mock_driver PRIVATE -O0)
target_link_libraries(mock_driver PRIVATE ${CMAKE_DL_LIBS})
shadergen_enable_warnings(mock_driver)
set(manifest ${CMAKE_CURRENT_BINARY_DIR}/mock_driver.json)
file(GENERATE OUTPUT ${manifest} CONTENT [[{"file_format_version": "1.0.0",
  "ICD": {"library_path": "./$<TARGET_FILE_NAME:mock_driver>", "api_version": "1.1.0"}}]])
set_target_properties(mock_driver PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)

shadergen_test(mapped_memory INTEGRATION SOURCES mapped_memory_test.cpp USES shadergen_test_device)
target_compile_definitions(mapped_memory_test PRIVATE SHADERGEN_MOCK_DRIVER="${manifest}")
add_dependencies(mapped_memory_test mock_driver)

shadergen_program_test(minimal_device_test LABEL platforms
                       ENVIRONMENT SHADERGEN_MOCK_DRIVER=${manifest})
shadergen_program_test(cross_test LABEL platforms
                       ENVIRONMENT SHADERGEN_VULKAN_HEADERS=${SHADERGEN_VULKAN_INCLUDE_DIR})
shadergen_program_test(generator_test LABEL platforms
  ENVIRONMENT SHADERGEN_NEWEST_HEADERS=${PROJECT_SOURCE_DIR}/.toolchain-newest/include)

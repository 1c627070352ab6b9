include(${PROJECT_SOURCE_DIR}/cmake/toolchain.cmake)

add_subdirectory(base)
add_subdirectory(lang)

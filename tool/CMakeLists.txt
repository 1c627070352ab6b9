include(${PROJECT_SOURCE_DIR}/cmake/toolchain.cmake)

add_subdirectory(base)
add_subdirectory(lang)
add_subdirectory(dialect)
add_subdirectory(spec)
add_subdirectory(compile)
add_subdirectory(cache)

# Generated code carries a copy of the header-only view, so the generator holds its text.
set(view_headers "")
foreach(name types.hpp kernel.hpp arguments.hpp)
  set(path ${PROJECT_SOURCE_DIR}/runtime/include/shadergen/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  # MSVC takes 16,380 characters in one piece of a literal.
  string(REPLACE "\n\n" "\n)view\" R\"view(\n" text "${text}")
  string(APPEND view_headers "{\"${name}\", R\"view(${text})view\"},\n")
endforeach()
file(CONFIGURE OUTPUT view_headers.inc CONTENT "@view_headers@" @ONLY)

# A new emitter needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
shadergen_stage(emit
  SOURCES ${sources}
  USES shadergen_compile
  HIDES shadergen_ext::json shadergen_ext::zstd shadergen_optimize shadergen_ext::spirv_cross)
target_include_directories(shadergen_emit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

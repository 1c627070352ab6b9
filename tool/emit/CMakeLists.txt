# Generated code carries a copy of the header-only view, so the generator holds its text.
set(view_headers "")
foreach(name types.hpp kernel.hpp arguments.hpp)
  set(path ${PROJECT_SOURCE_DIR}/runtime/include/shadergen/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND view_headers "{\"${name}\", R\"view(${text})view\"},\n")
endforeach()
file(CONFIGURE OUTPUT view_headers.inc CONTENT "@view_headers@" @ONLY)

shadergen_stage(emit
  SOURCES cpp/blob.cpp cpp/choices.cpp cpp/cpp.cpp cpp/embed.cpp cpp/names.cpp cpp/op_header.cpp
          cpp/signature.cpp cpp/structs.cpp json/manifest.cpp kernel_faults.cpp
  USES shadergen_reflect
  HIDES nlohmann_json::nlohmann_json shadergen_ext::zstd)
target_include_directories(shadergen_emit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

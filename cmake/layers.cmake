# Keeps the generator's stages one-way. They share one include root, so linking alone would not stop
# a folder from including a later one's headers.

# Adds to `out` our targets that `target` links by `property`, and those that they pass on. Their
# private links count only with `private_too`.
function(_shadergen_linked target property private_too out)
  get_target_property(links ${target} ${property})
  if(private_too)
    list(TRANSFORM links REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  endif()
  list(TRANSFORM links REPLACE "^shadergen::" "shadergen_")
  list(FILTER links INCLUDE REGEX "^shadergen_[a-z_]+$")
  foreach(link IN LISTS links)
    if(NOT link IN_LIST ${out})
      list(APPEND ${out} ${link})
      _shadergen_linked(${link} INTERFACE_LINK_LIBRARIES ${private_too} ${out})
    endif()
  endforeach()
  set(${out} ${${out}} PARENT_SCOPE)
endfunction()

# Adds to `out` the targets of `folder` and of its subfolders, in the order of their declaration.
function(_shadergen_targets folder out)
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    _shadergen_targets(${subfolder} ${out})
  endforeach()
  get_directory_property(own DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  set(${out} ${${out}} ${own} PARENT_SCOPE)
endfunction()

# For the folders under the current one. Configuring fails if a target links a later one, or if one
# before `first_with_device` links the runtime. Building fails if a file includes a header of a
# folder that its own does not link.
function(shadergen_check_layers first_with_device)
  _shadergen_targets(${CMAKE_CURRENT_SOURCE_DIR} later)
  set(forbidden shadergen_runtime)
  set(rules "")
  foreach(target IN LISTS later)
    list(REMOVE_ITEM later ${target})
    get_target_property(folder ${target} SOURCE_DIR)
    cmake_path(RELATIVE_PATH folder OUTPUT_VARIABLE name)
    if(name MATCHES "^${first_with_device}")
      set(forbidden "")
    endif()
    set(linked "")
    _shadergen_linked(${target} LINK_LIBRARIES TRUE linked)
    foreach(link IN LISTS linked)
      if(link IN_LIST later OR link IN_LIST forbidden)
        message(FATAL_ERROR "${target} must not link ${link}: see docs/architecture.md")
      endif()
    endforeach()
    set(visible ${target})
    _shadergen_linked(${target} LINK_LIBRARIES FALSE visible)
    foreach(link IN LISTS visible)
      get_target_property(other ${link} SOURCE_DIR)
      string(APPEND rules "${folder} -> ${other}\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT layers.txt CONTENT "@rules@" @ONLY)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.[ch]pp)
  add_custom_command(OUTPUT layers.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DRULES=layers.txt
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked
    DEPENDS ${sources} ${CMAKE_CURRENT_BINARY_DIR}/layers.txt
    COMMENT "Checking that includes go one way"
    VERBATIM)
  add_custom_target(shadergen_layers ALL DEPENDS layers.checked)
endfunction()

# Runs at install time. It copies the licence notices of other projects' libraries from wherever
# the package manager that supplied each one keeps them.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Each of these sets `notices` to those of the package that `file` came with, if it is of its kind.

function(_shadergen_conda_notices file prefix)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${prefix})
  file(GLOB records ${prefix}/conda-meta/*.json)
  foreach(record IN LISTS records)
    file(READ ${record} text)
    string(FIND "${text}" "\"${file}\"" at)
    if(at GREATER_EQUAL 0)
      string(JSON package ERROR_VARIABLE ignored GET "${text}" extracted_package_dir)
      file(GLOB_RECURSE notices ${package}/info/licenses/* ${package}/share/licenses/*)
      set(notices ${notices} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_shadergen_debian_notices file)
  # The database may have /lib where the file is under /usr/lib.
  string(REGEX REPLACE "^/usr/" "/" older ${file})
  execute_process(COMMAND dpkg-query --search ${file} ${older} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:, ]+" package "${owner}")
  set(notices /usr/share/doc/${package}/copyright)
  if(package AND EXISTS ${notices})
    # It only points to the text of a common licence.
    file(READ ${notices} text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[-A-Za-z]+[0-9]*(\\.[0-9]+)*" common "${text}")
    file(GLOB notices ${notices} ${common})
    set(notices ${notices} PARENT_SCOPE)
  endif()
endfunction()

# For vcpkg; MSYS2, Arch and Fedora; and Homebrew and the Vulkan SDK.
function(_shadergen_notices_in prefix name)
  file(GLOB notices LIST_DIRECTORIES false ${prefix}/share/${name}/copyright
                                           ${prefix}/share/licenses/${name}/*)
  if(NOT notices)
    file(GLOB notices LIST_DIRECTORIES false ${prefix}/LICEN[CS]E* ${prefix}/COPYING*
                                             ${prefix}/Licenses/*)
  endif()
  set(notices ${notices} PARENT_SCOPE)
endfunction()

# `file` is any file of the library. `own_folder` holds what the user supplies, in a folder a library.
function(shadergen_install_notice name file own_folder destination)
  file(REAL_PATH ${file} file)
  string(REGEX REPLACE "^(.*)/([Ii]nclude|[Ll]ib|lib64|[Bb]in)/.*$" "\\1" prefix ${file})
  set(notices "")
  if(own_folder)
    file(GLOB notices LIST_DIRECTORIES false ${own_folder}/${name}/*)
  endif()
  if(NOT notices)
    _shadergen_conda_notices(${file} ${prefix})
  endif()
  if(NOT notices)
    _shadergen_debian_notices(${file})
  endif()
  if(NOT notices)
    _shadergen_notices_in(${prefix} ${name})
  endif()
  if(NOT notices)
    message(WARNING "No licence notice was found for ${file}. Before you pass this on, put one "
                    "in ${name}/ under a folder that SHADERGEN_NOTICES_DIR names.")
    return()
  endif()
  file(INSTALL ${notices} DESTINATION ${destination}/${name} FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()

cmake_policy(POP)

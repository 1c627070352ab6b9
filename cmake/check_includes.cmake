# Fails if a file under ROOT includes a header of another folder, unless RULES has the line
# "its folder -> that folder". A file's folder is the nearest one with a CMakeLists.txt.
# Also fails if a file outside platform/ goes to the operating system itself.
cmake_minimum_required(VERSION 3.22)

function(folder_of path out)
  cmake_path(GET path PARENT_PATH path)
  while(NOT EXISTS ${path}/CMakeLists.txt)
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${out} ${path} PARENT_SCOPE)
endfunction()

set(system_headers "#include <(sys/|(dlfcn|fcntl|io|poll|pthread|spawn|unistd|windows)\\.h|filesystem>)")
set(file_operations "(fs|filesystem)::(canonical|copy|create_|equivalent|exists|file_|is_|last_write|permissions")
string(APPEND file_operations "|proximate|read_|relative|remove|rename|status|symlink|weakly_|[a-z_]*directory_)")
set(path_to_text "generic_string\\(|(path|folder|filename\\(\\))\\.string\\(")

file(STRINGS ${RULES} rules ENCODING UTF-8)
file(GLOB_RECURSE sources ${ROOT}/*.[ch]pp)
foreach(source IN LISTS sources)
  folder_of(${source} own)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${ROOT} OUTPUT_VARIABLE name)
  file(STRINGS ${source} lines REGEX "${system_headers}|${file_operations}|${path_to_text}")
  if(lines AND NOT name MATCHES "^platform/")
    message(SEND_ERROR "${source} should use platform/bare/file_system.hpp or another header of "
                       "platform/, so that it works on every system:\n${lines}")
  endif()
  file(STRINGS ${source} headers REGEX "^#include \"[a-z_/]+\\.hpp\"")
  list(TRANSFORM headers REPLACE "^#include \"([^\"]+)\".*" "${ROOT}/\\1")
  foreach(header IN LISTS headers)
    if(EXISTS ${header})
      folder_of(${header} other)
      if(NOT "${own} -> ${other}" IN_LIST rules)
        message(SEND_ERROR "${source} includes ${header}, whose target it does not link")
      endif()
    endif()
  endforeach()
endforeach()

# shadergen::shadergen and shadergen::glslc, for a build that does not make the generator itself.

function(_shadergen_import_programs generator)
  cmake_path(GET generator PARENT_PATH folder)
  cmake_path(GET generator EXTENSION LAST_ONLY ending)
  add_executable(shadergen::shadergen IMPORTED GLOBAL)
  set_target_properties(shadergen::shadergen PROPERTIES IMPORTED_LOCATION ${generator})
  add_executable(shadergen::glslc IMPORTED GLOBAL)
  set_target_properties(shadergen::glslc PROPERTIES
                        IMPORTED_LOCATION ${folder}/shadergen-glslc${ending})
endfunction()

# Takes SHADERGEN_EXECUTABLE, or a shadergen of this version on the PATH, if there is one.
function(shadergen_find_generator version)
  find_program(SHADERGEN_EXECUTABLE shadergen NO_CMAKE_FIND_ROOT_PATH
               DOC "A shadergen that runs on this machine")
  if(NOT SHADERGEN_EXECUTABLE)
    return()
  endif()
  execute_process(COMMAND ${SHADERGEN_EXECUTABLE} --version OUTPUT_VARIABLE answer ERROR_QUIET)
  string(FIND "${answer}" "shadergen ${version} " at)
  if(NOT at EQUAL 0)
    message(WARNING "${SHADERGEN_EXECUTABLE} is not used: it does not run here as shadergen ${version}")
    unset(SHADERGEN_EXECUTABLE CACHE)
    return()
  endif()
  _shadergen_import_programs(${SHADERGEN_EXECUTABLE})
endfunction()

# Builds it from `source` with this machine's own compiler, once some kernels need it.
function(shadergen_build_generator source)
  include(ExternalProject)
  set(SHADERGEN_HOST_ARGS "" CACHE STRING "CMake arguments for the host's build of the generator")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/host)
  set(program ${folder}/bin/shadergen)
  if(CMAKE_HOST_WIN32)
    set(ending .exe)
  else()
    set(ending "")
  endif()
  # SDKs set these for the target.
  set(variables CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE)
  list(TRANSFORM variables PREPEND --unset=)
  ExternalProject_Add(shadergen_host
    SOURCE_DIR ${source}
    BINARY_DIR ${folder}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env ${variables}
      ${CMAKE_COMMAND} -S ${source} -B ${folder} -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_UNITY_BUILD=ON -DSHADERGEN_BUILD_TESTS=OFF
      ${SHADERGEN_HOST_ARGS}
    BUILD_COMMAND ${CMAKE_COMMAND} --build ${folder} --config Release --target shadergen_cli
    BUILD_BYPRODUCTS ${program}${ending} ${program}-glslc${ending}
    BUILD_ALWAYS ON
    INSTALL_COMMAND ""
    EXCLUDE_FROM_ALL ON)
  _shadergen_import_programs(${program}${ending})
  add_dependencies(shadergen::glslc shadergen_host)
  add_dependencies(shadergen::shadergen shadergen_host)
endfunction()

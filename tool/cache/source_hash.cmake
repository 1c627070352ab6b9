# Writes OUTPUT with a hash of the files listed in LIST, so that no build of the generator takes
# another's cache entries for its own.
file(STRINGS ${LIST} files ENCODING UTF-8)
foreach(file IN LISTS files)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
file(WRITE ${OUTPUT} "#pragma once\ninline constexpr const char* kSourceHash = \"${hash}\";\n")

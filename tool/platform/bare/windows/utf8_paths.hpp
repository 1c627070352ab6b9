// Under MinGW, a path gives its text as UTF-8. GCC 12.2, which Debian 12 has, takes text as
// Latin-1, though, and so garbles every name that is not ASCII. This makes it do what later
// versions do.
#pragma once

#include <filesystem>

#if defined(__MINGW32__) && defined(__GLIBCXX__) && _GLIBCXX_RELEASE == 12 && \
    __GLIBCXX__ <= 20220819
template <>
inline auto std::filesystem::path::_S_convert<char>(const char* first, const char* last) {
  return __detail::__wstr_from_utf8(std::string_view(first, last));
}
#endif

# A new dialect needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
shadergen_stage(dialects
  SOURCES ${sources}
  USES shadergen_lang)

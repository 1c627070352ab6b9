#include "base/source.hpp"

#include <gmock/gmock.h>

#include "base/diagnostic.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

TEST(Source, LineEndsAndAByteOrderMarkAreNormalised) {
  EXPECT_EQ(make_source("f", "\xEF\xBB\xBFx\r\ny\rz\r").text, "x\ny\nz\n");
}

TEST(Source, Utf16IsRefusedByName) {
  EXPECT_THAT(error_of([] { make_source("f", std::string("\xFF\xFEx\0", 4)); }),
              testing::HasSubstr("UTF-16"));
}

TEST(Source, AnErrorShowsItsLineWithACaretUnderTheCharacter) {
  const Source source{"f.glsl", "one\n\té = x;\n"};
  EXPECT_EQ(error_of([&] { fail(Position{&source, source.text.find('x')}, "no {}", "x"); }),
            "f.glsl:2:7: error: no x\n"
            "    2 | \té = x;\n"
            "      | \t    ^\n");
}

}  // namespace
}  // namespace shadergen::tool

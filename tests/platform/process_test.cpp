#include "platform/process.hpp"

#include <gmock/gmock.h>

#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

TEST(ChildProcess, GetsItsEnvironmentAndGivesItsStatus) {
  EXPECT_EQ(ChildProcess({{"sh", "-c", "exit $HOME"}, {{"HOME", "7"}}}).wait().code, 7);
  const ExitStatus killed = ChildProcess({{"sh", "-c", "kill -9 $$"}}).wait();
  EXPECT_EQ(killed.code, 137);
  EXPECT_EQ(killed.signal, "Killed");
  EXPECT_THAT(error_of([] { ChildProcess({{"no-such-program"}}); }),
              testing::HasSubstr("cannot start 'no-such-program': No such file"));
}

TEST(Channel, CarriesMessagesAndTellsSilenceFromAnEnd) {
  ChildProcess echo({.command = {"sh", "-c", "head -c 11 >&0"}, .with_channel = true});
  EXPECT_EQ(echo.channel().receive(Channel::Seconds(0.01)), std::nullopt);
  EXPECT_TRUE(echo.channel().has_timed_out());
  EXPECT_TRUE(echo.channel().send("abc"));
  EXPECT_EQ(echo.channel().receive(), "abc");
  EXPECT_EQ(echo.channel().receive(), std::nullopt);
  EXPECT_FALSE(echo.channel().has_timed_out());
  EXPECT_FALSE(echo.channel().send("abc"));
}

TEST(CommandText, QuotesWhatAShellWouldRead) {
  EXPECT_EQ(command_text({"a/b.yaml", "-DX=1", "", "it's $x"}),
            R"(a/b.yaml -DX=1 '' 'it'\''s $x')");
}

}  // namespace
}  // namespace shadergen::tool

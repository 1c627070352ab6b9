#include "platform/process.hpp"

#include <gmock/gmock.h>

#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

TEST(ChildProcess, GivesItsStatus) {
  const ExitStatus chosen = ChildProcess({{SHADERGEN_CHILD, "exit", "7"}}).wait();
  EXPECT_EQ(chosen.code, 7);
  EXPECT_EQ(chosen.signal, "");
  EXPECT_THAT(error_of([] { ChildProcess({{"no-such-program"}}); }),
              testing::HasSubstr("cannot start 'no-such-program': No such file"));
}

TEST(ChildProcess, GetsItsArgumentsAndEnvironmentAsTheyAre) {
  const std::vector<std::string> words{"",  "a b",    "é日本😀", R"(C:\dir\)", R"(a b\)",
                                       "*", "\"hi\"", "a\nb",    R"(\\"\ \\)", "%PATH%"};
  ProcessOptions options{{SHADERGEN_CHILD, "report"}, {{"GREETING", "grüß 你"}}, true};
  options.command.insert(options.command.end(), words.begin(), words.end());
  ChildProcess child(options);
  EXPECT_EQ(child.channel().receive(), "grüß 你");
  for (const std::string& word : words) EXPECT_EQ(child.channel().receive(), word);
}

TEST(Channel, CarriesMessagesAndTellsSilenceFromAnEnd) {
  ChildProcess echo({.command = {SHADERGEN_CHILD, "echo"}, .with_channel = true});
  EXPECT_EQ(echo.channel().receive(Channel::Seconds(0.01)), std::nullopt);
  EXPECT_TRUE(echo.channel().has_timed_out());
  const std::string message = std::string(5 << 20, '\n') + std::string("\0\r\x1a", 3);
  EXPECT_TRUE(echo.channel().send(message));
  EXPECT_TRUE(echo.channel().receive() == message);
  EXPECT_EQ(echo.channel().receive(), std::nullopt);
  EXPECT_FALSE(echo.channel().has_timed_out());
  EXPECT_FALSE(echo.channel().send("abc"));
}

}  // namespace
}  // namespace shadergen::tool

// Generated code, put through the C++ compiler.
#include <gmock/gmock.h>

#include <random>

#include "base/hash.hpp"
#include "emit/libraries.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

class Compiled : public testing::Test {
 protected:
  void write(const Library& library, const CppOptions& options = {}) {
    for (const auto& [path, bytes] : files_of(library, options))
      scratch.write("out/" + path, bytes);
  }
  // Gives what the command printed, and then "ok" or "failed".
  std::string shell(const std::string& command) {
    const int status = std::system(
        fmt::format("cd '{}' && ({}) >log 2>&1", scratch.root().string(), command).c_str());
    return scratch.read("log") + (status == 0 ? "ok" : "failed");
  }
  static std::string cxx(std::string_view flags) {
    return fmt::format("'{}' -std=c++20 -Wall -Wextra -Wshadow -Werror {}", SHADERGEN_CXX, flags);
  }

  Scratch scratch;
};

// Writes each kernel's module and source to stdout.
constexpr std::string_view kDump = R"(
  #include <cstdio>
  #include "kernels.base.hpp"
  int main() {
    for (const auto& kernel : kernels::library().kernels) {
      std::fwrite(kernel.spirv.data(), 4, kernel.spirv.size(), stdout);
      std::fwrite(kernel.source.data(), 1, kernel.source.size(), stdout);
    }
  })";

TEST_F(Compiled, EveryFormHoldsThirtyMegabytesAndAnAwkwardSource) {
  LibraryKernel kernel = kernel_of("big", "void main() {}");
  CompiledModule module = *kernel.module;
  std::mt19937 random(1);
  for (size_t i = 0; i < 7'500'000; ++i)
    module.spirv.push_back(i % 5 == 0 ? random() % 9999 : '1' << 8 | 3);
  kernel.module = std::make_shared<CompiledModule>(std::move(module));
  Expansion source;
  std::string& code = source.output.text;
  while (code.size() < 70'000) code += ")\" \\ ?\?/ \xc3\xa9 */\n";
  kernel.units = {{.text = std::make_shared<Expansion>(source)}};
  const std::string expected = std::string(bytes_of(std::span(kernel.module->spirv))) + code;
  const Library library = library_of_ops({{"big", {}, {kernel}}});

  write(library);
  scratch.write("dump.cpp", kDump);
  ASSERT_EQ(shell(cxx("-c -Iout dump.cpp")), "ok");
  for (CppOptions options :
       {CppOptions{}, {.compress = true}, {.bin_file = true}, {.portable = true}}) {
    options.embed_source = true;
    write(library, options);
    ASSERT_EQ(shell("ulimit -d 500000 && " + cxx("-c out/kernels.cpp")), "ok");
    ASSERT_EQ(shell(cxx("dump.o kernels.o -lzstd -o dump && ./dump >dumped")), "ok");
    EXPECT_TRUE(scratch.read("dumped") == expected)
        << options.compress << options.bin_file << options.portable;
  }

  // A member's size bounds its literal, which MSVC limits to 16,380 bytes.
  const std::string text = scratch.read("out/kernels.cpp");
  const std::string_view member = "  unsigned char piece_";
  size_t longest = 0;
  for (size_t at = text.find(member); at != std::string::npos; at = text.find(member, at + 1)) {
    longest = std::max<size_t>(longest, std::stoul(text.substr(text.find('[', at) + 1, 12)));
  }
  EXPECT_THAT(longest, testing::AllOf(testing::Gt(0), testing::Le(16'380)));
}

TEST_F(Compiled, ThePortableFormCanBeCompressed) {
  const LibraryKernel kernel = kernel_of("small", "void main() {}");
  write(library_of_ops({{"small", {}, {kernel}}}), {.compress = true, .portable = true});
  scratch.write("dump.cpp", kDump);
  ASSERT_EQ(shell(cxx("-Iout dump.cpp out/kernels.cpp -lzstd -o dump && ./dump >dumped")), "ok");
  EXPECT_EQ(scratch.read("dumped"), bytes_of(std::span(kernel.module->spirv)));
}

TEST_F(Compiled, TheBytesAreFoundWhenPathsAreRemapped) {
  write(scale_library(), {.bin_file = true});
  EXPECT_EQ(shell(cxx("-c -Iout -ffile-prefix-map=out=gone out/kernels.cpp")), "ok");
}

TEST_F(Compiled, LibrariesOfOneNameEachGetTheirOwnBytes) {
  for (const std::string space : {"first", "second"}) {
    Library library = library_of_ops({{space, {}, {kernel_of(space, "void main() {}")}}});
    library.cpp_namespace = space;
    for (const auto& [path, bytes] : files_of(library, {.bin_file = true}))
      scratch.write(fs::path(space) / path, bytes);
  }
  scratch.write("main.cpp", R"(
    #include <cstdio>
    #include "second/kernels.base.hpp"
    int main() { std::puts(second::library().kernels[0].name.data()); })");
  EXPECT_EQ(shell(cxx("-Ifirst -Isecond main.cpp second/kernels.cpp && ./a.out")), "second\nok");
}

TEST_F(Compiled, AnyNameBecomesCpp) {
  const std::string_view text = R"(
    #extension GL_EXT_scalar_block_layout : require
    struct Light { float Light; double power; float tail; };
    struct Choice { int delete; int delete_; int errno; };
    layout(binding = 0) buffer A { float new[]; };
    layout(binding = 1) buffer B { Choice push[]; };
    layout(scalar, binding = 2) uniform Arguments { Light Light_; float after; Light two[2]; } take;
    layout(constant_id = 0) const bool linux = true;
    layout(push_constant) uniform P { int Push; int std; int padding_8; vec4 auto; };
    void main() {})";
  LibraryKernel keyword =
      kernel_of("union", text, {{"variant", "union"}, {"3D", "a\"b\n"}, {"N", true}});
  CompiledModule renamed = *keyword.module;
  renamed.interface.bindings[0].name = "class";  // GLSL reserves the word; WGSL does not
  keyword.module = std::make_shared<CompiledModule>(renamed);
  Library library = library_of_ops(
      {{"union",
        {},
        {keyword, kernel_of("3x3", text,
                            {{"variant", "3x3"}, {"3D", "[1, 2]", "1x2"}, {"n", int64_t{-1}}})}},
       {"library", {}, {kernel_of("na\xc3\xafve", "void main() {}")}}});
  library.cpp_namespace = "my-app::int";
  write(library);
  scratch.write("use.cpp", R"(
    #include <cerrno>
    #include "kernels.hpp"
    namespace op = my_app::int_::union_;
    int main() {
      [[maybe_unused]] op::Arguments arguments{.class_ = {}, .spec = {.linux_ = false}};
      const auto kernel = op::get<op::Choice{.variant = op::Variant::_3x3, ._3d = decltype(op::Choice::_3d)::_1x2}>();
      return kernel.name() == "3x3" && my_app::int_::library_::get().name() == "na\xc3\xafve" ? 0 : 1;
    })");
  EXPECT_EQ(shell(cxx("-std=gnu++20 -Iout use.cpp out/kernels.cpp -o use && ./use")), "ok");
}

// Each struct asserts its own offsets and size, so that compiling it is the check.
TEST_F(Compiled, AnyBlockInAnyLayoutHasAStruct) {
  std::mt19937 random(1);
  const auto any_of = [&](std::initializer_list<const char*> words) {
    return std::data(words)[random() % words.size()];
  };
  const auto members = [&](char name, int structs) {
    std::string text;
    for (int i = 0; i < 3; ++i) {
      text += structs > 0 && random() % 2 == 0
                  ? fmt::format("S{}", random() % structs)
                  : any_of({"double", "uint8_t", "float16_t", "bool", "vec3", "u8vec3", "dvec2",
                            "mat3x2", "f16mat3"});
      text += fmt::format(" {}{}{}; ", name, i, any_of({"", "", "[1]", "[2][3]"}));
    }
    return text;
  };
  Library library = library_of_ops({});
  for (int i = 0; i < 30; ++i) {
    std::string text =
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n#extension "
        "GL_EXT_scalar_block_layout : require\n";
    for (int k = 0; k < 2; ++k) text += fmt::format("struct S{} {{ {} }};", k, members('m', k));
    for (int k = 0; const char* layout : {"std140", "std430, row_major", "scalar"}) {
      text += fmt::format("layout({}, binding = {}) buffer B{} {{ {} }};", layout, k, k,
                          members("abc"[k], 2));
      ++k;
    }
    const std::string name = fmt::format("op{}", i);
    library.ops.push_back({name, {}, {kernel_of(name, text + "void main() {}")}});
  }
  write(library);
  EXPECT_EQ(
      shell(cxx("-fsyntax-only -Iout -x c++ -include kernels.hpp /dev/null && grep -rq _last out")),
      "ok");
}

TEST_F(Compiled, AWrongCallDoesNotCompile) {
  write(scale_library());
  const auto compile = [&](std::string_view statement) {
    scratch.write("use.cpp", fmt::format(R"(
      #include "kernels/scale.hpp"
      using namespace kernels::scale;
      template <typename T> struct Buffer {{ using Element = T; shadergen::Resource resource() const; }};
      struct Other {{ int b; float a; }};
      void call(Arguments);
      void use() {{ {}; }})",
                                         statement));
    return shell(cxx("-fsyntax-only -Iout use.cpp"));
  };
  EXPECT_EQ(compile("get<Choice{.dtype = Dtype::int_}>(); call({.x = Buffer<int>(), .pairs = "
                    "Buffer<Pair>()})"),
            "ok");
  EXPECT_THAT(compile("get<Choice{.dtype = Dtype::int_, .width = 2}>()"),
              testing::HasSubstr("was not generated"));
  for (const char* wrong : {"call({.pears = Buffer<Pair>()})", "call({.pairs = Buffer<Other>()})",
                            "call({.points = Buffer<shadergen::Vec<float, 3>>()})"}) {
    EXPECT_THAT(compile(wrong), testing::EndsWith("failed")) << wrong;
  }
}

}  // namespace
}  // namespace shadergen::tool

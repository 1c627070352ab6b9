#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "emit/libraries.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

std::string manifest_of(const Library& library) { return emit_json({library, {}}).files[0].bytes; }

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Emit, EditingABodyChangesNoHeader) {
  const auto before = files_of(scale_library());
  const auto after =
      files_of(scale_library("points[TILE].x = float(double(count) / pairs[0].a); x[1] = y[2];"));
  for (const auto& [path, bytes] : before)
    EXPECT_EQ(bytes == after.at(path), path.ends_with(".hpp")) << path;
}

TEST(Emit, TheBaseHeaderChangesWithAnyOther) {
  Library library = scale_library();
  const std::string before = files_of(library).at("kernels.base.hpp");
  library.ops[0].kernels.pop_back();
  EXPECT_NE(files_of(library).at("kernels.base.hpp"), before);
  EXPECT_THAT(files_of(library).at("kernels/scale.hpp"),
              HasSubstr("#include \"../kernels.base.hpp\""));
}

TEST(Emit, TheBytesDependOnNoPlace) {
  Library moved = scale_library();
  for (LibraryKernel& kernel : moved.ops[0].kernels)
    kernel.defined_at.file = "/elsewhere/scale.yaml";
  EXPECT_EQ(files_of(moved, {.compress = true}), files_of(scale_library(), {.compress = true}));
  EXPECT_EQ(manifest_of(moved), manifest_of(scale_library()));
}

TEST(Emit, IdenticalModulesAreStoredOnce) {
  const Library library = scale_library();
  const std::string blob = kernel_tables(library);
  const auto& kernels = reinterpret_cast<const LibraryInfo*>(blob.data())->op("scale").kernels;
  EXPECT_EQ(kernels[0].spirv.data(), kernels[1].spirv.data());
  EXPECT_THAT(kernels[2].spirv.span(),
              testing::ElementsAreArray(library.ops[0].kernels[2].module->spirv));
  EXPECT_EQ(kernels[0].id[0], kernels[1].id[0]);
  EXPECT_NE(kernels[0].id[0], kernels[2].id[0]);
}

TEST(Emit, EveryOpAndKernelIsFoundByName) {
  Library library = library_of_ops({});
  const LibraryKernel model = kernel_of("", "void main() {}");
  for (int i = 0; i < 50; ++i) {
    if (i % 7 == 0) library.ops.push_back({fmt::format("op{}", i * 3 % 10)});
    library.ops.back().kernels.emplace_back(model).name = fmt::format("k{}", i * 17 % 50);
  }
  const std::string blob = kernel_tables(library);
  const auto& info = *reinterpret_cast<const LibraryInfo*>(blob.data());
  for (const OpInfo& op : info.ops) {
    EXPECT_EQ(detail::search(info.ops, info.ops_by_name, op.name.view()), &op);
    for (const KernelInfo& kernel : op.kernels) {
      EXPECT_EQ(info.try_kernel(kernel.name.view()), &kernel);
      EXPECT_EQ(detail::search(op.kernels, op.by_name, kernel.name.view()), &kernel);
    }
  }
  for (const char* missing : {"", "k1_", "z"}) EXPECT_EQ(info.try_kernel(missing), nullptr);
}

TEST(Emit, NamesThatCollideAreRefusedWithBothPlaces) {
  const std::array<std::string, 3> cases[] = {{"a-b", "a_b", "collide as C++ identifiers"},
                                              {"union", "union_", "collide as C++ identifiers"},
                                              {"Add", "add", "differ only in letter case"},
                                              {"add", "add", "two kernels are named 'add'"}};
  for (const auto& [first, second, why] : cases) {
    const Library library = library_of_ops(
        {{"op", {}, {kernel_of(first, "void main() {}"), kernel_of(second, "void main() {}")}}});
    EXPECT_THAT(error_of([&] { files_of(library); }),
                AllOf(HasSubstr(why), HasSubstr(first + ".yaml:1"), HasSubstr(second + ".yaml:1")));
  }
}

TEST(Emit, VariantsShareArgumentsUnlessLayoutsDiffer) {
  const auto variant = [](const std::string& name, std::string_view text) {
    return kernel_of(name, fmt::format("{} void main() {{}}", text), {{"variant", name}});
  };
  LibraryOp op{"op",
               {},
               {variant("plain",
                        "layout(binding = 0) buffer X { float x[]; };"
                        "layout(binding = 1) buffer Y { float y[]; };"
                        "layout(push_constant) uniform P { uint n; };"),
                variant("biased",
                        "layout(binding = 0) buffer X { int x[]; };"
                        "layout(binding = 1) buffer B { float bias[]; };"
                        "layout(binding = 2) buffer Y { float y[]; };")}};
  EXPECT_THAT(files_of(library_of_ops({op})).at("kernels/op.hpp"),
              AllOf(HasSubstr("Storage<> x{};\n  shadergen::Storage<float> bias{};\n  "
                              "shadergen::Storage<float> y{};"),
                    Not(HasSubstr("Arguments2"))));
  op.kernels.push_back(variant("other", "layout(push_constant) uniform P { float n; };"));
  EXPECT_THAT(files_of(library_of_ops({op})).at("kernels/op.hpp"),
              HasSubstr("struct Arguments2 {\n  Push2 push{};"));
}

TEST(Emit, TheManifestIsTheInterfaceAsData) {
  const auto kernel = nlohmann::json::parse(manifest_of(scale_library()))["ops"][0]["kernels"][1];
  EXPECT_EQ(kernel["choices"].dump(), R"({"DTYPE":"float","WIDTH":2})");
  EXPECT_EQ(kernel["constants"].dump(), R"([{"default":4,"id":0,"name":"TILE","type":"i32"}])");
  EXPECT_EQ(kernel["bindings"][1]["access"].dump(), "\"write\"");
  EXPECT_EQ(kernel["bindings"][3]["block"]["members"][0]["stride"].dump(), "16");
}

}  // namespace
}  // namespace shadergen::tool

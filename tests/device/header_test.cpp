#include "device/common.hpp"
#include "support/hooks.hpp"
#include "support/scratch.hpp"

namespace shadergen {
namespace {

using Header = DeviceTest;

TEST_F(Header, EveryFieldReachesTheShader) {
  namespace op = kernels::layouts;
  if (skips_without_features_of(device, op::get())) return;
  const op::Params params{
      .a = {{{1, 2, 3}, {4, 5, 6}}},
      .b = 7,
      .m = {{{8, 9, 10}, {11, 12, 13}, {14, 15, 16}}},
      .f = {17.0F, 18.0F, 19.0F, 20.0F},
      .flag = true,
      .scene = {.id = 22,
                .lights = {{{.colour = {23, 24, 25}, .power = 26, .size = {27, 28}},
                            {.colour = {29, 30, 31}, .power = 32, .size = {33, 34}}}}},
      .rows = {{{35, 38}, {36, 39}, {37, 40}}}};
  const auto lamps = device.upload(
      std::vector<op::Light>{{.colour = {41, 42, 43}, .power = 44, .size = {45, 46}},
                             {.colour = {47, 48, 49}, .power = 50, .size = {51, 52}}});
  const auto narrow = device.upload(std::vector<op::Narrow>{
      {.h = 53.0F, .hv = {54.0F, 55.0F, 56.0F}, .wide = int64_t{57} << 32}});
  const auto in_buffer = device.upload(std::vector{params});
  for (const Uniform<op::Params>& uniform : {Uniform(params), Uniform<op::Params>(in_buffer)}) {
    const auto seen = poisoned<float>(device, 61);
    device.record()
        .dispatch(op::get(),
                  {.params = uniform,
                   .lamps = lamps,
                   .narrow = narrow,
                   .seen = seen,
                   .push = {.first = 58, .second = {59, 60, 61}}},
                  Groups{1})
        .submit();
    EXPECT_EQ(device.download(seen), counting<float>(61, 1));
  }
}

TEST_F(Header, AVariantIsChosenAtCompileTimeOrAtRunTime) {
  namespace op = kernels::scale;
  EXPECT_EQ(op::get<op::Choice{.dtype = op::Dtype::half}>().name(), "scale_half");
  EXPECT_EQ(op::named("scale_float").name(), "scale_float");
  EXPECT_EQ(refusal_of([] { op::named("scale_int"); }),
            "scale has no kernel 'scale_int'; there are: scale_float, scale_half");
  EXPECT_THAT(refusal_of([] { kernels::constant::find({.n = 0}); }),
              HasSubstr("no such variant; there are: constant_1,"));

  if (skips_without_features_of(device, op::named("scale_half"))) return;
  const auto x = device.upload(std::vector<Half>{1.0F, 2.0F, 3.0F});
  const auto y = poisoned<Half>(device, 3);
  device.record()
      .dispatch(op::find({.dtype = op::Dtype::half}), {.x = x, .y = y, .push = {3, 0.5F}},
                Threads{3})
      .submit();
  EXPECT_THAT(device.download(y), ElementsAre(0.5F, 1.0F, 1.5F));
}

TEST_F(Header, EachSetOfConstantsHasItsPipeline) {
  const auto y = device.buffer<float>(1);
  const auto run = [&](const kernels::tiled::Spec& spec) {
    device.record().dispatch(kernels::tiled::get(), {.y = y, .spec = spec}, Groups{1}).submit();
    return device.download(y)[0];
  };
  EXPECT_EQ(run({}), 1008);
  const std::size_t pipelines = device.statistics().pipelines;
  EXPECT_EQ(run({.TILE = 4}), 1008);
  EXPECT_EQ(device.statistics().pipelines, pipelines);
  EXPECT_EQ(run({.local_size_x = 3, .TILE = 10, .GAIN = 0.5F, .NEGATE = true}), -3010);
}

TEST_F(Header, ARequiredSubgroupSizeIsGivenOrRefused) {
  if (skips_without(device, {"subgroupArithmetic"})) return;
  int ran = 0;
  for (const auto& variant : kernels::subgroups::kVariants) {
    const auto kernel = kernels::subgroups::find(variant.choice);
    if (!device.supports(kernel)) {
      EXPECT_THAT(device.why_unsupported(kernel), HasSubstr("needs subgroups of"));
      continue;
    }
    const auto lanes = poisoned<uint32_t>(device, 64);
    device.record().dispatch(kernel, {.lanes = lanes}, Groups{1}).submit();
    EXPECT_THAT(device.download(lanes), Each(variant.choice.subgroup_size));
    ++ran;
  }
  EXPECT_GT(ran, 0);
}

TEST(Pipelines, OnlyTheKernelThatIsUsedGetsOneAndABadCacheFileIsIgnored) {
  const tool::Scratch scratch;
  const auto run = [&] {
    DeviceOptions options = checked_options();
    options.pipeline_cache = (scratch / "cache").string();
    Device device(options);
    const auto y = device.buffer<int32_t>(1);
    device.record().dispatch(kernels::constant::find({.n = 123}), {.y = y}, Groups{1}).submit();
    EXPECT_THAT(device.download(y), ElementsAre(123));
    EXPECT_EQ(device.statistics().pipelines, 1);
    return device.statistics().pipeline_cache_bytes;
  };
  ASSERT_EQ(std::size(kernels::constant::kVariants), 200);
  EXPECT_EQ(run(), 0);
  EXPECT_GT(run(), 0);

  const tool::fs::path file = tool::fs::directory_iterator(scratch / "cache")->path();
  const std::string good = tool::read_file(file);
  std::string altered = good;
  altered.back() ^= 1;
  std::string foreign = good;
  foreign[foreign.find_first_of("0123456789")] ^= 1;  // the vendor
  for (const std::string& bad :
       {altered, foreign, good.substr(0, good.size() - 1), std::string()}) {
    tool::write_file(file, bad);
    EXPECT_EQ(run(), 0);
  }
}

TEST(Pipelines, ACacheThatCannotBeWrittenSaysSoUntilItCanBe) {
  const tool::Scratch scratch;
  Device device({.pipeline_cache = scratch.write("cache", "a file in the way").string()});
  device.prepare(kernels::increment::get());
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_THAT(refusal_of([&] { device.save_pipeline_cache(); }), HasSubstr("cannot write"));
  }
  tool::fs::remove(scratch / "cache");
  device.save_pipeline_cache();
  EXPECT_FALSE(tool::fs::is_empty(scratch / "cache"));
}

TEST(Pipelines, ACacheFileOfAnotherDriverIsIgnored) {
  const tool::Scratch scratch;
  AdoptedDevice handles = checked_device().handles();
  handles.pipeline_cache = scratch.root().string();
  Device(handles).prepare(kernels::increment::get());
  const auto bytes_read = [&](void (*disguise)(VkPhysicalDeviceProperties&)) {
    const auto hook = [=](std::string_view name, PFN_vkVoidFunction function) {
      if (name != "vkGetPhysicalDeviceProperties") return function;
      return wrap<PFN_vkGetPhysicalDeviceProperties>(function, [=](auto real, auto gpu, auto* out) {
        real(gpu, out);
        disguise(*out);
      });
    };
    return Device(hooked(handles, hook)).statistics().pipeline_cache_bytes;
  };
  EXPECT_GT(bytes_read([](VkPhysicalDeviceProperties&) {}), 0);
  EXPECT_EQ(bytes_read([](VkPhysicalDeviceProperties& device) { ++device.driverVersion; }), 0);
  EXPECT_EQ(bytes_read([](VkPhysicalDeviceProperties& device) { ++device.pipelineCacheUUID[15]; }),
            0);
}

}  // namespace
}  // namespace shadergen

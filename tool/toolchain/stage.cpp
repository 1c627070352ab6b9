#include "toolchain/stage.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/ranges.h>
#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace shadergen::tool {
namespace {

constexpr auto kSpellings = std::to_array<StageSpelling>({
    {Stage::compute, "compute", "comp"},
    {Stage::vertex, "vertex", "vert"},
    {Stage::fragment, "fragment", "frag"},
    {Stage::tess_control, "tesscontrol", "tesc"},
    {Stage::tess_evaluation, "tesseval", "tese"},
    {Stage::geometry, "geometry", "geom"},
    {Stage::task, "task", "task"},
    {Stage::mesh, "mesh", "mesh"},
    {Stage::ray_generation, "raygen", "rgen"},
    {Stage::any_hit, "anyhit", "rahit"},
    {Stage::closest_hit, "closest", "rchit"},
    {Stage::miss, "miss", "rmiss"},
    {Stage::intersection, "intersect", "rint"},
    {Stage::callable, "callable", "rcall"},
});

}  // namespace

std::span<const StageSpelling> stage_spellings() { return kSpellings; }

const StageSpelling& spelling_of(Stage stage) {
  return *std::ranges::find(kSpellings, stage, &StageSpelling::stage);
}

Stage stage_of(spirv::ExecutionModel model) {
  using enum spirv::ExecutionModel;
  // clang-format off
  switch (model) {
    case GLCompute: return Stage::compute;
    case Vertex: return Stage::vertex;
    case Fragment: return Stage::fragment;
    case TessellationControl: return Stage::tess_control;
    case TessellationEvaluation: return Stage::tess_evaluation;
    case Geometry: return Stage::geometry;
    case TaskEXT: case TaskNV: return Stage::task;
    case MeshEXT: case MeshNV: return Stage::mesh;
    case RayGenerationKHR: return Stage::ray_generation;
    case AnyHitKHR: return Stage::any_hit;
    case ClosestHitKHR: return Stage::closest_hit;
    case MissKHR: return Stage::miss;
    case IntersectionKHR: return Stage::intersection;
    case CallableKHR: return Stage::callable;
    default: fail(Location{}, "the module is not a shader for Vulkan");
  }
  // clang-format on
}

Stage parse_stage(std::string_view word, const Location& where) {
  std::vector<std::string_view> known;
  for (const StageSpelling& spelling : kSpellings) {
    if (word == spelling.pragma || word == spelling.ending) return spelling.stage;
    known.push_back(spelling.pragma);
  }
  fail(where, "'{}' is not a stage; the stages are {}", word,
       fmt::to_string(fmt::join(known, ", ")));
}

}  // namespace shadergen::tool

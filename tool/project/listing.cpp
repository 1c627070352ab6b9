#include "project/listing.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

using ListingJson = nlohmann::ordered_json;

ListingJson json_of(const lang::Value& value, lang::Budget& budget, size_t depth = 0) {
  using Kind = lang::Value::Kind;
  lang::check_recursion(depth);
  budget.spend(2);  // one to visit the value, and one to make its JSON
  ListingJson json;
  if (value.is(Kind::boolean)) {
    json = value.truthy();
  } else if (value.is(Kind::integer)) {
    json = value.integer();
  } else if (value.is(Kind::real) && std::isfinite(value.real())) {
    json = value.real();
  } else if (value.is(Kind::sequence)) {
    json = ListingJson::array();
    for (const lang::Value& item : value.sequence().items)
      json.push_back(json_of(item, budget, depth + 1));
  } else if (value.is(Kind::dict)) {
    json = ListingJson::object();
    for (const auto& [key, item] : value.dict().entries)
      json[to_text(key, budget)] = json_of(item, budget, depth + 1);
  } else if (!value.is(Kind::none)) {
    json = to_text(value, budget);
  }
  return json;
}

}  // namespace

std::string listing_as_lines(const Plan& plan) {
  std::string text;
  for (const Job& job : plan.jobs) {
    for (const PlannedKernel& kernel : job.kernels) text += kernel.name + '\n';
  }
  return text;
}

std::string listing_as_json(const Plan& plan) {
  ListingJson kernels = ListingJson::array();
  for (const Job& job : plan.jobs) {
    for (const PlannedKernel& kernel : job.kernels) {
      lang::Budget budget;
      ListingJson& entry = kernels.emplace_back();
      entry["name"] = kernel.name;
      entry["op"] = kernel.own_op.empty() ? job.owner->op.name : kernel.own_op;
      entry["source"] = job.owner->source->path;
      entry["language"] = job.owner->language == Language::wgsl ? "wgsl" : "glsl";
      if (kernel.entry_is_choice || !kernel.own_op.empty()) entry["entry"] = kernel.entry;
      entry["params"] = json_of(lang::dict_of(job.variant->params), budget);
    }
  }
  return kernels.dump(2, ' ', false, ListingJson::error_handler_t::replace) + '\n';
}

}  // namespace shadergen::tool

#include <algorithm>

#include <fmt/ranges.h>

#include "sanitize/machine/machine.hpp"

// The words of every finding that is more than one sentence of its step's.
namespace shadergen::tool::sanitize {
namespace {

// Replaces each {} with the next number. Names from the module may hold any other braces.
std::string with_numbers(std::string text, const std::function<int64_t(size_t)>& number,
                         size_t count) {
  for (size_t i = 0, at = 0; i < count && (at = text.find("{}", at)) != std::string::npos; ++i) {
    text.replace(at, 2, std::to_string(number(i)));
  }
  return text;
}

std::string texel_text(const View& view, int64_t x, int64_t y, int64_t z, int64_t level) {
  return fmt::format("texel ({}, {}, {}){} of {}", x, y, z,
                     level != 0 ? fmt::format(" of level {}", level) : "", view.name);
}

std::string texel_at_offset(const View& view, uint64_t offset) {
  const Image& image = *view.descriptor->image;
  const uint64_t texel = offset / facts(image.format).texel_bytes();
  uint32_t level = 0;
  while (level + 1 < image.levels && mip_level(image, level + 1).first <= texel) ++level;
  const auto [size, first] = mip_level(image, level);
  const auto number = static_cast<int64_t>(texel - first);
  return texel_text(view, number % size[0], number / size[0] % size[1], number / size[0] / size[1],
                    level);
}

}  // namespace

void Machine::report(Kind kind, uint32_t site, std::optional<uint32_t> other_site,
                     const std::function<void(Finding&)>& describe) {
  if (!reported_.emplace(kind, site, other_site.value_or(site)).second) return;
  const Sites& sites = code_.sites;
  if (sites.allows(site, kind) || (other_site && sites.allows(*other_site, kind))) return;
  Finding finding{.kind = kind, .site = sites[site]};
  std::set<std::string> places{sites.key(site)};
  if (kind == Kind::data_race) places.insert(sites.key(*other_site));
  finding.key = fmt::format("{} at {}", name_of(kind), fmt::join(places, " and "));
  describe(finding);
  findings.push_back({ordinal_, std::move(finding)});
}

std::string Machine::who(uint32_t lane, uint64_t ordinal) const {
  const auto [x, y, z] = code_.workgroup_size;
  return fmt::format("invocation ({}, {}, {}) of workgroup ({})", lane % x, lane / x % y,
                     lane / x / y, fmt::join(launch_.grid[ordinal], ", "));
}

std::string_view Machine::verb_of(Use use) {
  constexpr std::string_view kVerbs[] = {"reads", "writes", "atomically reads",
                                         "atomically writes"};
  return kVerbs[static_cast<size_t>(use)];
}

std::string Machine::memory_text(const View& view) {
  if (view.descriptor != nullptr) {
    return view.memory != nullptr && !view.memory->name.empty()
               ? fmt::format("'{}'", view.memory->name)
               : "the buffer";
  }
  if (view.origins != nullptr || view.memory != nullptr) {
    return view.name.empty() ? "the buffer" : fmt::format("'{}'", view.name);
  }
  return view.data != nullptr ? "the push data" : "nothing is bound there, so it";
}

// What the step is now touching or checking in that lane.
std::string Machine::target_text(const Step& step, uint32_t lane) {
  const auto number_from = [&](size_t first) {
    return [=, this, &step](size_t i) { return operand(step, first + i).signed_at(lane); };
  };
  if (step.action == Action::check) {
    return with_numbers(code_.messages[step.detail].text, number_from(1), step.operands - 1);
  }
  if (step.action >= Action::image_read && step.action <= Action::image_sample) {
    const View& view = views_[operand(step, 0)[lane]];
    if (step.action == Action::image_sample) return std::string(view.name);
    const auto at = number_from(1);
    return texel_text(view, at(0), at(1), at(2), at(3));
  }
  const Access& access = code_.accesses[step.detail];
  return with_numbers(access.name, number_from(access.space == Space::local ? 0 : 1),
                      access.indices.size());
}

Kind Machine::kind_of(const Undefined& undefined) const {
  const Action action = code_.steps[undefined.step].action;
  if (action == Action::poison || action == Action::shuffle) return Kind::undefined_operation;
  const bool is_image = action >= Action::image_read && action <= Action::image_sample;
  return is_image && PackedTexel::is_one(undefined.detail) ? Kind::out_of_bounds
                                                           : Kind::uninitialised_read;
}

// What the invocation did that gave an undefined value.
std::string Machine::origin_text(const Undefined& undefined) const {
  const Step& step = code_.steps[undefined.step];
  const View& view = views_[std::min<size_t>(undefined.view, views_.size() - 1)];
  const auto number = static_cast<int64_t>(undefined.detail);
  std::string name;
  if (step.action == Action::poison) {
    return with_numbers(code_.messages[step.detail].text, [&](size_t) { return number; }, 1);
  }
  if (step.action == Action::shuffle) {
    return fmt::format("takes a value from invocation {} of its subgroup of {}, which {}", number,
                       code_.subgroup_size,
                       undefined.detail < code_.subgroup_size ? "is not active" : "does not exist");
  }
  if (kind_of(undefined) == Kind::out_of_bounds) {
    const auto [x, y, z, level] = PackedTexel(undefined.detail).coordinates();
    const bool is_bound = view.memory != nullptr && view.descriptor->image;
    return fmt::format(
        "{} {}, {}", step.action == Action::image_read ? "reads" : "writes",
        texel_text(view, x, y, z, level),
        is_bound ? fmt::format("which is {}",
                               fmt::join(mip_level(*view.descriptor->image, 0).size, " x "))
                 : "but no image is bound");
  }
  if (step.action == Action::image_read || step.action == Action::image_sample) {
    name = texel_at_offset(view, undefined.detail);
  } else if (step.action == Action::load || step.action == Action::atomic) {
    // The indices are gone by now, but each stride is a multiple of the later ones' spans.
    const Access& access = code_.accesses[step.detail];
    int64_t rest = number - access.offset;
    const auto index = [&](size_t i) {
      const int64_t stride = std::max<int64_t>(access.indices[i].stride, 1);
      return std::exchange(rest, rest % stride) / stride;
    };
    name = access.space == Space::address ? fmt::format("byte {} of {}", number, memory_text(view))
                                          : with_numbers(access.name, index, access.indices.size());
  } else {
    const RegisterInfo& info = code_.register_info[undefined.detail];
    const Variable& variable = code_.variables[info.variable];
    if (variable.name.empty()) return "uses a value that was never set";
    name = variable.name + scalar_text(*variable.type, info.scalar);
  }
  return fmt::format("reads {}, which nothing has written", name);
}

void Machine::report_uses(const Step& step, const Register& reg, std::string_view use) {
  uint32_t last_origin = UINT32_MAX;
  for (const uint16_t lane : active_.lanes) {
    const Undefined undefined = reg.undefined(lane);
    if (undefined.bits != 0 && std::exchange(last_origin, undefined.step) != undefined.step) {
      report_use(step, undefined, use);
    }
  }
}

// With a lane, `use` goes on with what the step writes there.
void Machine::report_use(const Step& step, const Undefined& undefined, std::string_view use,
                         std::optional<uint32_t> lane) {
  const Step& origin = code_.steps[undefined.step];
  // An OpUndef is all that an optimiser leaves of a variable, and it has no line.
  const bool is_nameless =
      origin.action <= Action::load_local && origin.action >= Action::read &&
      code_.variables[code_.register_info[undefined.detail].variable].name.empty();
  report(
      kind_of(undefined), is_nameless ? step.site : origin.site, step.site, [&](Finding& finding) {
        finding.text = who(undefined.lane) + ' ' + origin_text(undefined);
        finding.notes.push_back(
            {code_.sites[step.site],
             fmt::format("here what comes of it {}{}", use, lane ? target_text(step, *lane) : "")});
      });
}

void Machine::report_access(const Step& step, uint32_t lane, Kind kind,
                            const std::function<std::string()>& reason) {
  report(kind, step.site, {}, [&](Finding& finding) {
    const Access& access = code_.accesses[step.detail];
    const Use use = access.space != Space::local         ? code_.accessors[access.accessor].use
                    : step.action == Action::store_local ? Use::write
                                                         : Use::read;
    finding.text =
        fmt::format("{} {} {}, {}", who(lane), verb_of(use), target_text(step, lane), reason());
  });
}

void Machine::report_race(const Step& step, uint32_t accessor, uint32_t lane, const View& view,
                          Record other, bool same_value) {
  const Accessor& mine = code_.accessors[accessor];
  const Accessor& theirs = code_.accessors[accessor_of(other)];
  const Reach apart = !ordering_.is_own(other)                          ? Reach::device
                      : ordering_.in_one_subgroup(lane_of(other), lane) ? Reach::subgroup
                                                                        : Reach::workgroup;
  const bool both_atomic = mine.use >= Use::atomic_read && theirs.use >= Use::atomic_read;
  if (both_atomic && std::min(mine.scope, theirs.scope) >= apart) return;
  // What workgroups that share bytes find depends on their order.
  if (apart == Reach::device && launch_.is_parallel) launch_.restart_in_order();
  if (same_value && theirs.use == Use::write) return;
  report(Kind::data_race, step.site, theirs.site, [&](Finding& finding) {
    uint64_t ordinal = ordinal_;
    if (apart == Reach::device) {
      const auto& history = launch_.history[other >> kMachineShift];
      ordinal = std::prev(std::ranges::upper_bound(history, std::pair(other, UINT64_MAX)))->second;
    }
    const Storage storage = view.shadow->settings().storage;
    const std::string_view why = both_atomic ? "and the scope of the atomics does not take in both"
                                 : apart == Reach::device ? "and nothing orders the two workgroups"
                                 : storage == Storage::shared ? "with no barrier between them"
                                 : storage == Storage::image
                                     ? "with no barrier on images between them"
                                     : "with no barrier on buffers between them";
    finding.text = fmt::format("{} {} {}, which another {}, {}", who(lane), verb_of(mine.use),
                               target_text(step, lane), verb_of(theirs.use), why);
    finding.notes.push_back(
        {code_.sites[theirs.site],
         fmt::format("{} {} it here", who(lane_of(other), ordinal), verb_of(theirs.use))});
  });
}

void Machine::report_divergence(const Step& step) {
  report(Kind::divergent_barrier, step.site, {}, [&](Finding& finding) {
    finding.text =
        fmt::format("only {} of the {} invocations reach this barrier together, such as {}",
                    active_.lanes.size(), all_lanes_.size(), who(active_.lanes.front()));
    if (first_to_leave_) {
      finding.notes.push_back({code_.sites[first_to_leave_->second],
                               who(first_to_leave_->first) + " has returned here"});
    } else {
      const Pending& other = pending_.back();
      finding.notes.push_back(
          {code_.sites[other.site], who(waiting_[other.block].front()) + " went another way here"});
    }
  });
}

void Machine::report_endless(const Step& step) {
  // It may be waiting for a workgroup that was left out.
  if (has_waited_ && code_.polls_storage && !launch_.grid.is_whole()) return;
  report(Kind::endless_loop, step.site, {}, [&](Finding& finding) {
    if (chain_.spin && chain_.spin->repeats != 0) {
      finding.text =
          fmt::format("{} waits for ever, while chain_counter is chain_count{:+}",
                      who(chain_.spin->lane), int64_t{chain_.spin->seen} - launch_.chain->count);
      return;
    }
    finding.text = fmt::format("{} is still in this loop after its workgroup's {} iterations",
                               who(active_.lanes.front()), launch_.options.max_steps);
  });
}

}  // namespace shadergen::tool::sanitize

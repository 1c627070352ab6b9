#include "template/dialects/expansion.hpp"

#include <algorithm>

namespace shadergen::tool {
namespace {

// The first origin that starts after `offset`.
template <typename Origins>
auto origin_after(Origins& origins, size_t offset) {
  return std::ranges::upper_bound(origins, offset, {}, &Expansion::Origin::start);
}

}  // namespace

void Expansion::append(std::string_view text, Position from, bool verbatim, size_t inclusion) {
  if (text.empty()) return;
  origins.push_back({output.text.size(), from, verbatim, inclusion});
  output.text += text;
}

size_t Expansion::Excerpts::inclusion_at(size_t offset) const {
  const auto later = origin_after(from.origins, offset);
  const size_t own = later == from.origins.begin() ? 0 : std::prev(later)->inclusion;
  return own != 0 ? first + own : outer;
}

Expansion::Excerpts Expansion::excerpts_of(const Expansion& other, size_t outer) {
  const Excerpts excerpts{other, outer, inclusions.size()};
  for (const Inclusion& own : other.inclusions) {
    inclusions.push_back({own.where, own.outer != 0 ? excerpts.first + own.outer : outer});
  }
  return excerpts;
}

void Expansion::append(const Excerpts& excerpts, size_t begin, size_t end) {
  const Expansion& from = excerpts.from;
  for (auto later = origin_after(from.origins, begin); begin < end; ++later) {
    const bool is_last = later == from.origins.end() || later->start >= end;
    const size_t stop = is_last ? end : later->start;
    append(std::string_view(from.output.text).substr(begin, stop - begin), from.position_of(begin),
           std::prev(later)->verbatim, excerpts.inclusion_at(begin));
    if (is_last) return;
    begin = stop;
  }
}

void Expansion::insert(size_t offset, std::string_view text) {
  auto later = origin_after(origins, offset);
  if (later != origins.begin()) {
    Origin rest = *std::prev(later);
    rest.from = position_of(offset);
    rest.start = offset;
    Origin added = rest;
    added.verbatim = false;
    later = origins.insert(later, {added, rest}) + 1;
  }
  for (; later != origins.end(); ++later) later->start += text.size();
  output.text.insert(offset, text);
}

Position Expansion::position_of(size_t offset) const {
  const auto later = origin_after(origins, offset);
  if (later == origins.begin()) return {&output, 0};
  const Origin& origin = *std::prev(later);
  return {origin.from.source, origin.from.offset + (origin.verbatim ? offset - origin.start : 0)};
}

std::vector<Note> Expansion::include_chain(size_t offset) const {
  std::vector<Note> notes;
  const auto later = origin_after(origins, offset);
  for (size_t link = later == origins.begin() ? 0 : std::prev(later)->inclusion; link != 0;
       link = inclusions[link - 1].outer) {
    notes.push_back({inclusions[link - 1].where.locate(), "included from here"});
  }
  return notes;
}

}  // namespace shadergen::tool

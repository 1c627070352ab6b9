#include <algorithm>
#include <cmath>
#include <cstring>

#include "sanitize/machine/machine.hpp"

namespace shadergen::tool::sanitize {
namespace {

using Coordinates = std::array<int64_t, 3>;

const Image* image_of(const View& view) {
  return view.memory != nullptr && view.descriptor->image ? &*view.descriptor->image : nullptr;
}

std::optional<uint64_t> texel_number(const MipLevel& level, const Coordinates& at) {
  for (size_t axis = 0; axis < at.size(); ++axis) {
    if (at[axis] < 0 || at[axis] >= level.size[axis]) return std::nullopt;
  }
  return level.first + at[0] + level.size[0] * (at[1] + level.size[1] * at[2]);
}

float as_float(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

int64_t to_coordinate(float position) {
  return std::isnan(position) ? 0 : static_cast<int64_t>(std::clamp(position, -0x1p31F, 0x1p31F));
}

// Outside the image only for a border.
int64_t wrap(int64_t at, int64_t size, AddressMode mode) {
  const auto modulo = [](int64_t a, int64_t b) { return (a % b + b) % b; };
  const auto mirror = [](int64_t a) { return a >= 0 ? a : -1 - a; };
  switch (mode) {
    case AddressMode::repeat:
      return modulo(at, size);
    case AddressMode::mirrored_repeat:
      return size - 1 - mirror(modulo(at, 2 * size) - size);
    case AddressMode::clamp_to_edge:
      return std::clamp<int64_t>(at, 0, size - 1);
    case AddressMode::mirror_clamp_to_edge:
      return std::min(mirror(at), size - 1);
    default:
      return at;
  }
}

Channels border_of(const Sampler& sampler, Format format) {
  constexpr std::array<std::byte, 16> kZero{};
  Channels channels = decode_texel(format, kZero.data());
  for (uint32_t i = 0; i < channel_count(format); ++i) {
    channels[i] = facts(format).kind == 'f' ? std::bit_cast<uint32_t>(sampler.border[i])
                                            : to_coordinate(sampler.border[i]);
  }
  return channels;
}

void add_weighted(Channels& sum, const Channels& more, float weight) {
  for (size_t i = 0; i < sum.size(); ++i) {
    sum[i] = std::bit_cast<uint32_t>(as_float(sum[i]) + weight * as_float(more[i]));
  }
}

}  // namespace

// Of a step whose operands start with a view, three coordinates and a level.
std::optional<uint64_t> Machine::find_texel(const Step& step, uint32_t lane) {
  const Image* image = image_of(views_[operand(step, 0)[lane]]);
  const uint64_t level = operand(step, 4)[lane];
  if (image == nullptr || level >= image->levels) return std::nullopt;
  return texel_number(mip_level(*image, spirv::word(level)),
                      {operand(step, 1).signed_at(lane), operand(step, 2).signed_at(lane),
                       operand(step, 3).signed_at(lane)});
}

// With no bits if the access is robust.
Undefined Machine::outside_image(const Step& step, uint32_t lane) {
  const uint32_t view = spirv::word(operand(step, 0)[lane]);
  const PackedTexel texel({operand(step, 1).signed_at(lane), operand(step, 2).signed_at(lane),
                           operand(step, 3).signed_at(lane), operand(step, 4).signed_at(lane)});
  return made_by(step, lane, views_[view].robust ? 0 : UINT64_MAX, texel.bits, view);
}

void Machine::report_outside_image(const Step& step, uint32_t lane) {
  const Undefined outside = outside_image(step, lane);
  if (outside.bits == 0) return;
  report(Kind::out_of_bounds, step.site, {},
         [&](Finding& finding) { finding.text = who(lane) + ' ' + origin_text(outside); });
}

Channels Machine::read_texel(const Step& step, uint32_t accessor, uint32_t view, uint32_t lane,
                             uint64_t texel, ChannelMarks& undefined) {
  const View& source = views_[view];
  const Format format = source.descriptor->image->format;
  const uint32_t bytes = facts(format).texel_bytes();
  const uint64_t offset = texel * bytes;
  if (source.shadow != nullptr) {
    RaceCheck(*source.shadow, ordering_, code_, accessor)
        .touch(source.offset + offset, bytes, lane,
               [&](Record other) { report_race(step, accessor, lane, source, other, false); });
  }
  const uint32_t each = bytes / facts(format).channels;
  for (uint32_t i = 0; source.flags != nullptr && i < channel_count(format); ++i) {
    const uint64_t first = offset + i % facts(format).channels * each;
    if (undefined_in(step, view, lane, first, each, offset).bits != 0) {
      undefined[i] = made_by(step, lane, UINT64_MAX, offset, view);
    }
  }
  return decode_texel(format, source.data + offset);
}

void Machine::set_channels(const Step& step, uint32_t lane, const Channels& channels,
                           const ChannelMarks& undefined) {
  for (uint32_t i = 0; i < step.results; ++i) {
    Register& made = result(step, i);
    made.set(lane, channels[i]);
    if (undefined[i].bits == 0) continue;
    Undefined whole = undefined[i];
    whole.bits = made.all_bits();
    regs_.mark(made, lane, whole);
  }
}

void Machine::begin_image_step(const Step& step, uint32_t coordinates) {
  for (uint32_t i = 0; i < coordinates; ++i) {
    require_defined(step, operand(step, i), "is used as a coordinate");
  }
  for (uint32_t i = 0; i < step.results; ++i) regs_.overwrite(result(step, i));
}

void Machine::image_size(const Step& step) {
  begin_image_step(step, step.operands);
  const auto size = [&](uint32_t lane) {
    const Image* image = image_of(views_[operand(step, 0)[lane]]);
    if (image == nullptr) return Channels{};
    const auto [x, y, z] = mip_level(*image, spirv::word(operand(step, 1)[lane])).size;
    return Channels{spirv::word(x), spirv::word(y), spirv::word(z), image->levels};
  };
  if (operand(step, 0).uniform && operand(step, 1).uniform) {
    const Channels all = size(0);
    for (uint32_t i = 0; i < step.results; ++i) result(step, i).set_all(all[i]);
    return;
  }
  for (const uint16_t lane : active_.lanes) set_channels(step, lane, size(lane), {});
}

// Vulkan lets a read outside an image happen, and only its value is undefined.
void Machine::image_read(const Step& step) {
  begin_image_step(step, step.operands);
  for (const uint16_t lane : active_.lanes) {
    ChannelMarks undefined;
    Channels channels{};
    if (const std::optional<uint64_t> texel = find_texel(step, lane)) {
      channels = read_texel(step, step.detail, spirv::word(operand(step, 0)[lane]), lane, *texel,
                            undefined);
    } else {
      undefined.fill(outside_image(step, lane));
    }
    set_channels(step, lane, channels, undefined);
  }
}

void Machine::image_write(const Step& step) {
  constexpr uint32_t kFirstChannel = 5;
  begin_image_step(step, kFirstChannel);
  const uint32_t given = std::min(step.operands - kFirstChannel, 4U);
  for (const uint16_t lane : active_.lanes) {
    const std::optional<uint64_t> texel = find_texel(step, lane);
    const uint32_t view = spirv::word(operand(step, 0)[lane]);
    const View& target = views_[view];
    if (!texel || target.shadow == nullptr) {
      report_outside_image(step, lane);
      continue;
    }
    const Format format = target.descriptor->image->format;
    const uint32_t bytes = facts(format).texel_bytes();
    const uint64_t offset = *texel * bytes;
    Channels channels{};
    for (uint32_t i = 0; i < given; ++i) channels[i] = operand(step, kFirstChannel + i)[lane];
    std::array<std::byte, 16> encoded{};
    encode_texel(format, channels, encoded.data());
    RaceCheck races(*target.shadow, ordering_, code_, step.detail);
    races.touch(target.offset + offset, bytes, lane, [&](Record other) {
      report_race(step, step.detail, lane, target, other,
                  std::memcmp(target.data + offset, encoded.data(), bytes) == 0);
    });
    std::memcpy(target.data + offset, encoded.data(), bytes);
    if (target.flags != nullptr) std::memset(target.flags + offset, kDefinedByte, bytes);
    const uint32_t each = bytes / facts(format).channels;
    for (uint32_t i = 0; i < std::min(given, channel_count(format)); ++i) {
      Undefined undefined = operand(step, kFirstChannel + i).undefined(lane);
      if (undefined.bits == 0) continue;
      undefined.bits = UINT64_MAX;
      set_flags(step, view, lane, offset + i % facts(format).channels * each, each, undefined);
    }
  }
}

void Machine::image_texel(const Step& step) {
  begin_image_step(step, step.operands);
  for (const uint16_t lane : active_.lanes) {
    const std::optional<uint64_t> texel = find_texel(step, lane);
    if (!texel) report_outside_image(step, lane);
    result(step).set(lane, texel.value_or(UINT64_MAX));
  }
}

Channels Machine::sample_level(const Step& step, uint32_t lane, uint32_t level, bool linear,
                               ChannelMarks& undefined) {
  const Sampling& sampling = code_.samplings[step.detail];
  const uint32_t view = spirv::word(operand(step, 0)[lane]);
  const Image& image = *image_of(views_[view]);
  const Sampler& sampler = *views_[operand(step, 1)[lane]].descriptor->sampler;
  const MipLevel mip = mip_level(image, level);
  const auto position = [&](size_t axis) { return as_float(operand(step, 2 + axis)[lane]); };
  Coordinates first{0, 0,
                    std::clamp<int64_t>(to_coordinate(std::rint(position(2))), 0, mip.size[2] - 1)};
  std::array<float, 3> fraction{};
  for (size_t axis = 0; axis < sampling.dimensions; ++axis) {
    const float scale = sampler.unnormalized ? 1 : static_cast<float>(mip.size[axis]);
    const float at = position(axis) * scale - (linear ? 0.5F : 0.0F);
    first[axis] = to_coordinate(std::floor(at)) + operand(step, 6 + axis).signed_at(lane);
    fraction[axis] = at - std::floor(at);
  }
  // A corner has a bit for each axis along which it is the further texel.
  const auto fetch = [&](uint32_t corner, ChannelMarks& marks) {
    Coordinates at = first;
    for (size_t axis = 0; axis < sampling.dimensions; ++axis) {
      at[axis] = wrap(at[axis] + (corner >> axis & 1), mip.size[axis], sampler.address[axis]);
    }
    const std::optional<uint64_t> texel = texel_number(mip, at);
    return texel ? read_texel(step, sampling.accessor, view, lane, *texel, marks)
                 : border_of(sampler, image.format);
  };
  if (!linear) return fetch(0, undefined);
  Channels sum{};
  if (sampling.gathered >= 0) {
    constexpr std::array<uint32_t, 4> kCorners{2, 3, 1, 0};
    for (size_t i = 0; i < kCorners.size(); ++i) {
      ChannelMarks marks;
      sum[i] = fetch(kCorners[i], marks)[sampling.gathered % 4];
      undefined[i] = marks[sampling.gathered % 4];
    }
    return sum;
  }
  for (uint32_t corner = 0; corner < 1U << sampling.dimensions; ++corner) {
    float weight = 1;
    for (size_t axis = 0; axis < sampling.dimensions; ++axis) {
      weight *= (corner >> axis & 1) != 0 ? fraction[axis] : 1 - fraction[axis];
    }
    if (weight != 0) add_weighted(sum, fetch(corner, undefined), weight);
  }
  return sum;
}

void Machine::image_sample(const Step& step) {
  begin_image_step(step, step.operands);
  for (const uint16_t lane : active_.lanes) {
    const View& view = views_[operand(step, 0)[lane]];
    const Descriptor* holder = views_[operand(step, 1)[lane]].descriptor;
    const Image* image = image_of(view);
    ChannelMarks undefined;
    Channels channels{};
    if (image != nullptr && holder != nullptr && holder->sampler) {
      const Sampler& sampler = *holder->sampler;
      const float wanted = as_float(operand(step, 5)[lane]);
      const float lod = wanted > 0 ? std::min(wanted, static_cast<float>(image->levels - 1)) : 0;
      const bool linear = code_.samplings[step.detail].gathered >= 0 ||
                          (facts(image->format).kind == 'f' &&
                           (wanted > 0 ? sampler.linear_minified : sampler.linear));
      const float level =
          sampler.linear_between_levels ? std::floor(lod) : std::ceil(lod + 0.5F) - 1;
      channels = sample_level(step, lane, static_cast<uint32_t>(level), linear, undefined);
      if (sampler.linear_between_levels && lod != level) {
        const Channels next =
            sample_level(step, lane, static_cast<uint32_t>(level) + 1, linear, undefined);
        Channels mixed{};
        add_weighted(mixed, channels, 1 - (lod - level));
        add_weighted(mixed, next, lod - level);
        channels = mixed;
      }
    } else if (!view.robust) {
      report(Kind::out_of_bounds, step.site, {}, [&](Finding& finding) {
        finding.text = fmt::format("{} samples {}, but no {} is bound", who(lane), view.name,
                                   image == nullptr ? "image" : "sampler");
      });
    }
    set_channels(step, lane, channels, undefined);
  }
}

}  // namespace shadergen::tool::sanitize

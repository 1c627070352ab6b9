#include "execute/launch/tensor.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "execute/arrays/compare.hpp"
#include "execute/arrays/npy.hpp"
#include "execute/arrays/poison.hpp"

namespace shadergen::tool {
namespace {

constexpr uint64_t kMaxTensorElements = uint64_t{1} << 31;

bool has_texels(const BindingInfo* binding) { return binding != nullptr && binding->block.empty(); }

Format format_named(const TensorSpec& tensor, const std::string& name, const BindingInfo& binding) {
  const auto found = std::ranges::find(kFormats, name, &FormatFacts::name);
  if (found != std::end(kFormats) && found->channels != 0)
    return static_cast<Format>(found - kFormats);
  const Scalar scalar = scalar_named(name);
  if (scalar != Scalar::none && facts(binding.format).stored == scalar) return binding.format;
  const Format format = format_of(scalar, 4, binding);
  if (format != Format::unknown) return format;
  fail(tensor.where,
       "'{}' is not a format that '{}' can take; expected one such as rgba16f or r32i", name,
       tensor.name);
}

Scalar scalar_for(const TensorSpec& tensor, const std::string& name) {
  if (const Scalar scalar = scalar_named(name); scalar != Scalar::none) return scalar;
  fail(tensor.where, "'{}' is not a type; expected one such as i8 or f32", name);
}

std::vector<uint64_t> with_channels(std::vector<uint64_t> shape, Format format) {
  if (facts(format).channels > 1) shape.push_back(facts(format).channels);
  return shape;
}

// A spec may give an image more or fewer sizes than it has axes, if the odd ones are 1.
std::vector<uint64_t> image_shape(std::vector<uint64_t> sizes, const BindingInfo& binding,
                                  Format format) {
  if (facts(format).channels > 1) sizes.pop_back();
  const size_t axes = image_axes(binding.image_shape).size();
  while (sizes.size() < axes) sizes.insert(sizes.begin(), 1);
  while (sizes.size() > axes && std::ranges::count(sizes, 1) != 0)
    sizes.erase(std::ranges::find(sizes, 1));
  sizes.push_back(facts(format).channels);
  return sizes;
}

std::vector<uint64_t> within_limit(const TensorSpec& tensor, std::vector<uint64_t> shape) {
  if (Array{.shape = shape}.count() <= kMaxTensorElements) return shape;
  fail(tensor.where, "'{}' has more than the limit of {} elements", tensor.name,
       kMaxTensorElements);
}

std::optional<std::pair<double, double>> range_of(const TensorSpec& tensor,
                                                  const lang::ScopePtr& scope) {
  if (!tensor.range) return std::nullopt;
  const lang::Value range = (*tensor.range)(scope);
  const lang::Items ends = range.is(lang::Value::Kind::sequence) ? items_of(range) : lang::Items{};
  if (ends.size() != 2 || !ends[0].is_number() || !ends[1].is_number() ||
      !std::isfinite(ends[1].real() - ends[0].real())) {
    fail(tensor.range->where(), "a range is [lowest, highest]");
  }
  return std::pair(ends[0].real(), ends[1].real());
}

// Refuses a value that an integer would round or clamp.
Array fitted(const TensorSpec& tensor, const Array& values, Scalar scalar) {
  if (values.scalar == Scalar::none)
    fail(tensor.values.body->where(), "the values of '{}' must be numbers, not records",
         tensor.name);
  Array result = converted(values, scalar);
  if (facts(scalar).kind == 'f') return result;
  for (uint64_t i = 0, count = values.count(); i < count; ++i) {
    if (result.at(i) == values.at(i)) continue;
    fail(tensor.values.body->where(), "{}{} is {}, which {} cannot hold", tensor.name,
         values.index_text(i), values.at(i), facts(scalar).name);
  }
  return result;
}

// Fills `places`, and returns the shape that they lie in: the least, unless the spec gives one.
std::vector<uint64_t> lay_out(const TensorSpec& tensor, const TensorType& type,
                              const FormulaInputs& inputs, std::vector<uint64_t>& places) {
  const Location where = tensor.layout.body->where();
  const Array rows = evaluate_indices(tensor.layout, type.shape, inputs);
  const size_t rank = rows.shape[1];
  std::vector<uint64_t> stored(rank, 1);
  if (tensor.stored) {
    stored = with_channels(counts_of(*tensor.stored, inputs.scope), type.format);
    if (stored.size() != rank)
      fail(where, "this gives {} indices, and 'stored' needs {}", rank, stored.size());
  } else {
    for (uint64_t i = 0, count = rows.count(); i < count; ++i)
      stored[i % rank] =
          std::max(stored[i % rank], static_cast<uint64_t>(std::max(rows.at(i), 0.0)) + 1);
    if (facts(type.format).channels > 1) stored.back() = facts(type.format).channels;
  }
  std::vector<bool> taken(Array{.shape = within_limit(tensor, stored)}.count());
  const auto refuse = [&](uint64_t element, std::string_view why) {
    fail(where, "this puts {}{} {}", tensor.name, Array{.shape = type.shape}.index_text(element),
         why);
  };
  for (uint64_t element = 0; element < rows.shape[0]; ++element) {
    uint64_t place = 0;
    for (size_t axis = 0; axis < rank; ++axis) {
      const double at = rows.at(element * rank + axis);
      if (at < 0 || at >= static_cast<double>(stored[axis]))
        refuse(element, fmt::format("outside the stored shape, [{}]", fmt::join(stored, ", ")));
      place = place * stored[axis] + static_cast<uint64_t>(at);
    }
    if (taken[place]) refuse(element, "where another element is");
    taken[place] = true;
    places.push_back(place);
  }
  return stored;
}

// A buffer holds whole elements, so one of vectors or of packed numbers may need a few more.
void pad_to_stride(const BindingInfo& binding, Scalar scalar, std::vector<uint64_t>& shape,
                   std::vector<uint64_t>& places) {
  const uint64_t count = Array{.shape = shape}.count();
  const uint64_t width = facts(scalar).bytes;
  const uint64_t head = binding.block[0].size;
  if (binding.stride == 0 || count * width <= head) return;
  const uint64_t over = (count * width - head) % binding.stride;
  if (over == 0) return;
  shape = {count + (binding.stride - over) / width};
  if (!places.empty()) return;
  places.resize(count);
  std::iota(places.begin(), places.end(), 0);
}

void copy_element(const Array& from, uint64_t source, Array& to, uint64_t target) {
  const size_t width = std::max<size_t>(facts(from.scalar).bytes, 1);
  std::memcpy(&to.bytes[target * width], &from.bytes[source * width], width);
}

}  // namespace

Array Tensor::gathered(const Array& stored) const {
  Array values = stored;
  values.shape = shape;
  if (places.empty()) return values;
  values.bytes.resize(stored.bytes.size() / stored.count() * places.size());
  for (uint64_t i = 0; i < places.size(); ++i) copy_element(stored, places[i], values, i);
  return values;
}

TensorResult Tensor::result(const RunOutput& output) const {
  const ArrayResult& stored = output.arrays.at(bound);
  TensorResult result{gathered(stored.values)};
  if (stored.on_zeros) result.unwritten = unwritten_text(result.values, gathered(*stored.on_zeros));
  return result;
}

std::string Tensor::wrong_padding(const RunOutput& output, double expected) const {
  const Array& stored = output.arrays.at(bound).values;
  Array wanted = stored;
  for (uint64_t i = 0, count = places.empty() ? 0 : stored.count(); i < count; ++i)
    wanted.set(i, expected);
  for (const uint64_t place : places) copy_element(stored, place, wanted, place);
  const Comparison verdict = compare(stored, wanted, {.absolute = 0, .relative = 0});
  return verdict.matches ? "" : "has the wrong padding: as it is stored, it " + verdict.text;
}

std::optional<double> padding_of(const TensorSpec& tensor, const lang::ScopePtr& scope) {
  const lang::Value value = tensor.padding ? (*tensor.padding)(scope) : lang::Value();
  if (value.is(lang::Value::Kind::none)) return std::nullopt;
  if (!value.is_number()) fail(tensor.padding->where(), "'padding' is a number, or None");
  return value.real();
}

std::vector<uint64_t> counts_of(const spec::Formula& formula, const lang::ScopePtr& scope) {
  const lang::Value value = formula(scope);
  std::vector<uint64_t> counts;
  for (const lang::Value& item :
       value.is(lang::Value::Kind::sequence) ? items_of(value) : lang::Items{value}) {
    if (!item.is_whole() || item.integer() < 1) {
      fail(formula.where(), "expected whole numbers from 1 up, not {}", to_repr(value));
    }
    counts.push_back(static_cast<uint64_t>(item.integer()));
  }
  return counts;
}

fs::path path_in_spec(const Location& where, std::string_view name) {
  return fs::path(where.file).parent_path() / name;
}

Array read_npy_in_spec(const Location& where, std::string_view name) {
  const fs::path path = path_in_spec(where, name);
  try {
    return read_npy(path);
  } catch (const Error& error) {
    fail(where, "{} {}", path_text(path), error.diagnostics()[0].text);
  }
}

TensorType type_of(const TensorSpec& tensor, const BindingInfo* binding,
                   const FormulaInputs& inputs) {
  TensorType type;
  const std::string name = tensor.type ? to_text((*tensor.type)(inputs.scope)) : "";
  if (has_texels(binding)) {
    type.format = tensor.type ? format_named(tensor, name, *binding) : binding->format;
    if (type.format == Format::unknown)
      fail(tensor.where, "'{}' declares no format, so give it a type, such as f32 or rgba16f",
           tensor.name);
    type.scalar = facts(type.format).stored;
  } else {
    type.scalar = tensor.type ? scalar_for(tensor, name) : binding ? binding->scalar : Scalar::none;
    if (type.scalar == Scalar::none) fail(tensor.where, "give the type of '{}'", tensor.name);
  }
  if (!tensor.shape) {
    type.shape =
        read_npy_in_spec(tensor.values.body->where(), *file_named_by(tensor.values, inputs)).shape;
    return type;
  }
  type.shape = within_limit(tensor, counts_of(*tensor.shape, inputs.scope));
  const bool counts_texels = !tensor.layout.body && binding != nullptr && is_image(binding->kind);
  if (counts_texels) type.shape = with_channels(type.shape, type.format);
  return type;
}

Array initial_values(const TensorSpec& tensor, const TensorType& type, const FormulaInputs& inputs,
                     uint64_t seed) {
  Array values = zeros(type.scalar, type.shape, UINT64_MAX);
  if (values.scalar == Scalar::none) fail(tensor.where, "give 8-bit floats the type u8");
  fill_random(values, range_of(tensor, inputs.scope), seed);
  if (!tensor.values.body) return values;
  const Location where = tensor.values.body->where();
  if (const std::optional<std::string> file = file_named_by(tensor.values, inputs)) {
    const Array read = read_npy_in_spec(where, *file);
    if (read.shape != type.shape)
      fail(where, "{} holds {}, and '{}' is {}", *file, read.type_text(), tensor.name,
           values.type_text());
    return fitted(tensor, read, type.scalar);
  }
  FormulaInputs with_own = inputs;
  with_own.tensors[tensor.name] = &values;
  return fitted(tensor, evaluate_elements(tensor.values, type.shape, with_own).values, type.scalar);
}

Tensor make_tensor(const TensorSpec& tensor, const BindingInfo* binding, const TensorType& type,
                   const Array* values, const FormulaInputs& inputs) {
  std::vector<uint64_t> places;
  if (tensor.stored && !tensor.layout.body)
    fail(tensor.stored->where(), "'stored' needs a 'layout'");
  std::vector<uint64_t> shape =
      tensor.layout.body ? lay_out(tensor, type, inputs, places) : type.shape;
  if (binding != nullptr && is_image(binding->kind))
    shape = image_shape(shape, *binding, type.format);
  if (binding != nullptr && !has_texels(binding))
    pad_to_stride(*binding, type.scalar, shape, places);
  Array stored = zeros(type.scalar, shape, UINT64_MAX);
  if (const auto padding = padding_of(tensor, inputs.scope); padding && values != nullptr) {
    for (uint64_t i = 0, count = stored.count(); i < count; ++i) stored.set(i, *padding);
  }
  if (values != nullptr && places.empty()) stored.bytes = values->bytes;
  for (uint64_t i = 0; values != nullptr && i < places.size(); ++i)
    copy_element(*values, i, stored, places[i]);
  const BindOptions options{.raw = tensor.type != nullptr,
                            .format = type.format,
                            .poisoned = values == nullptr,
                            .is_scratch = tensor.role == TensorRole::scratch};
  try {
    return {binding != nullptr ? bound_array(*binding, std::move(stored), options)
                               : addressed_array(tensor.name, std::move(stored), options),
            type.shape, std::move(places)};
  } catch (Error& error) {
    error.move_to(tensor.where);
    throw;
  }
}

}  // namespace shadergen::tool

// What the flags of `shadergen run` say. A source is FILE.npy, raw:FILE.npy, zeros:TYPE:SHAPE,
// poison:TYPE:SHAPE, random:TYPE:SHAPE[:LOW,HIGH], sampler:nearest or sampler:linear.
#pragma once

#include <shadergen/named_arguments.hpp>

#include "execute/dispatch/bound_array.hpp"
#include "execute/run/options.hpp"

namespace shadergen::tool {

// These throw Error. `name` is the binding's, for those messages and for random values.
Array read_array(std::string_view name, const std::string& path);
Array array_from(std::string_view name, const std::string& source, uint64_t seed,
                 uint64_t most_bytes);
BindOptions options_in(const std::string& source);

// The file that a source reads, or "".
std::string file_behind(const std::string& source);

// "3", "0x10", "-1.5e3", "inf" or "true"; several with commas between, in brackets or not.
std::vector<Number> parse_numbers(const Assignment& set);
// From "X", "X,Y" or "X,Y,Z".
std::array<uint64_t, 3> parse_grid(std::string_view text);

}  // namespace shadergen::tool

#pragma once

#include "publish/destination.hpp"
#include "publish/input_files.hpp"

// The depfile and the stamp, from which a build system learns when to run the generator again.
namespace shadergen::tool {

// Throws Error if the depfile or the stamp is an input, an output, or the other of the two.
void check_depfile_and_stamp(const Destination& destination, const InputFiles& inputs,
                             const std::vector<fs::path>& outputs);

// These do nothing if the destination has no such file.
void write_depfile(const Destination& destination, const InputFiles& inputs,
                   const std::vector<fs::path>& outputs);
void date_stamp(const Destination& destination, FileTime date);

}  // namespace shadergen::tool

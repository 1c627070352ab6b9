#pragma once

#include "compile/compilation.hpp"
#include "publish/publish.hpp"

namespace shadergen::tool {

// Where a build's files go, and what it says about them.
struct Destination {
  fs::path folder;
  std::string name = "kernels";
  fs::path depfile;
  fs::path stamp;              // dated by every build that succeeds, and the depfile's target
  bool watch_outputs = false;  // the depfile also lists the outputs' folders; needs a stamp
  bool check = false;          // write nothing, and fail if the folder is stale
  bool explain = false;
  bool report = false;
};

struct BuildResult {
  Diagnostics messages;
  std::vector<std::string> explanation;
  std::string report;
  bool inputs_changed = false;  // while the build ran, so that its outputs are already stale
};

// What one kind of build does between the inputs and the folder.
struct Recipe {
  std::string settings;  // differs wherever the files can, given the same request and inputs
  std::function<Compilation(const std::unordered_set<Hash>& likely_cached)> compile;
  // Gets a publication with its folder and name set. The first file is the depfile's target. May
  // add messages; after an error nothing is written, unless it sets `spare`.
  std::function<void(Compilation&, Publication&)> emit;
};

// Brings a folder up to date, doing nothing if the last build's inputs and outputs all still hold.
// Throws Error for faults in specs and in writing; those of templates are in the messages.
BuildResult produce(Context& context, const Destination& destination, const Recipe& recipe);

// Builds again while inputs change during the build, since a build system takes an output that is
// newer than its inputs for up to date. Each call of `build` must use a new Context.
BuildResult until_settled(const std::function<BuildResult()>& build);

}  // namespace shadergen::tool

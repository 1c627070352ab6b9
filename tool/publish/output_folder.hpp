#pragma once

#include <optional>

#include "compile/compilation.hpp"
#include "compile/history.hpp"
#include "emit/emit.hpp"
#include "publish/destination.hpp"
#include "publish/receipt.hpp"

namespace shadergen::tool {

struct BuildResult {
  Diagnostics messages;
  std::vector<std::string> explanation;
  std::string report;
  bool inputs_changed = false;  // while the build ran, so that its outputs are already stale
};

// One build's dealings with its output folder. Make it before any input is read.
class OutputFolder {
 public:
  // `settings` must differ wherever the files can, given the same request and inputs.
  OutputFolder(const Destination& destination, const Request& request, std::string_view settings,
               Cache& cache);

  // The last build's result, if all that it read and wrote still holds. The depfile and the stamp
  // are then up to date, and nothing more is to be done.
  std::optional<BuildResult> reuse_last_build() const;

  BuildHistory history() const { return {cache_, history_key_}; }

  // Brings the folder up to date, or under `check` says what is stale. After an error in `messages`
  // or `outputs` it writes only partial outputs. Throws Error for faults in writing.
  BuildResult publish(const Compilation& compilation, Diagnostics messages, Outputs outputs,
                      const Workspace& workspace);

 private:
  // Whether the inputs still held.
  bool finish_stamp(const Receipt& receipt) const;

  const Destination& destination_;
  Cache& cache_;
  unsigned jobs_;
  FileTime started_;
  Hash settings_;
  Hash receipt_key_;
  Hash history_key_;
  std::optional<Receipt> last_;
};

}  // namespace shadergen::tool

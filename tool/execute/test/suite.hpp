// `shadergen test`: runs every variant on every case of its spec.
#pragma once

#include "execute/dispatch/subgroup_sizes.hpp"
#include "execute/test/case_run.hpp"
#include "execute/test/device_process.hpp"
#include "platform/process.hpp"

namespace shadergen::tool {

struct TestOptions {
  std::vector<std::string> ops;  // empty for all
  std::set<size_t> cases;        // by number; empty for all
  uint64_t seed = 1;
  bool sanitize = false;
  SubgroupChoice subgroups;
  DeviceOptions device{.robust_access = true};
  double timeout = 60;  // in seconds
  std::string python = kPythonProgram;
  fs::path save_folder;
};

struct SuiteResult {
  std::string device;  // empty if no case could start
  Diagnostics build_messages;
  std::vector<CaseResult> cases;
  std::vector<std::string> untested_ops;
  double seconds = 0;
};

// Told of things in order as they become known, one call at a time.
struct SuiteListener {
  std::function<void(const Diagnostics&)> on_messages;  // that concern no one case
  // One case of one kernel, at each subgroup size.
  std::function<void(std::span<const CaseResult>)> on_case;
};

// It keeps the device from one run to the next.
class Suite {
 public:
  explicit Suite(TestOptions options) : options_(std::move(options)) {}

  // A fault that stops everything, such as a lack of any device, is given as that of one case.
  SuiteResult run(const Request& request, Workspace& workspace, Watch& watch,
                  const SuiteListener& listener);

 private:
  SuiteResult try_to_run(const Request& request, Workspace& workspace, Watch& watch,
                         const SuiteListener& listener);

  const TestOptions options_;
  std::unique_ptr<Executor> executor_;
};

// The ops that have a test, of those that the request selects from. Throws Error.
std::vector<std::string> tested_ops(const Request& request, Workspace& workspace);

}  // namespace shadergen::tool

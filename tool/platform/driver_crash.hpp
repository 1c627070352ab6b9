#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace shadergen::tool {

// While one exists, a crash in any thread ends the program with status 1 and a message that names
// `kernel`. A driver for the CPU runs kernels in this process, and any driver compiles them here.
// They nest, and belong to one thread.
class DriverCrashReport {
 public:
  explicit DriverCrashReport(
      std::string_view kernel,
      std::string_view advice =
          "look for an index outside an array or a buffer, or a bad buffer address");
  DriverCrashReport(const DriverCrashReport&) = delete;
  DriverCrashReport& operator=(const DriverCrashReport&) = delete;
  ~DriverCrashReport();

 private:
  const std::string message_;
  const std::string* const outer_message_;
  std::shared_ptr<void> handlers_;
};

}  // namespace shadergen::tool

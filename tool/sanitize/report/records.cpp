#include "sanitize/report/records.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

namespace shadergen::tool {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column, line_text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, where, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, severity, where, text, notes)

namespace report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, folder, only, exclude, subgroup_size, max_workgroups,
                                   max_repeats, max_dispatches, max_memory, max_steps,
                                   ignore_robust_access)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Count, event, kernel, reason, times)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, key, kind, kernel, diagnostic)

namespace {

// Names and source lines come from the program, and need not be UTF-8. The line is ASCII, as
// a program on Windows may read its environment in any code page.
std::string one_line(const nlohmann::json& value) {
  return value.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string to_text(const Settings& settings) { return one_line(settings); }

Settings parse_settings(std::string_view text) {
  try {
    return nlohmann::json::parse(text).get<Settings>();
  } catch (const nlohmann::json::exception&) {
    fail(Location{}, "start the program with the 'shadergen sanitize' that came with this layer");
  }
}

RecordWriter::RecordWriter(const fs::path& folder) : file_(folder / unique_name()) {}

void RecordWriter::write(const std::vector<Record>& records) const {
  std::string lines;
  for (const Record& record : records) {
    lines += std::visit([](const auto& value) { return one_line(value); }, record) + '\n';
  }
  if (!lines.empty()) append_to_file(file_, lines);
}

std::vector<Record> RecordReader::read_new() {
  std::vector<Record> records;
  std::error_code error;
  for (const FolderEntry& entry : folder_entries(folder_, error)) {
    std::streamoff& offset = offsets_[entry.path];
    if (std::cmp_equal(status_of(entry.path).size, offset)) continue;
    std::ifstream file(entry.path, std::ios::binary);
    file.seekg(offset);
    // A line with no end is still being written.
    for (std::string line; std::getline(file, line) && !file.eof(); offset = file.tellg()) {
      const auto value = nlohmann::json::parse(line);
      records.push_back(value.contains("event") ? Record(value.get<Count>())
                                                : Record(value.get<Finding>()));
    }
  }
  if (error) fail(Location{path_text(folder_)}, "cannot read the folder: {}", error.message());
  return records;
}

}  // namespace report
}  // namespace shadergen::tool

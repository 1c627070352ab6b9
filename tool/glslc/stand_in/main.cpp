// shadergen-glslc, which takes glslc's place in a build and only records how it was called.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "glslc/arguments.hpp"
#include "glslc/record.hpp"
#include "platform/bare/become.hpp"
#include "platform/bare/file_system.hpp"

namespace shadergen::tool::glslc {
namespace {

constexpr const char* kVariable = "SHADERGEN_RECORD";
constexpr const char* kUsage =
    "Stands in for glslc, and records each call for 'shadergen build FILE.calls'.\n\n"
    "  shadergen-glslc --record FILE.calls -- COMMAND...\n"
    "      Empties the record, and runs a command that calls this program as its glslc.\n"
    "  shadergen-glslc ARGUMENTS...\n"
    "      Adds a call to the record that $SHADERGEN_RECORD names, and leaves its output empty.\n";

void check_write(std::error_code error, const std::string& path) {
  if (error) throw std::system_error(error, "cannot write " + path);
}

void replace_file(const std::string& path, std::string_view bytes) {
  std::error_code error;
  open_file(path, OpenTo::overwrite, error);
  check_write(error || bytes.empty() ? error : append_bytes(path, bytes), path);
}

// The ending also keeps a slip from emptying some other file.
void check_record_name(std::string_view path) {
  if (!path.ends_with(kRecordEnding)) {
    throw std::invalid_argument("a record's name must end in .calls, unlike " + std::string(path));
  }
}

[[noreturn]] void start_record(std::span<char*> words) {
  if (words.size() < 5 || std::string_view(words[3]) != "--") {
    throw std::invalid_argument("the form is --record FILE.calls -- COMMAND...");
  }
  check_record_name(words[2]);
  const fs::path record = real_path(words[2]);
  check_write(make_folders(record.parent_path()), path_text(record));
  replace_file(path_text(record), "");
  become(&words[4], kVariable, path_text(record));
}

// A change to a shader changes no call, and the build of the record follows the headers.
std::string depfile_of(const Call& call) {
  std::string text;
  for (const char c : call.depfile_target) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text + ":\n";
}

// Relative if one folder holds the other, so that a copy of the project builds its own shaders.
fs::path working_folder_for(const fs::path& record) {
  const fs::path here = real_path(".");
  const fs::path home = real_path(record).parent_path();
  const auto [left, right] = std::mismatch(here.begin(), here.end(), home.begin(), home.end());
  return left == here.end() || right == home.end() ? here.lexically_relative(home) : here;
}

void record_call(std::span<char*> words) {
  std::vector<std::string> fields(words.begin(), words.end());
  const std::vector<Call> calls = parse_arguments(std::span(fields).subspan(1));
  const char* record = std::getenv(kVariable);
  if (record == nullptr) {
    throw std::invalid_argument("there is no record to add to; see 'shadergen-glslc --help'");
  }
  check_record_name(record);
  if (!fs::path(record).has_root_directory()) {
    throw std::invalid_argument("$SHADERGEN_RECORD must be an absolute path");
  }
  for (const Call& call : calls) {
    const std::optional<FileId> source = file_id(call.source);
    if (!source) throw std::invalid_argument("there is no file " + call.source);
    if (source == file_id(call.output)) {
      throw std::invalid_argument("the output would replace the source " + call.source);
    }
    // The caller may expect the file, and must not find an earlier compiler's.
    replace_file(call.output, "");
    if (!call.depfile.empty()) replace_file(call.depfile, depfile_of(call));
  }
  fields[0] = path_text(working_folder_for(record));
  check_write(append_bytes(record, record_line(fields)), record);
}

void run(std::span<char*> words) {
  const std::string_view first = words.size() > 1 ? words[1] : "--help";
  if (first == "--record") start_record(words);
  if (first == "--help" || first == "-h") {
    std::fputs(kUsage, stdout);
  } else {
    record_call(words);
  }
}

}  // namespace
}  // namespace shadergen::tool::glslc

int main(int argc, char** argv) {
  try {
    shadergen::tool::glslc::run({argv, static_cast<size_t>(argc)});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "shadergen-glslc: error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

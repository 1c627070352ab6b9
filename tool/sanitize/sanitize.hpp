#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <shadergen/kernel.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "spirv/words.hpp"

// Runs a compute kernel on an interpreter that checks it:
//
//   const Program program(words, {.subgroup_size = 16});
//   Memory y{.name = "y", .bytes = bytes};
//   const Result result = run(program, {.groups = {4, 1, 1}, .descriptors = {{.memory = &y}}});
namespace shadergen::tool::sanitize {

inline constexpr uint32_t kMinSubgroupSize = 4;
inline constexpr uint32_t kMaxSubgroupSize = 128;

// What a pipeline fixes.
struct Specialization {
  std::string entry_point;                 // empty for the module's first compute entry point
  std::map<uint32_t, uint64_t> constants;  // the bits of each, by id; the rest keep their defaults
  uint32_t subgroup_size = 32;             // a power of two within the limits above
};

struct Code;

// A decoded kernel. Copies share it, and several threads may run it at once.
class Program {
 public:
  // `module` must be valid SPIR-V, and need not outlive the call. Throws an Error that names
  // whatever the interpreter does not support.
  Program(spirv::WordSpan module, const Specialization& specialization);

  std::array<uint32_t, 3> workgroup_size() const;
  const Code& code() const { return *code_; }

 private:
  std::shared_ptr<const Code> code_;
};

// If not, a run at one subgroup size stands for all. It makes one pass over the words.
bool depends_on_subgroup_size(spirv::WordSpan module);

// Bytes that the caller owns, and that a run reads and writes in place. Descriptors that may
// overlap must point to the same Memory, or races between them are missed.
struct Memory {
  std::string name;  // for messages about an access that has no variable's name; may be empty
  std::span<std::byte> bytes;
  // Empty if all is initialised. Otherwise a flag for each byte, which is not 0 while that byte is
  // uninitialised. A run clears the flags of what it writes, so they carry over to the next.
  std::vector<uint8_t> uninitialised;
  // Whether storing an undefined value here is a finding. If not, as for scratch memory that a
  // later kernel may or may not use, the store sets the flags, which must then be there.
  bool is_output = true;

  void mark_uninitialised() { uninitialised.assign(bytes.size(), 1); }
};

// Texels lie packed: x runs fastest, then y, then z or the layer. Each mip level follows the last.
struct Image {
  Format format = Format::unknown;
  ImageShape shape = ImageShape::d2;
  std::array<uint32_t, 3> extent{1, 1, 1};
  uint32_t layers = 1;
  uint32_t levels = 1;
};

// Numbered as VkSamplerAddressMode.
enum class AddressMode : uint8_t {
  repeat,
  mirrored_repeat,
  clamp_to_edge,
  clamp_to_border,
  mirror_clamp_to_edge
};

struct Sampler {
  bool linear = false;           // VkSamplerCreateInfo's magFilter
  bool linear_minified = false;  // its minFilter
  bool linear_between_levels = false;
  bool unnormalized = false;
  std::array<AddressMode, 3> address{};
  std::array<float, 4> border{};  // converted to integers for an integer format
};

// A buffer has `memory`, an image also has `image`, and a texel buffer is a 1D image. A sampler
// has `sampler` alone. Without any, this is a null descriptor, which is 0 bytes or texels long.
struct Descriptor {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t element = 0;  // in an array of descriptors
  Memory* memory = nullptr;
  uint64_t offset = 0;
  uint64_t size = UINT64_MAX;  // cut to the end of the memory
  std::optional<Image> image;
  std::optional<Sampler> sampler;
  bool robust = false;  // as in Options, for this one alone
};

// The buffer that holds a device address. With no memory, there is none.
struct AddressRange {
  uint64_t address = 0;  // of the buffer's first byte
  Memory* memory = nullptr;
  uint64_t offset = 0;  // of that byte in the memory
  uint64_t size = UINT64_MAX;
};

// Where a chained kernel has chain_counter and chain_count among its push constants.
struct ChainLink {
  uint32_t counter_offset = 0;
  uint32_t count_offset = 0;
};

struct Dispatch {
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::array<uint32_t, 3> base_group{};
  std::span<const std::byte> push;
  std::vector<Descriptor> descriptors;
  // Called for an address that lies in no range that it has given yet, by one thread at a time.
  // The Memory must last, and its bytes stay where they are, until the run ends.
  std::function<AddressRange(uint64_t address)> find_address;
  // Checks that the kernel waits for the dispatch before it, and signals the next.
  std::optional<ChainLink> chain;
};

struct Options {
  // With these, an access out of bounds through a descriptor is no finding. It reads zero, or is
  // dropped. Addresses, shared memory and local arrays are checked all the same.
  bool robust_buffers = false;
  bool robust_images = false;
  // Runs at most this many workgroups: the first, the last, the other corners of the grid, their
  // neighbours and an even spread of the rest. 0 runs all.
  uint64_t max_workgroups = 0;
  // The loop iterations that one workgroup may take. Invocations that iterate together count once.
  uint64_t max_steps = 10'000'000;
  unsigned threads = 0;  // 0 for one on each core
  // Fills Result::first_non_finite. It makes the run slower.
  bool trace_non_finite = false;
};

enum class Kind : uint8_t {
  out_of_bounds,
  data_race,
  uninitialised_read,
  divergent_barrier,
  undefined_operation,
  endless_loop,
  broken_chain,
  incoherent_read
};

// "out of bounds", "data race" and so on.
std::string_view name_of(Kind kind);

// An instruction of the module.
struct Site {
  Location where;  // as the module's debug lines give it; with none, `where.line` is 0
  std::string function;
  std::string instruction;  // such as "OpStore at word 312"
};

struct Remark {
  Site site;
  std::string text;
};

struct Finding {
  Kind kind = Kind::out_of_bounds;
  Site site;
  std::string text;  // what happened, and to which invocation; without the kind
  std::vector<Remark> notes;
  // The kind and the source lines, so it is the same in each variant and at each subgroup size.
  // Without debug lines it holds positions in the module, and means nothing in another one.
  std::string key;
};

// `file:line:col: error: KIND: text`, and the notes. A site with no line is shown as `kernel`,
// with its function and instruction in the text.
Diagnostic to_diagnostic(const Finding& finding, std::string_view kernel);
Note to_note(const Remark& remark, std::string_view kernel);

struct Result {
  std::vector<Finding> findings;  // one for each key, and the same with any number of threads
  uint64_t workgroups = 0;        // that ran to their end
  // The first operation that made a NaN or an infinity from finite operands.
  std::optional<Remark> first_non_finite;
};

// Throws an Error if the dispatch does not fit the program, such as an image that is larger than
// its memory. A descriptor that is missing is a finding, and only if the kernel reaches it.
Result run(const Program& program, const Dispatch& dispatch, const Options& options = {});

}  // namespace shadergen::tool::sanitize

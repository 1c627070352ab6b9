#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "sanitize/code/operations.hpp"
#include "sanitize/code/sites.hpp"
#include "sanitize/code/types.hpp"
#include "sanitize/sanitize.hpp"

// What the decoder makes of a module, and the machine runs: one function with no calls, as blocks
// of steps on registers. A register holds a scalar for each lane, and a lane is an invocation.
namespace shadergen::tool::sanitize {

inline constexpr uint32_t kLaneBits = 11;
inline constexpr uint32_t kMaxLanes = 1U << kLaneBits;
inline constexpr uint32_t kAccessorBits = 16;

// 0 is no register.
using Reg = uint32_t;
using Regs = std::vector<Reg>;

// Each comment gives the step's results, its operands, and what its `detail` is or selects. Only
// `move`, `assign` and `store_local` write a register that outlives its block.
enum class Action : uint8_t {
  compute,         // r = (a, b, c); an operation
  poison,          // r = (value, condition, number): undefined where the condition holds; a message
  move,            // variable = (value)
  read,            // r = (variable)
  assign,          // all of a variable = (constants), or undefined if there are none; the variable
  load_local,      // components = (indices); an access
  array_length,    // r = (view); an access
  shuffle,         // r = (value, the lane in the subgroup)
  reduce,          // r = (value, identity); a reduction
  multiply_add,    // elements = (those of A, B and C); a product
  image_size,      // width, height, depth or layers, levels = (view, level)
  store_local,     // (indices, components); an access. From here on, steps have effects.
  check,           // (condition, numbers): a finding where the condition holds; a message
  descriptor,      // view = (element); a resource
  load,            // components = (view or address, indices); an access
  store,           // (view or address, indices, components); an access
  atomic,          // old = (view or address, indices, value, comparator); an access
  image_read,      // four channels = (view, x, y, z, level); an accessor
  image_write,     // (view, x, y, z, level, channels); an accessor
  image_texel,     // its number, or -1 = (view, x, y, z, level)
  image_sample,    // four channels = (view, sampler, u, v, w, lod, three offsets); a sampling
  whole_subgroup,  // (values): all lanes of a subgroup must be active, and agree on the values
  fence,           // a synchronization
  barrier,         // a synchronization
  jump,            // Each block ends with one of these three.
  branch,          // (condition)
  leave,
};

constexpr bool has_effect(Action action) { return action >= Action::store_local; }

struct Step {
  Action action = Action::jump;
  bool consumes = false;  // nothing reads its first operand afterwards
  uint32_t results = 0;
  uint32_t operands = 0;
  uint32_t first = 0;  // in Code::registers, where the operands follow the results
  uint32_t detail = 0;
  uint32_t site = 0;
};

// Blocks are in structured order: a construct's merge block comes after all the rest of it.
struct Block {
  uint32_t first_step = 0;
  uint32_t last_step = 0;
  std::array<uint32_t, 2> next{};  // if true, and if false
};

struct RegisterInfo {
  uint64_t value = 0;  // at the start
  // The first and last blocks on whose entry it is live.
  uint32_t first_block = UINT32_MAX;
  uint32_t last_block = 0;
  // The variable that it is part of, if any, and which part.
  uint32_t variable = 0;
  uint32_t scalar = 0;
  bool wide = false;
};

// The registers that the machine fills. Each of the last two starts a run of three.
inline constexpr Reg kLaneRegister = 1;
inline constexpr Reg kGroupRegister = 2;
inline constexpr Reg kGroupCountRegister = 5;
inline constexpr Reg kFirstFreeRegister = 8;

// A local or private variable is a register for each scalar.
struct Variable {
  std::string name;
  const Type* type = nullptr;
  Reg first = 0;
  bool indexed = false;  // by a value from run time; only then are its registers consecutive
};

// The kinds of memory that a barrier orders apart.
enum class Storage : uint8_t { shared, buffer, image };
inline constexpr size_t kStorages = 3;

// A scope, in order of size.
enum class Reach : uint8_t { invocation, subgroup, workgroup, device };

struct Synchronization {
  Reach execution = Reach::invocation;
  Reach memory = Reach::invocation;
  std::array<bool, kStorages> orders{};
  bool acquires = false;
  bool releases = false;
};

// The widest run of bytes that the race detector treats as one.
inline constexpr uint32_t kMaxGranule = 16;

// A resource's number is also that of the view of it, or of its first element.
struct Resource {
  std::string name;
  Storage storage = Storage::buffer;
  bool is_push = false;
  bool used = false;  // by a load, a store or an atomic
  bool written = false;
  bool zeroed = false;  // shared memory with an initialiser
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t granule = kMaxGranule;  // every access starts and ends at a multiple of it
  uint64_t bytes = 0;              // of shared memory
};

enum class Use : uint8_t { read, write, atomic_read, atomic_write };
inline constexpr size_t kUses = 4;

constexpr bool is_write(Use use) { return use == Use::write || use == Use::atomic_write; }

// What the race detector remembers an instruction by. All inlined copies share one.
struct Accessor {
  uint32_t site = 0;
  Use use = Use::read;
  Reach scope = Reach::invocation;  // of an atomic
};

struct Index {
  int64_t stride = 0;
  uint32_t length = kUnbounded;
};

struct Extent {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

enum class Space : uint8_t { local, view, address };
enum class Update : uint8_t { none, exchange, compare_exchange, combine };

// A load, a store or an atomic. In a local variable, sizes count scalars and not bytes.
struct Access {
  Space space = Space::view;
  uint32_t object = 0;  // the variable or the resource
  std::string name;     // with {} for each index
  int64_t offset = 0;
  std::vector<Index> indices;
  std::vector<Extent> components;
  std::vector<Extent> runs;  // the components, with neighbours joined
  uint32_t size = 0;         // from the first byte to past the last
  uint32_t alignment = 1;    // that an address is declared to have
  uint32_t accessor = 0;
  bool checked_already = false;  // a texel, whose bounds are the image's
  bool coherent = false;         // with the whole device
  bool reads = true;             // of an atomic
  Update update = Update::none;
  uint32_t operation = 0;  // for Update::combine
  Synchronization synchronization;
};

struct Message {
  Kind kind = Kind::undefined_operation;
  std::string text;  // what an invocation does, with {} for each number
};

struct Reduction {
  uint32_t operation = 0;
  spirv::GroupOperation mode = spirv::GroupOperation::Reduce;
  uint32_t cluster = 0;
};

// Element e of lane l of a cooperative matrix is number e * subgroup size + l, row by row.
struct Product {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
  bool is_float = true;
};

struct Sampling {
  uint32_t dimensions = 2;  // the coordinate after them is the layer
  int gathered = -1;        // the channel that a gather takes from four texels
  uint32_t accessor = 0;
};

struct Code {
  std::array<uint32_t, 3> workgroup_size{1, 1, 1};
  uint32_t subgroup_size = 0;

  std::vector<Block> blocks;
  std::vector<Step> steps;
  Regs registers;
  std::vector<RegisterInfo> register_info;

  std::deque<Type> types;
  std::vector<Variable> variables;
  std::vector<Resource> resources;
  std::vector<Access> accesses;
  std::vector<Accessor> accessors;
  std::vector<Message> messages;
  std::vector<Synchronization> synchronizations;
  std::vector<Reduction> reductions;
  std::vector<Product> products;
  std::vector<Sampling> samplings;
  Sites sites;

  uint32_t address_granule = kMaxGranule;
  bool writes_addresses = false;
  bool polls = false;            // it uses what an atomic read, so it may wait for another lane
  bool polls_storage = false;    // or for another workgroup
  bool order_matters = false;    // its atomics make the result depend on the workgroups' order
  bool narrow_atomics = false;   // some may not be atomic to all who share the memory
  bool releases = false;         // it may order accesses through atomics
  bool implicit_acquire = true;  // GLSL's older model, where a fence needs none on the other side

  uint32_t lanes() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
  std::span<const Reg> results(const Step& step) const {
    return {registers.data() + step.first, step.results};
  }
  std::span<const Reg> operands(const Step& step) const {
    return {registers.data() + step.first + step.results, step.operands};
  }
};

}  // namespace shadergen::tool::sanitize

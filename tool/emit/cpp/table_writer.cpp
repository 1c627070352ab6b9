#include "emit/cpp/table_writer.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "emit/source/flatten.hpp"

// The tables come first and the modules last, so that finding a kernel touches few pages.
namespace shadergen::tool::emission {
namespace {

struct Run {
  size_t start = 0;
  size_t count = 0;
};

// What kernels with one interface and one signature share.
struct Tables {
  Hash interface;
  Run bindings, push, constants, features, steps, matrix_products, sized_arrays;
  Run inputs, outputs, built_ins, vertex_attributes;
};

std::string_view name_in(const LibraryOp& op) { return op.name; }
std::string_view name_in(const LibraryKernel* kernel) { return kernel->name; }

class TableWriter {
 public:
  explicit TableWriter(bool with_source) : with_source_(with_source) {}

  std::string write(const Library& library, const std::vector<Signatures>& signatures) && {
    const std::vector<const LibraryKernel*> kernels = library.kernels();
    size_t module_bytes = 0;
    for (const LibraryKernel* kernel : kernels) module_bytes += kernel->module->spirv.size() * 4;
    bytes_.reserve(module_bytes + kernels.size() * 2048);
    const Run header = allocate<LibraryInfo>(1);
    nothing_ = allocate<uint64_t>(1).start;
    const Run ops = allocate<OpInfo>(library.ops.size());
    kernels_ = allocate<KernelInfo>(kernels.size());
    link(header, 0, &LibraryInfo::name, text(library.name));
    link(header, 0, &LibraryInfo::ops, ops);
    link(header, 0, &LibraryInfo::kernels, kernels_);
    link(header, 0, &LibraryInfo::ops_by_name, order_by_name(library.ops));
    link(header, 0, &LibraryInfo::by_name, order_by_name(kernels));
    size_t next = 0;
    for (size_t i = 0; i < library.ops.size(); ++i) {
      const LibraryOp& op = library.ops[i];
      link(ops, i, &OpInfo::name, text(op.name));
      link(ops, i, &OpInfo::kernels,
           {kernels_.start + next * sizeof(KernelInfo), op.kernels.size()});
      link(ops, i, &OpInfo::by_name,
           order_by_name(std::span(kernels).subspan(next, op.kernels.size())));
      for (const LibraryKernel& kernel : op.kernels) {
        link(kernels_, next++, &KernelInfo::name, text(kernel.name));
      }
    }
    next = 0;
    for (const Signatures& of_op : signatures) {
      for (const size_t signature : of_op.of_kernel) {
        describe(next, *kernels[next], of_op.all[signature]);
        ++next;
      }
    }
    for (size_t i = 0; i < kernels.size(); ++i) add_code(i, *kernels[i]);
    return std::move(bytes_);
  }

 private:
  template <typename T>
  Run allocate(size_t count) {
    const size_t start = (bytes_.size() + alignof(T) - 1) / alignof(T) * alignof(T);
    bytes_.resize(start + count * sizeof(T));
    return {start, count};
  }

  // Valid until the next allocation.
  template <typename T>
  T& at(Run run, size_t index) {
    return reinterpret_cast<T*>(bytes_.data() + run.start)[index];
  }

  template <typename T>
  void point(List<T>& list, Run target) {
    if (bytes_.size() > INT32_MAX) {
      fail(Location{}, "a library holds at most 2 GiB of kernels; split it, or use --only");
    }
    if (target.count == 0) target = {nothing_, 0};
    list.distance =
        static_cast<int32_t>(bytes_.data() + target.start - reinterpret_cast<char*>(&list));
    list.count = static_cast<uint32_t>(target.count);
  }

  template <typename T, typename Member>
  void link(Run run, size_t index, Member T::* member, Run target) {
    point(at<T>(run, index).*member, target);
  }

  // For types that have no padding and hold no List.
  template <typename T>
  Run plain(const std::vector<T>& items) {
    static_assert(std::has_unique_object_representations_v<T>);
    const Run run = {allocate<T>(0).start, items.size()};
    bytes_.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
    return run;
  }

  Run order_by_name(const auto& items) {
    std::vector<uint32_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t i) { return name_in(items[i]); });
    return plain(order);
  }

  Run text(std::string_view value) {
    const auto [entry, is_new] = texts_.try_emplace(hash(value), Run{bytes_.size(), value.size()});
    if (is_new) bytes_.append(value).push_back('\0');
    return entry->second;
  }

  Run fields(std::span<const Field> all) {
    const Run run = allocate<FieldInfo>(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      const Field& field = all[i];
      link(run, i, &FieldInfo::name, text(field.name));
      link(run, i, &FieldInfo::parts, fields(field.parts));
      auto& info = at<FieldInfo>(run, i);
      info.offset = field.offset;
      info.size = field.size;
      info.count = field.count;
      info.stride = field.stride;
      info.shape = field.shape;
      info.scalar = field.scalar;
      info.unused = field.unused;
      info.row_major = field.row_major;
    }
    return run;
  }

  Run block(const std::optional<Field>& field) { return field ? fields({&*field, 1}) : Run{}; }

  Run bindings(const Interface& interface, const Signature& signature) {
    const std::vector<Binding>& all = interface.bindings;
    const Run run = allocate<BindingInfo>(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      const Binding& binding = all[i];
      link(run, i, &BindingInfo::name, text(binding.name));
      link(run, i, &BindingInfo::block, block(binding.block));
      const Field* unsized = binding.unsized_array();
      auto& info = at<BindingInfo>(run, i);
      info.set = binding.set;
      info.binding = binding.binding;
      info.count = binding.count;
      info.min_bytes = static_cast<uint32_t>(interface.min_bytes(binding));
      info.stride = unsized != nullptr ? unsized->stride : 0;
      info.sized_by = binding.sized_by;
      info.slot = signature.slot_of(binding);
      info.samplers = binding.samplers;
      info.attachment = binding.attachment;
      info.kind = binding.kind;
      info.access = binding.access;
      info.scalar = binding.scalar;
      info.format = binding.format;
      info.image_shape = binding.image_shape;
      info.needs_element = binding.needs_element;
    }
    return run;
  }

  Run constants(const std::vector<SpecConstant>& all, const Signature& signature) {
    const Run run = allocate<ConstantInfo>(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      link(run, i, &ConstantInfo::name, text(all[i].name));
      auto& info = at<ConstantInfo>(run, i);
      info.default_bits = all[i].default_bits;
      info.id = all[i].id;
      info.slot = signature.slot_of(all[i]);
      info.scalar = all[i].scalar;
      info.required = all[i].required;
      info.derived = all[i].derived;
    }
    return run;
  }

  Run stage_variables(const std::vector<StageVariable>& all) {
    const Run run = allocate<StageVariableInfo>(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      const StageVariable& variable = all[i];
      link(run, i, &StageVariableInfo::name, text(variable.name));
      auto& info = at<StageVariableInfo>(run, i);
      info.location = variable.location;
      info.locations = variable.locations();
      info.elements = variable.elements;
      info.scalar = variable.scalar;
      info.rows = static_cast<uint8_t>(variable.rows);
      info.columns = static_cast<uint8_t>(variable.columns);
      info.component = static_cast<uint8_t>(variable.component);
      info.blend_source = static_cast<uint8_t>(variable.blend_source);
      info.interpolation = variable.interpolation;
      info.sampling = variable.sampling;
      info.per_vertex = variable.per_vertex;
      info.per_patch = variable.per_patch;
    }
    return run;
  }

  Run texts(const std::vector<std::string>& all) {
    const Run run = allocate<Text>(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      const Run target = text(all[i]);
      point(at<Text>(run, i), target);
    }
    return run;
  }

  const Tables& tables(const Interface& interface, const Signature& signature) {
    const Hash key = hash(serialize(interface));
    const auto [entry, is_new] = tables_[&signature].try_emplace(key);
    if (is_new) {
      // A pipeline remembers where a call has its arguments.
      std::vector<uint32_t> slots;
      slots.reserve(interface.bindings.size() + interface.constants.size());
      for (const Binding& binding : interface.bindings) slots.push_back(signature.slot_of(binding));
      for (const SpecConstant& constant : interface.constants) {
        slots.push_back(signature.slot_of(constant));
      }
      entry->second = {combine(key, hash(tool::bytes_of(slots))),
                       bindings(interface, signature),
                       block(interface.push),
                       constants(interface.constants, signature),
                       texts(interface.features),
                       plain(interface.steps),
                       plain(interface.matrix_products),
                       plain(interface.sized_arrays),
                       stage_variables(interface.inputs),
                       stage_variables(interface.outputs),
                       texts(interface.built_ins),
                       plain(signature.vertices.attributes)};
    }
    return entry->second;
  }

  void describe(size_t index, const LibraryKernel& kernel, const Signature& signature) {
    const Interface& interface = kernel.module->interface;
    const Tables& shared = tables(interface, signature);
    link(kernels_, index, &KernelInfo::entry_point, text(interface.entry_point));
    link(kernels_, index, &KernelInfo::source_entry_point, text(interface.source_entry_point));
    auto& info = at<KernelInfo>(kernels_, index);
    point(info.bindings, shared.bindings);
    point(info.push, shared.push);
    point(info.constants, shared.constants);
    point(info.features, shared.features);
    point(info.steps, shared.steps);
    point(info.matrix_products, shared.matrix_products);
    point(info.sized_arrays, shared.sized_arrays);
    point(info.inputs, shared.inputs);
    point(info.outputs, shared.outputs);
    point(info.built_ins, shared.built_ins);
    point(info.vertex_attributes, shared.vertex_attributes);
    info.vertex_stride = signature.vertices.vertex.size;
    info.stage = interface.stage;
    std::ranges::copy(interface.workgroup_size, info.workgroup_size);
    info.shared_bytes = interface.shared_bytes;
    info.push_sized_by = interface.push_sized_by;
    info.overlaps = interface.overlaps;
    info.vulkan_version = interface.vulkan_version;
    info.subgroup_size = kernel.subgroup_size;
    interfaces_.push_back(shared.interface);
  }

  void add_code(size_t index, const LibraryKernel& kernel) {
    const Hash code = hash(tool::bytes_of(kernel.module->spirv));
    const auto [entry, is_new] = modules_.try_emplace(code);
    if (is_new) entry->second = plain(kernel.module->spirv);
    link(kernels_, index, &KernelInfo::spirv, entry->second);
    link(kernels_, index, &KernelInfo::source, text(with_source_ ? flattened(kernel.units) : ""));
    const Hash id = combine(combine(code, interfaces_[index]), {0, kernel.subgroup_size});
    auto& info = at<KernelInfo>(kernels_, index);
    info.id[0] = id.low;
    info.id[1] = id.high;
  }

  bool with_source_;
  std::string bytes_;
  size_t nothing_ = 0;  // where empty lists point: at zeros that suit any alignment
  Run kernels_;
  std::vector<Hash> interfaces_;  // of each kernel
  std::unordered_map<Hash, Run> texts_;
  std::unordered_map<Hash, Run> modules_;
  std::unordered_map<const Signature*, std::unordered_map<Hash, Tables>> tables_;
};

}  // namespace

std::string tables_of(const Library& library, const std::vector<Signatures>& signatures,
                      bool with_source) {
  return TableWriter(with_source).write(library, signatures);
}

}  // namespace shadergen::tool::emission

#include <concepts>

#include "base/diagnostic.hpp"
#include "reflect/interface.hpp"

// Numbers are LEB128, and whatever has a length starts with it. `transfer` lists the members once,
// for both directions.
namespace shadergen::tool {
namespace {

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void transfer(auto& io, Is<Field> auto& v) {
  io(v.name, v.type_name, v.shape, v.scalar, v.row_major, v.offset, v.size, v.count, v.stride,
     v.parts, v.count_set_by, v.unused);
}
void transfer(auto& io, Is<Binding> auto& v) {
  io(v.name, v.aliases, v.set, v.binding, v.count, v.kind, v.access, v.scalar, v.format,
     v.image_shape, v.block, v.needs_element, v.sized_by, v.length_is_read, v.samplers);
}
void transfer(auto& io, Is<SpecConstant> auto& v) {
  io(v.name, v.id, v.scalar, v.required, v.derived, v.default_bits);
}
void transfer(auto& io, Is<Step> auto& v) { io(v.op, v.a, v.b, v.c); }
void transfer(auto& io, Is<MatrixProduct> auto& v) { io(v.m, v.n, v.k, v.a, v.b, v.c, v.result); }
void transfer(auto& io, Is<SizedArray> auto& v) { io(v.length, v.bytes); }
void transfer(auto& io, Is<Interface> auto& v) {
  io(v.entry_point, v.source_entry_point, v.vulkan_version, v.bindings, v.push, v.constants,
     v.features, v.steps, v.workgroup_size[0], v.workgroup_size[1], v.workgroup_size[2],
     v.shared_bytes, v.push_sized_by, v.overlaps, v.matrix_products, v.sized_arrays);
}

class InterfaceWriter {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  std::string bytes;

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_class_v<T>) {
      transfer(*this, value);
    } else {
      auto rest = static_cast<uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
      bytes += static_cast<char>(rest);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <typename T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  void put(const std::optional<Field>& field) {
    put(field.has_value());
    if (field) put(*field);
  }
};

class InterfaceReader {
 public:
  explicit InterfaceReader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (get(values), ...); }
  void finish() const { require(rest_.empty()); }

 private:
  static constexpr int kMaxDepth = 1024;

  static void require(bool holds) {
    if (!holds) [[unlikely]]
      fail(Location{}, "a stored interface is damaged");
  }
  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 64);
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }
  size_t length() {
    const uint64_t value = number();
    require(value <= rest_.size());
    return value;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_class_v<T>) {
      require(++depth_ < kMaxDepth);
      transfer(*this, value);
      --depth_;
    } else {
      value = static_cast<T>(number());
    }
  }
  void get(std::string& text) {
    const size_t size = length();
    if (size == 0) return;
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  template <typename T>
  void get(std::vector<T>& items) {
    items.resize(length());
    for (T& item : items) get(item);
  }
  void get(std::optional<Field>& field) {
    if (number() != 0) get(field.emplace());
  }

  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

std::string serialize(const Interface& interface) {
  InterfaceWriter writer;
  writer(interface);
  return std::move(writer.bytes);
}

Interface deserialize(std::string_view bytes) {
  Interface interface;
  InterfaceReader reader(bytes);
  reader(interface);
  reader.finish();
  return interface;
}

}  // namespace shadergen::tool

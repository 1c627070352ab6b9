#include "template/lang/value.hpp"

#include <algorithm>
#include <array>

#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::lang {
namespace {

// Frees nested containers in a loop: a template can chain more of them than the stack is deep.
template <typename Container>
void dispose(Container* container) {
  thread_local std::vector<std::variant<Sequence*, Dict*>>* waiting = nullptr;
  if (waiting != nullptr) {
    waiting->emplace_back(container);
    return;
  }
  std::vector<std::variant<Sequence*, Dict*>> queue;
  waiting = &queue;
  delete container;
  while (!queue.empty()) {
    const auto next = queue.back();
    queue.pop_back();
    std::visit([](auto* inner) { delete inner; }, next);
  }
  waiting = nullptr;
}

// What making a container or a text costs beyond its contents, in steps.
constexpr size_t kAllocationSteps = 2;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

constexpr size_t kLargestUnhashedDict = 16;

// The same for values that are equal.
size_t hash_of(const Value& value) {
  const RecursionGuard recursion;
  if (value.is_number()) return std::hash<double>()(value.real());
  if (value.is_text()) {
    spend_reading(value.text().size());
    return std::hash<std::string>()(value.text());
  }
  size_t hash = 0;
  if (value.is(SequenceKind::list) || value.is(SequenceKind::tuple)) {
    for (const Value& item : value.sequence().items) hash = hash * 31 + hash_of(item);
  }
  return hash;
}

}  // namespace

Value::Value(std::string text) {
  spend(kAllocationSteps);
  spend_bytes(text.size());
  const auto characters = static_cast<size_t>(std::ranges::count_if(text, starts_character));
  data_ = std::make_shared<const Text>(Text{std::move(text), characters});
}

Value::Value(Items items, SequenceKind sequence_kind) {
  spend(2 * kAllocationSteps + items.size());
  data_ =
      std::shared_ptr<Sequence>(new Sequence{std::move(items), sequence_kind}, dispose<Sequence>);
}

Value::Value(Dict dict) {
  spend(3 * kAllocationSteps + 2 * (dict.entries.size() + dict.by_hash.size()));
  data_ = std::shared_ptr<Dict>(new Dict(std::move(dict)), dispose<Dict>);
}

Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value Value::function(Function function) {
  Value value;
  value.data_ = std::make_shared<const Function>(std::move(function));
  return value;
}

Value Value::unset() {
  Value value;
  value.data_ = Unset{};
  return value;
}

Value Value::undefined(std::string reason) {
  spend_bytes(reason.size());
  Value value;
  value.data_ =
      Undefined{reason.empty() ? nullptr : std::make_shared<const std::string>(std::move(reason))};
  return value;
}

bool Value::is(SequenceKind wanted) const {
  return is(Kind::sequence) && sequence().sequence_kind == wanted;
}

template <typename T>
const T& Value::get(std::string_view wanted) const {
  const T* held = std::get_if<T>(&data_);
  if (held == nullptr) fault("expected {}, not {}", wanted, defined().type_name());
  return *held;
}

int64_t Value::integer() const {
  return is(Kind::boolean) ? static_cast<int64_t>(std::get<bool>(data_)) : get<int64_t>("an int");
}

double Value::real() const {
  return is_whole() ? static_cast<double>(integer()) : get<double>("a number");
}

const std::string& Value::text() const { return get<std::shared_ptr<const Text>>("a str")->bytes; }
Sequence& Value::sequence() const { return *get<std::shared_ptr<Sequence>>("a list"); }
Dict& Value::dict() const { return *get<std::shared_ptr<Dict>>("a dict"); }

const Function& Value::callable() const {
  return *get<std::shared_ptr<const Function>>("a function");
}

const Value& Value::defined() const {
  const auto* missing = std::get_if<Undefined>(&data_);
  if (missing != nullptr && missing->reason) fault("{}", *missing->reason);
  return *this;
}

std::string_view Value::type_name() const {
  constexpr std::array<std::string_view, 4> kShapes{"list", "tuple", "set", "iterator"};
  constexpr std::array<std::string_view, 9> kKinds{"None", "bool", "int",      "float",    "str",
                                                   "",     "dict", "function", "undefined"};
  return is(Kind::sequence) ? kShapes[static_cast<size_t>(sequence().sequence_kind)]
                            : kKinds[static_cast<size_t>(kind())];
}

bool Value::truthy() const {
  if (is_number()) return real() != 0;
  if (is_text()) return !text().empty();
  if (is(SequenceKind::iterator))
    fault("an iterator is true even when it is empty; make it a list");
  if (is(Kind::sequence) || is(Kind::dict)) return length() != 0;
  return defined().is(Kind::function);
}

size_t Value::length() const {
  if (is_text()) return std::get<std::shared_ptr<const Text>>(data_)->characters;
  return is(Kind::dict) ? dict().entries.size() : sequence().items.size();
}

const Value* Dict::find(const Value& key) const {
  if (!by_hash.empty()) {
    for (auto [at, end] = by_hash.equal_range(hash_of(key)); at != end; ++at) {
      if (equal(entries[at->second].first, key)) return &entries[at->second].second;
    }
  }
  for (size_t i = by_hash.size(); i < entries.size(); ++i) {
    if (equal(entries[i].first, key)) return &entries[i].second;
  }
  return nullptr;
}

bool Dict::set(Value key, Value value) {
  if (const Value* old = find(key)) {
    *const_cast<Value*>(old) = std::move(value);
    return false;
  }
  entries.emplace_back(std::move(key), std::move(value));
  while (entries.size() > kLargestUnhashedDict && by_hash.size() < entries.size()) {
    spend(2 * kAllocationSteps);
    by_hash.emplace(hash_of(entries[by_hash.size()].first), by_hash.size());
  }
  return true;
}

const Value* find(const Bindings& bindings, std::string_view name) {
  for (const auto& binding : bindings) {
    if (binding.first == name) return &binding.second;
  }
  return nullptr;
}

void define(Bindings& bindings, std::string_view name, Value value) {
  if (const Value* old = find(bindings, name)) {
    *const_cast<Value*>(old) = std::move(value);
  } else {
    bindings.emplace_back(name, std::move(value));
  }
}

Value dict_of(const Bindings& bindings) {
  Dict dict;
  for (const auto& [name, value] : bindings) dict.entries.emplace_back(name, value);
  return dict;
}

Items items_of(const Value& value) {
  spend(value.length());
  if (value.is(SequenceKind::iterator) && std::exchange(value.sequence().used_up, true)) {
    fault("an iterator can be gone through only once; make it a list");
  }
  if (value.is(Value::Kind::sequence)) return value.sequence().items;
  Items items;
  if (value.is_text()) {
    const std::string_view text = value.text();
    for (size_t start = 0, end = 1; start < text.size(); ++end) {
      if (end < text.size() && !starts_character(text[end])) continue;
      items.emplace_back(text.substr(start, end - start));
      start = end;
    }
  } else {
    for (const auto& entry : value.dict().entries) items.push_back(entry.first);
  }
  return items;
}

Value deep_copy(const Value& value) {
  const RecursionGuard recursion;
  if (value.is(Value::Kind::sequence)) {
    Items items;
    for (const Value& item : value.sequence().items) items.push_back(deep_copy(item));
    return {std::move(items),
            value.is(SequenceKind::iterator) ? SequenceKind::list : value.sequence().sequence_kind};
  }
  if (!value.is(Value::Kind::dict)) return value;
  Dict dict = value.dict();
  for (auto& entry : dict.entries) entry.second = deep_copy(entry.second);
  return dict;
}

Bindings deep_copy(Bindings bindings) {
  for (auto& binding : bindings) binding.second = deep_copy(binding.second);
  return bindings;
}

const Value& as_key(const Value& value) {
  if (value.is(SequenceKind::tuple)) {
    const RecursionGuard recursion;
    spend(value.length());
    for (const Value& item : value.sequence().items) as_key(item);
  } else if (value.is(Value::Kind::dict) || value.is(Value::Kind::sequence)) {
    fault("a {} cannot be the key of a dict", value.type_name());
  }
  return value.defined();
}

void check_no_cycle(const Value& container, const Value& element) {
  if (!element.is(Value::Kind::sequence) && !element.is(Value::Kind::dict)) return;
  const RecursionGuard recursion;
  if (identical(container, element)) fault("a {} cannot hold itself", container.type_name());
  spend(element.length());
  if (element.is(Value::Kind::sequence)) {
    for (const Value& item : element.sequence().items) check_no_cycle(container, item);
    for (const Value& column : element.sequence().columns) check_no_cycle(container, column);
  } else {
    for (const auto& entry : element.dict().entries) check_no_cycle(container, entry.second);
  }
}

}  // namespace shadergen::tool::lang

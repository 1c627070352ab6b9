#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "template/lang/budget.hpp"

namespace shadergen::tool::lang {

class Value;
struct Sequence;
struct Dict;
struct Arguments;
using Items = std::vector<Value>;
using Function = std::function<Value(Arguments)>;
// Names with their values, in the order in which they were given.
using Bindings = std::vector<std::pair<std::string, Value>>;

// An iterator is computed at once, and refuses the uses that would then differ from Python's.
enum class SequenceKind { list, tuple, set, iterator };

// A Python value. As in Python, copies of a list or a dict share its elements.
class Value {
 public:
  // In the order of the alternatives of `data_`.
  enum class Kind { none, boolean, integer, real, text, sequence, dict, function, undefined };

  Value() = default;
  template <std::integral T>
  Value(T number) {
    if constexpr (std::same_as<T, bool>) {
      data_.emplace<bool>(number);
    } else {
      data_.emplace<int64_t>(static_cast<int64_t>(number));
    }
  }
  Value(double number) : data_(number) {}
  Value(std::string text);
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(Items items, SequenceKind sequence_kind = SequenceKind::list);
  Value(Dict dict);
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value function(Function function);
  // What a missing name gives where that is no fault yet. Using it is one, and says `reason`.
  // With no reason, it reads as empty.
  static Value undefined(std::string reason);
  // The undefined value of an argument that was left out, or of a variable that is not yet set.
  static Value unset();

  Kind kind() const { return is_unset() ? Kind::undefined : static_cast<Kind>(data_.index()); }
  bool is(Kind wanted) const { return kind() == wanted; }
  bool is_whole() const { return is(Kind::boolean) || is(Kind::integer); }
  bool is_number() const { return is_whole() || is(Kind::real); }
  bool is_text() const { return is(Kind::text); }
  bool is(SequenceKind wanted) const;
  bool is_defined() const { return !is(Kind::undefined); }
  bool is_unset() const { return std::holds_alternative<Unset>(data_); }

  // Each of these is a fault for a value of another kind.
  int64_t integer() const;
  double real() const;
  const std::string& text() const;
  Sequence& sequence() const;
  Dict& dict() const;
  const Function& callable() const;
  const Value& defined() const;

  std::string_view type_name() const;
  bool truthy() const;
  // Of a sequence, a dict, or a text in characters.
  size_t length() const;

 private:
  struct Text {
    std::string bytes;
    size_t characters = 0;
  };

  struct Undefined {
    std::shared_ptr<const std::string> reason;
  };

  struct Unset {};

  template <typename T>
  const T& get(std::string_view wanted) const;

  std::variant<std::monostate, bool, int64_t, double, std::shared_ptr<const Text>,
               std::shared_ptr<Sequence>, std::shared_ptr<Dict>, std::shared_ptr<const Function>,
               Undefined, Unset>
      data_;
};

struct Sequence {
  Items items;
  SequenceKind sequence_kind = SequenceKind::list;
  bool used_up = false;  // an iterator that has been gone through
  Items columns;         // of `zip` and `enumerate`: what each place in their rows was read from
};

struct Dict {
  std::vector<std::pair<Value, Value>> entries;
  std::multimap<size_t, size_t> by_hash;  // into `entries`; small dicts do without
  // If there is one, it gives the value of any other key.
  std::function<Value(const Value& key)> computed;
  bool is_module = false;  // its entries are attributes

  const Value* find(const Value& key) const;
  // Returns whether the key is new.
  bool set(Value key, Value value);
};

struct Arguments {
  Items positional;
  Bindings keywords;
};

const Value* find(const Bindings& bindings, std::string_view name);
void define(Bindings& bindings, std::string_view name, Value value);
Value dict_of(const Bindings& bindings);

// What a `for` loop goes through: elements, a dict's keys, or the characters of a text.
Items items_of(const Value& value);
// Iterators become lists.
Value deep_copy(const Value& value);
Bindings deep_copy(Bindings bindings);
// A fault for a value that can change.
const Value& as_key(const Value& value);
// A fault if storing `element` in `container` would make it hold itself.
void check_no_cycle(const Value& container, const Value& element);

}  // namespace shadergen::tool::lang

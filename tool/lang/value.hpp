#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "lang/budget.hpp"

namespace shadergen::tool::lang {

class Value;
struct Sequence;
struct Dict;
struct Arguments;
using Items = std::vector<Value>;
using Function = std::function<Value(Arguments)>;
// Names with their values, in the order in which they were given.
using Bindings = std::vector<std::pair<std::string, Value>>;

enum class Shape { list, tuple, set };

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
  Value(Items items, Shape shape = Shape::list);
  Value(Dict dict);
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value function(Function function);
  // What a missing name gives where that is no fault yet. Using it is one, and says `reason`.
  static Value undefined(std::string reason);

  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is(Kind wanted) const { return kind() == wanted; }
  bool is_whole() const { return is(Kind::boolean) || is(Kind::integer); }
  bool is_number() const { return is_whole() || is(Kind::real); }
  bool is_text() const { return is(Kind::text); }
  bool is_defined() const { return !is(Kind::undefined); }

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

 private:
  struct Undefined {
    std::shared_ptr<const std::string> reason;
  };

  template <typename T>
  const T& get(std::string_view wanted) const;

  std::variant<std::monostate, bool, int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<Sequence>, std::shared_ptr<Dict>, std::shared_ptr<const Function>,
               Undefined>
      data_;
};

struct Sequence {
  Items items;
  Shape shape = Shape::list;
};

struct Dict {
  std::vector<std::pair<Value, Value>> entries;

  const Value* find(const Value& key) const;
  void set(Value key, Value value);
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
size_t length_of(const Value& value);
Value deep_copy(const Value& value);
Bindings deep_copy(Bindings bindings);
// A fault if storing `element` in `container` would make it hold itself.
void check_no_cycle(const Value& container, const Value& element);

}  // namespace shadergen::tool::lang

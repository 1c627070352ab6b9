#include "template/dialects/loop_iterator.hpp"

#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::dialect {

using lang::SequenceKind;

LoopIterator::LoopIterator(const lang::Value& source, Filter keeps)
    : list_(source.is(SequenceKind::list) ? source : items_of(source)), keeps_(std::move(keeps)) {
  if (source.is(SequenceKind::iterator)) columns_ = source.sequence().columns;
}

bool LoopIterator::has(size_t index) {
  while (taken_.size() <= index) {
    lang::spend(1 + columns_.size());
    check_columns();
    if (read_ >= list_.length()) return false;
    lang::Value item = list_.sequence().items[read_++];
    if (!keeps_ || keeps_(item)) taken_.push_back(std::move(item));
  }
  return true;
}

size_t LoopIterator::count() {
  has(SIZE_MAX);
  return taken_.size();
}

// The next row was made before the loop began, and Python would make it only now.
void LoopIterator::check_columns() const {
  const bool ends = read_ >= list_.length();
  bool would_end = columns_.empty() && ends;
  bool differs = false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const lang::Value& column = columns_[i];
    if (column.is(lang::Value::Kind::none)) continue;
    would_end |= read_ >= column.length();
    if (ends || would_end || !column.is(SequenceKind::list)) continue;
    differs |= !identical(column.sequence().items[read_], element_at(element_at(list_, read_), i));
  }
  if (differs || ends != would_end) {
    lang::fault("the loop changes a list ahead of zip() or enumerate(); go through its indices");
  }
}

}  // namespace shadergen::tool::dialect

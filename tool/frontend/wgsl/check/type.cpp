#include "base/text.hpp"
#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/ast/textures.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {

void Checker::require(bool enabled, std::string_view extension, uint32_t offset) const {
  if (!enabled) program_.fail(offset, "this needs 'enable {};'", extension);
}

void Checker::misused(const Expr& name, std::string_view wanted) const {
  if (name.kind != ExprKind::name) program_.fail(name.offset, "expected {}", wanted);
  const std::string_view word = program_.symbols[name.name];
  if (name.decl != 0) {
    program_.fail_with({name.offset, fmt::format("'{}' is not {}", word, wanted)},
                       {{program_.decls[name.decl].offset, "it is declared here"}});
  }
  if (program_.symbols.meaning(name.name).meaning != SymbolKind::none) {
    program_.fail(name.offset, "'{}' is not {}", word, wanted);
  }
  std::vector<std::string_view> known;
  for (Symbol symbol = 1; symbol < Symbols::language().size(); ++symbol) {
    if (program_.symbols.meaning(symbol).meaning != SymbolKind::keyword)
      known.push_back(program_.symbols[symbol]);
  }
  for (const Decl& decl : program_.decls) {
    if (decl.name == name.name && decl.kind != DeclKind::member) {
      program_.fail_with({name.offset, fmt::format("'{}' is not in scope here", word)},
                         {{decl.offset, "it is declared here"}});
    }
    if (decl.name != 0 && decl.kind != DeclKind::member) known.push_back(program_.name(decl));
  }
  program_.fail(name.offset, "unknown name '{}'{}", word, did_you_mean(word, known));
}

bool Checker::names_type(const Expr& name) const {
  if (name.kind != ExprKind::name) return false;
  if (name.decl != 0) {
    const DeclKind kind = program_.decls[name.decl].kind;
    return kind == DeclKind::structure || kind == DeclKind::alias;
  }
  const SymbolKind meaning = program_.symbols.meaning(name.name).meaning;
  return meaning >= SymbolKind::numeric && meaning <= SymbolKind::texture;
}

void Checker::expect_template_arguments(const Expr& name, uint32_t least, uint32_t most) const {
  if (name.args.count >= least && name.args.count <= most) return;
  const std::string_view word = program_.symbols[name.name];
  if (most == 0) program_.fail(name.offset, "'{}' takes no template arguments", word);
  if (least != most)
    program_.fail(name.offset, "'{}' takes {} or {} template arguments", word, least, most);
  program_.fail(name.offset, "'{}' takes {} template argument{}", word, most, most == 1 ? "" : "s");
}

uint16_t Checker::enumerant(ExprId id, SymbolKind meaning, std::string_view what) const {
  const Expr& name = program_.exprs[id];
  const Predeclared known = program_.symbols.meaning(name.name);
  if (name.kind != ExprKind::name || name.decl != 0 || known.meaning != meaning)
    misused(name, what);
  expect_template_arguments(name, 0, 0);
  return known.index;
}

std::pair<AddressSpace, Access> Checker::space_and_access(ExprId space_id, ExprId access_id) const {
  const auto space =
      static_cast<AddressSpace>(enumerant(space_id, SymbolKind::space, "an address space"));
  if (access_id == 0) return {space, is_host_visible(space) ? Access::read : Access::read_write};
  const auto access =
      static_cast<Access>(enumerant(access_id, SymbolKind::access, "an access mode"));
  const uint32_t offset = program_.exprs[access_id].offset;
  if (space != AddressSpace::storage) program_.fail(offset, "only 'storage' takes an access mode");
  if (access == Access::write) program_.fail(offset, "'storage' is either 'read' or 'read_write'");
  return {space, access};
}

const Type* Checker::type(ExprId id) {
  const Expr& name = program_.exprs[id];
  if (!names_type(name)) misused(name, "a type");
  if (name.decl != 0) {
    expect_template_arguments(name, 0, 0);
    return program_.decls[name.decl].type;
  }
  const Predeclared known = program_.symbols.meaning(name.name);
  const auto args = program_[name.args];
  switch (known.meaning) {
    case SymbolKind::numeric: {
      expect_template_arguments(name, 0, 0);
      const auto scalar = static_cast<Scalar>(known.index);
      require(scalar != Scalar::f16 || program_.enabled.f16, "f16", name.offset);
      return numeric(scalar, known.rows, known.columns);
    }
    case SymbolKind::generator:
    case SymbolKind::atomic: {
      expect_template_arguments(name, 1, 1);
      const Type* element = type(args[0]);
      const bool atomic = known.meaning == SymbolKind::atomic;
      if (!element->is(TypeKind::scalar) || (atomic && !is_integer(element->scalar)) ||
          (known.columns > 1 && !is_float(element->scalar))) {
        program_.fail(name.offset, "'{}' cannot hold {}", program_.symbols[name.name],
                      spell(element));
      }
      return atomic ? types_.atomic(element->scalar)
                    : numeric(element->scalar, known.rows, known.columns);
    }
    case SymbolKind::array:
      return array_type(name);
    case SymbolKind::buffer:
      return buffer_type(name);
    case SymbolKind::pointer: {
      expect_template_arguments(name, 2, 3);
      const auto [space, access] = space_and_access(args[0], args.size() > 2 ? args[2] : 0);
      const Type* element = type(args[1]);
      check_viewable(element, space, name.offset);
      if (element->has_atomic && access == Access::read) {
        program_.fail(name.offset, "a pointer to atomics must be 'read_write'");
      }
      return types_.pointer(space, element, access);
    }
    case SymbolKind::sampler:
      expect_template_arguments(name, 0, 0);
      return types_.sampler(known.index != 0);
    default:
      return texture_type(name, kTextureKinds[known.index]);
  }
}

const Type* Checker::within_limits(const Type* type, uint32_t offset) const {
  if (type->depth > limit::kTypeDepth) {
    program_.fail(offset, "types nest deeper than the limit of {}", limit::kTypeDepth);
  }
  if (type->size > limit::kTypeBytes) {
    program_.fail(offset, "the type is larger than the limit of {} bytes", limit::kTypeBytes);
  }
  return type;
}

const Type* Checker::array_of(const Type* element, uint32_t count, uint32_t offset) {
  if (!element->is_plain() || element->runtime_sized || element->override_count != 0) {
    program_.fail(offset, "an array cannot hold {}", spell(element));
  }
  return within_limits(types_.array(element, count), offset);
}

const Type* Checker::array_type(const Expr& name) {
  expect_template_arguments(name, 1, 2);
  const auto args = program_[name.args];
  const Type* element = array_of(type(args[0]), 0, name.offset)->element;
  return args.size() == 1 ? types_.array(element, 0)
                          : within_limits(sized_array(element, args[1]), name.offset);
}

const Type* Checker::buffer_type(const Expr& name) {
  expect_template_arguments(name, 0, 1);
  const Type* cell = numeric(program_.enabled.f16 ? Scalar::f16 : Scalar::u32);
  if (name.args.count == 0) return types_.buffer(types_.array(cell, 0));
  const Type* bytes = sized_array(cell, program_[name.args][0]);
  if (bytes->count % cell->size != 0) {
    program_.fail(program_.argument(name, 0).offset, "a buffer's size must be a multiple of {}",
                  cell->size);
  }
  const auto cells = static_cast<uint32_t>(bytes->count / cell->size);
  return types_.buffer(cells != 0 ? types_.array(cell, cells) : bytes);
}

const Type* Checker::sized_array(const Type* element, ExprId count_id) {
  const ScopedAssignment evaluated(evaluator_.skipping, false);
  Expr& count = value(count_id);
  if (!count.type->is_integer_scalar()) {
    program_.fail(count.offset, "an array's size must be an integer, not {}", spell(count.type));
  }
  require_phase(count, Phase::pipeline, "an array's size");
  if (count.phase == Phase::pipeline) {
    const bool named = count.kind == ExprKind::name;
    return types_.override_array(element, count_id, named ? 2 * count.decl : 2 * count_id + 1);
  }
  make_concrete(count);
  if (integer(count) <= 0) {
    program_.fail(count.offset, "an array's size must be positive, not {}", integer(count));
  }
  return types_.array(element, static_cast<uint32_t>(integer(count)));
}

const Type* Checker::texture_type(const Expr& name, const TextureKind& kind) {
  const auto args = program_[name.args];
  if (kind.is(TextureClass::storage)) {
    expect_template_arguments(name, 2, 2);
    const TexelFormat& format =
        kTexelFormats[enumerant(args[0], SymbolKind::format, "a texel format")];
    const auto access =
        static_cast<Access>(enumerant(args[1], SymbolKind::access, "an access mode"));
    return types_.texture(kind, format.channel, &format, access);
  }
  const uint32_t count = kind.is(TextureClass::sampled) ? 1 : 0;
  expect_template_arguments(name, count, count);
  const Type* sampled = count != 0 ? type(args[0]) : numeric(Scalar::f32);
  if (!sampled->is_integer_scalar() && sampled != numeric(Scalar::f32)) {
    program_.fail(name.offset, "a texture holds f32, i32 or u32, not {}", spell(sampled));
  }
  return types_.texture(kind, sampled->scalar, nullptr, Access::none);
}

void Checker::check_storable(const Type* type, AddressSpace space, uint32_t offset) const {
  if (type->runtime_sized && space != AddressSpace::storage) {
    program_.fail(offset,
                  "{} cannot be in the '{}' address space: only 'storage' takes a runtime-sized {}",
                  spell(type), spell(space), type->is(TypeKind::buffer) ? "buffer" : "array");
  }
  check_viewable(type, space, offset);
}

// What a pointer may point to. A view of a buffer can be runtime-sized wherever the buffer is.
void Checker::check_viewable(const Type* type, AddressSpace space, uint32_t offset) const {
  const bool takes_buffers = space >= AddressSpace::workgroup && space <= AddressSpace::storage;
  const char* reason = nullptr;
  if (type->is(TypeKind::buffer) ? !takes_buffers : !type->is_plain()) {
    reason = "";
  } else if (type->override_count != 0 && space != AddressSpace::workgroup) {
    reason = ": only 'workgroup' takes an array sized by an override";
  } else if (type->runtime_sized && !takes_buffers) {
    reason = ": only 'storage' takes a runtime-sized array";
  } else if (type->has_atomic && space != AddressSpace::storage &&
             space != AddressSpace::workgroup) {
    reason = ": only 'storage' and 'workgroup' take atomics";
  } else if (is_host_visible(space) && !type->host_shareable) {
    reason = ": bool is not host-shareable";
  } else if (space == AddressSpace::immediate && type->has_array) {
    reason = ": it takes no arrays";
  }
  if (reason != nullptr) {
    program_.fail(offset, "{} cannot be in the '{}' address space{}", spell(type), spell(space),
                  reason);
  }
  if (space != AddressSpace::storage) check_array_lengths(type, offset);
}

void Checker::check_array_lengths(const Type* type, uint32_t offset) const {
  if (type->longest_array <= limit::kArrayElements) return;
  program_.fail(offset, "an array outside 'storage' has more elements than the limit of {}",
                limit::kArrayElements);
}

}  // namespace shadergen::tool::wgsl

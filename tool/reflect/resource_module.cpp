#include "reflect/resource_module.hpp"

#include "spirv/encode.hpp"

namespace shadergen::tool::reflection {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

constexpr uint32_t kUnsigned = 0;  // OpTypeInt's signedness

bool is_resource(spirv::OpVariable variable) {
  using enum spirv::StorageClass;
  const spirv::StorageClass storage = variable.storage_class();
  return storage == UniformConstant || storage == Uniform || storage == StorageBuffer ||
         storage == PushConstant;
}

bool is_known_to_spirv_cross(Instruction type) {
  return within(type.op(), Op::OpTypeVoid, Op::OpTypePipe) ||
         type.op() == Op::OpTypeAccelerationStructureKHR;
}

class ResourceModuleWriter {
 public:
  ResourceModuleWriter(const spirv::Module& module, StepBuilder& sizes)
      : module_(module), sizes_(sizes), kept_(module.bound(), false), next_id_(module.bound()) {
    for (const Instruction declaration : module.declarations()) {
      const auto variable = declaration.as<spirv::OpVariable>();
      if (variable && is_resource(variable)) {
        kept_[variable.result()] = true;
        keep_type(variable.result_type());
      } else if (is_address(declaration)) {
        keep_type(spirv::OpTypePointer{declaration}.type());
      }
    }
  }

  Words write() {
    const Id entry = next_id_++;
    spirv::append_with_text(out_, Op::OpEntryPoint, {word(spirv::ExecutionModel::GLCompute), entry},
                            "m");
    for (const Instruction annotation : module_.declarations()) {
      if (kept(annotation_target(annotation))) spirv::append(out_, annotation);
    }
    write_declarations();
    write_empty_function(entry);
    Words whole = spirv::encode({.magic_number = spirv::kMagicNumber,
                                 .version = spirv::make_version(1, 0),
                                 .bound = next_id_});
    whole.insert(whole.end(), out_.begin(), out_.end());
    return whole;
  }

 private:
  bool kept(Id id) const { return id < kept_.size() && kept_[id]; }
  void add(Op op, spirv::WordSpan operands = {}) { spirv::append(out_, op, operands); }

  void keep_type(Id id) {
    const Instruction type = module_[id];
    if (!is_known_to_spirv_cross(type) || kept_[id]) return;
    kept_[id] = true;
    if (const auto structure = type.as<spirv::OpTypeStruct>()) {
      for (const Id member : structure.member_types()) keep_type(member);
    } else if (const auto pointer = type.as<spirv::OpTypePointer>()) {
      if (!is_address(pointer)) keep_type(pointer.type());
    } else if (within(type.op(), Op::OpTypeVector, Op::OpTypeRuntimeArray)) {
      keep_type(type.operands().front());  // the component, column, texel, image or element
    }
  }

  void write_declarations() {
    const Id uint_type = next_id_++;
    add(Op::OpTypeInt, {uint_type, 32, kUnsigned});
    for (const Instruction type : module_.declarations()) {
      if (is_address(type) && kept(type.result()))
        add(Op::OpTypeInt, {type.result(), 64, kUnsigned});
    }
    for (const Instruction declaration : module_.declarations()) {
      const Id id = declaration.result();
      if (!kept(id) || module_[id].op() != declaration.op() || is_address(declaration)) continue;
      const auto real = declaration.as<spirv::OpTypeFloat>();
      if (const auto array = declaration.as<spirv::OpTypeArray>()) {
        const Id length = next_id_++;
        add(Op::OpConstant, {uint_type, length, sizes_.default_of(array.length())});
        add(Op::OpTypeArray, {id, array.element_type(), length});
      } else if (real && has_encoding(real)) {
        add(Op::OpTypeInt, {id, real.width(), kUnsigned});
      } else {
        spirv::append(out_, declaration);
      }
    }
  }

  void write_empty_function(Id id) {
    const Id void_type = next_id_++;
    const Id function_type = next_id_++;
    add(Op::OpTypeVoid, {void_type});
    add(Op::OpTypeFunction, {function_type, void_type});
    add(Op::OpFunction, {void_type, id, word(spirv::FunctionControl::None), function_type});
    add(Op::OpLabel, {next_id_++});
    add(Op::OpReturn);
    add(Op::OpFunctionEnd);
  }

  const spirv::Module& module_;
  StepBuilder& sizes_;
  std::vector<bool> kept_;  // by id
  Id next_id_;
  Words out_;  // without the header
};

}  // namespace

bool is_address(Instruction type) {
  const auto pointer = type.as<spirv::OpTypePointer>();
  return pointer && pointer.storage_class() == spirv::StorageClass::PhysicalStorageBuffer;
}

Words resource_module(const spirv::Module& module, StepBuilder& sizes) {
  return ResourceModuleWriter(module, sizes).write();
}

}  // namespace shadergen::tool::reflection

// Made by tool/spirv/tables/make_grammar.py. Do not edit.
// From SPIR-V 1.6 revision 7, copyright The Khronos Group Inc., under the MIT licence.
// clang-format off
#include "spirv/grammar.hpp"

namespace shadergen::tool::spirv {

uint32_t result_word(Op op) {
  using enum Op;
  switch (op) {
    case OpNop: case OpSourceContinued: case OpSource: case OpSourceExtension: case OpName:
    case OpMemberName: case OpLine: case OpExtension: case OpMemoryModel: case OpEntryPoint:
    case OpExecutionMode: case OpCapability: case OpTypeForwardPointer: case OpFunctionEnd:
    case OpStore: case OpCopyMemory: case OpCopyMemorySized: case OpDecorate: case OpMemberDecorate:
    case OpGroupDecorate: case OpGroupMemberDecorate: case OpImageWrite: case OpEmitVertex:
    case OpEndPrimitive: case OpEmitStreamVertex: case OpEndStreamPrimitive: case OpControlBarrier:
    case OpMemoryBarrier: case OpAtomicStore: case OpLoopMerge: case OpSelectionMerge:
    case OpBranch: case OpBranchConditional: case OpSwitch: case OpKill: case OpReturn:
    case OpReturnValue: case OpUnreachable: case OpLifetimeStart: case OpLifetimeStop:
    case OpGroupWaitEvents: case OpCommitReadPipe: case OpCommitWritePipe:
    case OpGroupCommitReadPipe: case OpGroupCommitWritePipe: case OpRetainEvent:
    case OpReleaseEvent: case OpSetUserEventStatus: case OpCaptureEventProfilingInfo: case OpNoLine:
    case OpAtomicFlagClear: case OpMemoryNamedBarrier: case OpModuleProcessed:
    case OpExecutionModeId: case OpDecorateId: case OpTensorWriteARM: case OpGraphEntryPointARM:
    case OpGraphSetOutputARM: case OpGraphEndARM: case OpTerminateInvocation:
    case OpUntypedPrefetchKHR: case OpTraceRayKHR: case OpExecuteCallableKHR:
    case OpIgnoreIntersectionKHR: case OpTerminateRayKHR: case OpCooperativeMatrixStoreKHR:
    case OpRayQueryInitializeKHR: case OpRayQueryTerminateKHR:
    case OpRayQueryGenerateIntersectionKHR: case OpRayQueryConfirmIntersectionKHR:
    case OpEnqueueNodePayloadsAMDX: case OpAbortKHR: case OpMemberDecorateIdEXT:
    case OpHitObjectRecordHitMotionNV: case OpHitObjectRecordHitWithIndexMotionNV:
    case OpHitObjectRecordMissMotionNV: case OpHitObjectTraceRayMotionNV:
    case OpHitObjectRecordEmptyNV: case OpHitObjectTraceRayNV: case OpHitObjectRecordHitNV:
    case OpHitObjectRecordHitWithIndexNV: case OpHitObjectRecordMissNV:
    case OpHitObjectExecuteShaderNV: case OpHitObjectGetAttributesNV:
    case OpReorderThreadWithHitObjectNV: case OpReorderThreadWithHintNV:
    case OpCooperativeVectorOuterProductAccumulateNV: case OpCooperativeVectorReduceSumAccumulateNV:
    case OpEmitMeshTasksEXT: case OpSetMeshOutputsEXT: case OpWritePackedPrimitiveIndices4x8NV:
    case OpCooperativeVectorStoreNV: case OpHitObjectRecordFromQueryEXT:
    case OpHitObjectRecordMissEXT: case OpHitObjectRecordMissMotionEXT:
    case OpHitObjectSetShaderBindingTableRecordIndexEXT: case OpHitObjectReorderExecuteShaderEXT:
    case OpHitObjectTraceReorderExecuteEXT: case OpHitObjectTraceMotionReorderExecuteEXT:
    case OpReorderThreadWithHintEXT: case OpReorderThreadWithHitObjectEXT:
    case OpHitObjectTraceRayEXT: case OpHitObjectTraceRayMotionEXT: case OpHitObjectRecordEmptyEXT:
    case OpHitObjectExecuteShaderEXT: case OpHitObjectGetAttributesEXT: case OpIgnoreIntersectionNV:
    case OpTerminateRayNV: case OpTraceNV: case OpTraceMotionNV: case OpTraceRayMotionNV:
    case OpExecuteCallableNV: case OpCooperativeMatrixStoreNV: case OpBeginInvocationInterlockEXT:
    case OpEndInvocationInterlockEXT: case OpCooperativeMatrixStoreTensorNV:
    case OpDemoteToHelperInvocation: case OpSamplerImageAddressingModeNV: case OpAssumeTrueKHR:
    case OpDecorateString: case OpMemberDecorateString: case OpControlBarrierArriveEXT:
    case OpControlBarrierWaitEXT:
      return 0;
    case OpString: case OpExtInstImport: case OpTypeVoid: case OpTypeBool: case OpTypeInt:
    case OpTypeFloat: case OpTypeVector: case OpTypeMatrix: case OpTypeImage: case OpTypeSampler:
    case OpTypeSampledImage: case OpTypeArray: case OpTypeRuntimeArray: case OpTypeStruct:
    case OpTypeOpaque: case OpTypePointer: case OpTypeFunction: case OpTypeEvent:
    case OpTypeDeviceEvent: case OpTypeReserveId: case OpTypeQueue: case OpTypePipe:
    case OpDecorationGroup: case OpLabel: case OpTypePipeStorage: case OpTypeNamedBarrier:
    case OpTypeTensorARM: case OpTypeGraphARM: case OpTypeUntypedPointerKHR:
    case OpTypeCooperativeMatrixKHR: case OpTypeRayQueryKHR: case OpTypeNodePayloadArrayAMDX:
    case OpConstantStringAMDX: case OpSpecConstantStringAMDX: case OpTypeBufferEXT:
    case OpTypeHitObjectNV: case OpTypeVectorIdEXT: case OpTypeHitObjectEXT:
    case OpTypeAccelerationStructureKHR: case OpTypeCooperativeMatrixNV: case OpTypeTensorLayoutNV:
    case OpTypeTensorViewNV:
      return 1;
    default:
      return 2;
  }
}

}  // namespace shadergen::tool::spirv

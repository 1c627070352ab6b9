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

namespace {

struct Name {
  uint32_t number;
  const char* text;
};

template <std::size_t N, typename Enum>
std::string_view find_name(const Name (&names)[N], Enum value) {
  for (const Name& name : names) {
    if (Enum{name.number} == value) return name.text;
  }
  return {};
}

}  // namespace

std::string_view name_of(Op value) {
  static constexpr Name kNames[] = {
    {0, "OpNop"}, {1, "OpUndef"}, {2, "OpSourceContinued"}, {3, "OpSource"},
    {4, "OpSourceExtension"}, {5, "OpName"}, {6, "OpMemberName"}, {7, "OpString"}, {8, "OpLine"},
    {10, "OpExtension"}, {11, "OpExtInstImport"}, {12, "OpExtInst"}, {14, "OpMemoryModel"},
    {15, "OpEntryPoint"}, {16, "OpExecutionMode"}, {17, "OpCapability"}, {19, "OpTypeVoid"},
    {20, "OpTypeBool"}, {21, "OpTypeInt"}, {22, "OpTypeFloat"}, {23, "OpTypeVector"},
    {24, "OpTypeMatrix"}, {25, "OpTypeImage"}, {26, "OpTypeSampler"}, {27, "OpTypeSampledImage"},
    {28, "OpTypeArray"}, {29, "OpTypeRuntimeArray"}, {30, "OpTypeStruct"}, {31, "OpTypeOpaque"},
    {32, "OpTypePointer"}, {33, "OpTypeFunction"}, {34, "OpTypeEvent"}, {35, "OpTypeDeviceEvent"},
    {36, "OpTypeReserveId"}, {37, "OpTypeQueue"}, {38, "OpTypePipe"}, {39, "OpTypeForwardPointer"},
    {41, "OpConstantTrue"}, {42, "OpConstantFalse"}, {43, "OpConstant"},
    {44, "OpConstantComposite"}, {45, "OpConstantSampler"}, {46, "OpConstantNull"},
    {48, "OpSpecConstantTrue"}, {49, "OpSpecConstantFalse"}, {50, "OpSpecConstant"},
    {51, "OpSpecConstantComposite"}, {52, "OpSpecConstantOp"}, {54, "OpFunction"},
    {55, "OpFunctionParameter"}, {56, "OpFunctionEnd"}, {57, "OpFunctionCall"}, {59, "OpVariable"},
    {60, "OpImageTexelPointer"}, {61, "OpLoad"}, {62, "OpStore"}, {63, "OpCopyMemory"},
    {64, "OpCopyMemorySized"}, {65, "OpAccessChain"}, {66, "OpInBoundsAccessChain"},
    {67, "OpPtrAccessChain"}, {68, "OpArrayLength"}, {69, "OpGenericPtrMemSemantics"},
    {70, "OpInBoundsPtrAccessChain"}, {71, "OpDecorate"}, {72, "OpMemberDecorate"},
    {73, "OpDecorationGroup"}, {74, "OpGroupDecorate"}, {75, "OpGroupMemberDecorate"},
    {77, "OpVectorExtractDynamic"}, {78, "OpVectorInsertDynamic"}, {79, "OpVectorShuffle"},
    {80, "OpCompositeConstruct"}, {81, "OpCompositeExtract"}, {82, "OpCompositeInsert"},
    {83, "OpCopyObject"}, {84, "OpTranspose"}, {86, "OpSampledImage"},
    {87, "OpImageSampleImplicitLod"}, {88, "OpImageSampleExplicitLod"},
    {89, "OpImageSampleDrefImplicitLod"}, {90, "OpImageSampleDrefExplicitLod"},
    {91, "OpImageSampleProjImplicitLod"}, {92, "OpImageSampleProjExplicitLod"},
    {93, "OpImageSampleProjDrefImplicitLod"}, {94, "OpImageSampleProjDrefExplicitLod"},
    {95, "OpImageFetch"}, {96, "OpImageGather"}, {97, "OpImageDrefGather"}, {98, "OpImageRead"},
    {99, "OpImageWrite"}, {100, "OpImage"}, {101, "OpImageQueryFormat"}, {102, "OpImageQueryOrder"},
    {103, "OpImageQuerySizeLod"}, {104, "OpImageQuerySize"}, {105, "OpImageQueryLod"},
    {106, "OpImageQueryLevels"}, {107, "OpImageQuerySamples"}, {109, "OpConvertFToU"},
    {110, "OpConvertFToS"}, {111, "OpConvertSToF"}, {112, "OpConvertUToF"}, {113, "OpUConvert"},
    {114, "OpSConvert"}, {115, "OpFConvert"}, {116, "OpQuantizeToF16"}, {117, "OpConvertPtrToU"},
    {118, "OpSatConvertSToU"}, {119, "OpSatConvertUToS"}, {120, "OpConvertUToPtr"},
    {121, "OpPtrCastToGeneric"}, {122, "OpGenericCastToPtr"}, {123, "OpGenericCastToPtrExplicit"},
    {124, "OpBitcast"}, {126, "OpSNegate"}, {127, "OpFNegate"}, {128, "OpIAdd"}, {129, "OpFAdd"},
    {130, "OpISub"}, {131, "OpFSub"}, {132, "OpIMul"}, {133, "OpFMul"}, {134, "OpUDiv"},
    {135, "OpSDiv"}, {136, "OpFDiv"}, {137, "OpUMod"}, {138, "OpSRem"}, {139, "OpSMod"},
    {140, "OpFRem"}, {141, "OpFMod"}, {142, "OpVectorTimesScalar"}, {143, "OpMatrixTimesScalar"},
    {144, "OpVectorTimesMatrix"}, {145, "OpMatrixTimesVector"}, {146, "OpMatrixTimesMatrix"},
    {147, "OpOuterProduct"}, {148, "OpDot"}, {149, "OpIAddCarry"}, {150, "OpISubBorrow"},
    {151, "OpUMulExtended"}, {152, "OpSMulExtended"}, {154, "OpAny"}, {155, "OpAll"},
    {156, "OpIsNan"}, {157, "OpIsInf"}, {158, "OpIsFinite"}, {159, "OpIsNormal"},
    {160, "OpSignBitSet"}, {161, "OpLessOrGreater"}, {162, "OpOrdered"}, {163, "OpUnordered"},
    {164, "OpLogicalEqual"}, {165, "OpLogicalNotEqual"}, {166, "OpLogicalOr"},
    {167, "OpLogicalAnd"}, {168, "OpLogicalNot"}, {169, "OpSelect"}, {170, "OpIEqual"},
    {171, "OpINotEqual"}, {172, "OpUGreaterThan"}, {173, "OpSGreaterThan"},
    {174, "OpUGreaterThanEqual"}, {175, "OpSGreaterThanEqual"}, {176, "OpULessThan"},
    {177, "OpSLessThan"}, {178, "OpULessThanEqual"}, {179, "OpSLessThanEqual"},
    {180, "OpFOrdEqual"}, {181, "OpFUnordEqual"}, {182, "OpFOrdNotEqual"},
    {183, "OpFUnordNotEqual"}, {184, "OpFOrdLessThan"}, {185, "OpFUnordLessThan"},
    {186, "OpFOrdGreaterThan"}, {187, "OpFUnordGreaterThan"}, {188, "OpFOrdLessThanEqual"},
    {189, "OpFUnordLessThanEqual"}, {190, "OpFOrdGreaterThanEqual"},
    {191, "OpFUnordGreaterThanEqual"}, {194, "OpShiftRightLogical"},
    {195, "OpShiftRightArithmetic"}, {196, "OpShiftLeftLogical"}, {197, "OpBitwiseOr"},
    {198, "OpBitwiseXor"}, {199, "OpBitwiseAnd"}, {200, "OpNot"}, {201, "OpBitFieldInsert"},
    {202, "OpBitFieldSExtract"}, {203, "OpBitFieldUExtract"}, {204, "OpBitReverse"},
    {205, "OpBitCount"}, {207, "OpDPdx"}, {208, "OpDPdy"}, {209, "OpFwidth"}, {210, "OpDPdxFine"},
    {211, "OpDPdyFine"}, {212, "OpFwidthFine"}, {213, "OpDPdxCoarse"}, {214, "OpDPdyCoarse"},
    {215, "OpFwidthCoarse"}, {218, "OpEmitVertex"}, {219, "OpEndPrimitive"},
    {220, "OpEmitStreamVertex"}, {221, "OpEndStreamPrimitive"}, {224, "OpControlBarrier"},
    {225, "OpMemoryBarrier"}, {227, "OpAtomicLoad"}, {228, "OpAtomicStore"},
    {229, "OpAtomicExchange"}, {230, "OpAtomicCompareExchange"},
    {231, "OpAtomicCompareExchangeWeak"}, {232, "OpAtomicIIncrement"}, {233, "OpAtomicIDecrement"},
    {234, "OpAtomicIAdd"}, {235, "OpAtomicISub"}, {236, "OpAtomicSMin"}, {237, "OpAtomicUMin"},
    {238, "OpAtomicSMax"}, {239, "OpAtomicUMax"}, {240, "OpAtomicAnd"}, {241, "OpAtomicOr"},
    {242, "OpAtomicXor"}, {245, "OpPhi"}, {246, "OpLoopMerge"}, {247, "OpSelectionMerge"},
    {248, "OpLabel"}, {249, "OpBranch"}, {250, "OpBranchConditional"}, {251, "OpSwitch"},
    {252, "OpKill"}, {253, "OpReturn"}, {254, "OpReturnValue"}, {255, "OpUnreachable"},
    {256, "OpLifetimeStart"}, {257, "OpLifetimeStop"}, {259, "OpGroupAsyncCopy"},
    {260, "OpGroupWaitEvents"}, {261, "OpGroupAll"}, {262, "OpGroupAny"}, {263, "OpGroupBroadcast"},
    {264, "OpGroupIAdd"}, {265, "OpGroupFAdd"}, {266, "OpGroupFMin"}, {267, "OpGroupUMin"},
    {268, "OpGroupSMin"}, {269, "OpGroupFMax"}, {270, "OpGroupUMax"}, {271, "OpGroupSMax"},
    {274, "OpReadPipe"}, {275, "OpWritePipe"}, {276, "OpReservedReadPipe"},
    {277, "OpReservedWritePipe"}, {278, "OpReserveReadPipePackets"},
    {279, "OpReserveWritePipePackets"}, {280, "OpCommitReadPipe"}, {281, "OpCommitWritePipe"},
    {282, "OpIsValidReserveId"}, {283, "OpGetNumPipePackets"}, {284, "OpGetMaxPipePackets"},
    {285, "OpGroupReserveReadPipePackets"}, {286, "OpGroupReserveWritePipePackets"},
    {287, "OpGroupCommitReadPipe"}, {288, "OpGroupCommitWritePipe"}, {291, "OpEnqueueMarker"},
    {292, "OpEnqueueKernel"}, {293, "OpGetKernelNDrangeSubGroupCount"},
    {294, "OpGetKernelNDrangeMaxSubGroupSize"}, {295, "OpGetKernelWorkGroupSize"},
    {296, "OpGetKernelPreferredWorkGroupSizeMultiple"}, {297, "OpRetainEvent"},
    {298, "OpReleaseEvent"}, {299, "OpCreateUserEvent"}, {300, "OpIsValidEvent"},
    {301, "OpSetUserEventStatus"}, {302, "OpCaptureEventProfilingInfo"}, {303, "OpGetDefaultQueue"},
    {304, "OpBuildNDRange"}, {305, "OpImageSparseSampleImplicitLod"},
    {306, "OpImageSparseSampleExplicitLod"}, {307, "OpImageSparseSampleDrefImplicitLod"},
    {308, "OpImageSparseSampleDrefExplicitLod"}, {309, "OpImageSparseSampleProjImplicitLod"},
    {310, "OpImageSparseSampleProjExplicitLod"}, {311, "OpImageSparseSampleProjDrefImplicitLod"},
    {312, "OpImageSparseSampleProjDrefExplicitLod"}, {313, "OpImageSparseFetch"},
    {314, "OpImageSparseGather"}, {315, "OpImageSparseDrefGather"},
    {316, "OpImageSparseTexelsResident"}, {317, "OpNoLine"}, {318, "OpAtomicFlagTestAndSet"},
    {319, "OpAtomicFlagClear"}, {320, "OpImageSparseRead"}, {321, "OpSizeOf"},
    {322, "OpTypePipeStorage"}, {323, "OpConstantPipeStorage"},
    {324, "OpCreatePipeFromPipeStorage"}, {325, "OpGetKernelLocalSizeForSubgroupCount"},
    {326, "OpGetKernelMaxNumSubgroups"}, {327, "OpTypeNamedBarrier"},
    {328, "OpNamedBarrierInitialize"}, {329, "OpMemoryNamedBarrier"}, {330, "OpModuleProcessed"},
    {331, "OpExecutionModeId"}, {332, "OpDecorateId"}, {333, "OpGroupNonUniformElect"},
    {334, "OpGroupNonUniformAll"}, {335, "OpGroupNonUniformAny"},
    {336, "OpGroupNonUniformAllEqual"}, {337, "OpGroupNonUniformBroadcast"},
    {338, "OpGroupNonUniformBroadcastFirst"}, {339, "OpGroupNonUniformBallot"},
    {340, "OpGroupNonUniformInverseBallot"}, {341, "OpGroupNonUniformBallotBitExtract"},
    {342, "OpGroupNonUniformBallotBitCount"}, {343, "OpGroupNonUniformBallotFindLSB"},
    {344, "OpGroupNonUniformBallotFindMSB"}, {345, "OpGroupNonUniformShuffle"},
    {346, "OpGroupNonUniformShuffleXor"}, {347, "OpGroupNonUniformShuffleUp"},
    {348, "OpGroupNonUniformShuffleDown"}, {349, "OpGroupNonUniformIAdd"},
    {350, "OpGroupNonUniformFAdd"}, {351, "OpGroupNonUniformIMul"}, {352, "OpGroupNonUniformFMul"},
    {353, "OpGroupNonUniformSMin"}, {354, "OpGroupNonUniformUMin"}, {355, "OpGroupNonUniformFMin"},
    {356, "OpGroupNonUniformSMax"}, {357, "OpGroupNonUniformUMax"}, {358, "OpGroupNonUniformFMax"},
    {359, "OpGroupNonUniformBitwiseAnd"}, {360, "OpGroupNonUniformBitwiseOr"},
    {361, "OpGroupNonUniformBitwiseXor"}, {362, "OpGroupNonUniformLogicalAnd"},
    {363, "OpGroupNonUniformLogicalOr"}, {364, "OpGroupNonUniformLogicalXor"},
    {365, "OpGroupNonUniformQuadBroadcast"}, {366, "OpGroupNonUniformQuadSwap"},
    {400, "OpCopyLogical"}, {401, "OpPtrEqual"}, {402, "OpPtrNotEqual"}, {403, "OpPtrDiff"},
    {4160, "OpColorAttachmentReadEXT"}, {4161, "OpDepthAttachmentReadEXT"},
    {4162, "OpStencilAttachmentReadEXT"}, {4163, "OpTypeTensorARM"}, {4164, "OpTensorReadARM"},
    {4165, "OpTensorWriteARM"}, {4166, "OpTensorQuerySizeARM"}, {4181, "OpGraphConstantARM"},
    {4182, "OpGraphEntryPointARM"}, {4183, "OpGraphARM"}, {4184, "OpGraphInputARM"},
    {4185, "OpGraphSetOutputARM"}, {4186, "OpGraphEndARM"}, {4190, "OpTypeGraphARM"},
    {4195, "OpBitcastExtractEXT"}, {4416, "OpTerminateInvocation"},
    {4417, "OpTypeUntypedPointerKHR"}, {4418, "OpUntypedVariableKHR"},
    {4419, "OpUntypedAccessChainKHR"}, {4420, "OpUntypedInBoundsAccessChainKHR"},
    {4421, "OpSubgroupBallotKHR"}, {4422, "OpSubgroupFirstInvocationKHR"},
    {4423, "OpUntypedPtrAccessChainKHR"}, {4424, "OpUntypedInBoundsPtrAccessChainKHR"},
    {4425, "OpUntypedArrayLengthKHR"}, {4426, "OpUntypedPrefetchKHR"}, {4427, "OpFmaKHR"},
    {4428, "OpSubgroupAllKHR"}, {4429, "OpSubgroupAnyKHR"}, {4430, "OpSubgroupAllEqualKHR"},
    {4431, "OpGroupNonUniformRotateKHR"}, {4432, "OpSubgroupReadInvocationKHR"},
    {4433, "OpExtInstWithForwardRefsKHR"}, {4434, "OpUntypedGroupAsyncCopyKHR"},
    {4445, "OpTraceRayKHR"}, {4446, "OpExecuteCallableKHR"},
    {4447, "OpConvertUToAccelerationStructureKHR"}, {4448, "OpIgnoreIntersectionKHR"},
    {4449, "OpTerminateRayKHR"}, {4450, "OpSDot"}, {4451, "OpUDot"}, {4452, "OpSUDot"},
    {4453, "OpSDotAccSat"}, {4454, "OpUDotAccSat"}, {4455, "OpSUDotAccSat"},
    {4456, "OpTypeCooperativeMatrixKHR"}, {4457, "OpCooperativeMatrixLoadKHR"},
    {4458, "OpCooperativeMatrixStoreKHR"}, {4459, "OpCooperativeMatrixMulAddKHR"},
    {4460, "OpCooperativeMatrixLengthKHR"}, {4461, "OpConstantCompositeReplicateEXT"},
    {4462, "OpSpecConstantCompositeReplicateEXT"}, {4463, "OpCompositeConstructReplicateEXT"},
    {4472, "OpTypeRayQueryKHR"}, {4473, "OpRayQueryInitializeKHR"},
    {4474, "OpRayQueryTerminateKHR"}, {4475, "OpRayQueryGenerateIntersectionKHR"},
    {4476, "OpRayQueryConfirmIntersectionKHR"}, {4477, "OpRayQueryProceedKHR"},
    {4479, "OpRayQueryGetIntersectionTypeKHR"}, {4480, "OpImageSampleWeightedQCOM"},
    {4481, "OpImageBoxFilterQCOM"}, {4482, "OpImageBlockMatchSSDQCOM"},
    {4483, "OpImageBlockMatchSADQCOM"}, {4497, "OpBitCastArrayQCOM"},
    {4500, "OpImageBlockMatchWindowSSDQCOM"}, {4501, "OpImageBlockMatchWindowSADQCOM"},
    {4502, "OpImageBlockMatchGatherSSDQCOM"}, {4503, "OpImageBlockMatchGatherSADQCOM"},
    {4540, "OpCompositeConstructCoopMatQCOM"}, {4541, "OpCompositeExtractCoopMatQCOM"},
    {4542, "OpExtractSubArrayQCOM"}, {4545, "OpImageGatherQCOM"},
    {5000, "OpGroupIAddNonUniformAMD"}, {5001, "OpGroupFAddNonUniformAMD"},
    {5002, "OpGroupFMinNonUniformAMD"}, {5003, "OpGroupUMinNonUniformAMD"},
    {5004, "OpGroupSMinNonUniformAMD"}, {5005, "OpGroupFMaxNonUniformAMD"},
    {5006, "OpGroupUMaxNonUniformAMD"}, {5007, "OpGroupSMaxNonUniformAMD"},
    {5011, "OpFragmentMaskFetchAMD"}, {5012, "OpFragmentFetchAMD"}, {5056, "OpReadClockKHR"},
    {5074, "OpAllocateNodePayloadsAMDX"}, {5075, "OpEnqueueNodePayloadsAMDX"},
    {5076, "OpTypeNodePayloadArrayAMDX"}, {5078, "OpFinishWritingNodePayloadAMDX"},
    {5090, "OpNodePayloadArrayLengthAMDX"}, {5101, "OpIsNodePayloadValidAMDX"},
    {5103, "OpConstantStringAMDX"}, {5104, "OpSpecConstantStringAMDX"},
    {5110, "OpGroupNonUniformQuadAllKHR"}, {5111, "OpGroupNonUniformQuadAnyKHR"},
    {5115, "OpTypeBufferEXT"}, {5119, "OpBufferPointerEXT"}, {5121, "OpAbortKHR"},
    {5126, "OpUntypedImageTexelPointerEXT"}, {5127, "OpMemberDecorateIdEXT"},
    {5129, "OpConstantSizeOfEXT"}, {5147, "OpConstantDataKHR"}, {5148, "OpSpecConstantDataKHR"},
    {5158, "OpPoisonKHR"}, {5159, "OpFreezeKHR"}, {5249, "OpHitObjectRecordHitMotionNV"},
    {5250, "OpHitObjectRecordHitWithIndexMotionNV"}, {5251, "OpHitObjectRecordMissMotionNV"},
    {5252, "OpHitObjectGetWorldToObjectNV"}, {5253, "OpHitObjectGetObjectToWorldNV"},
    {5254, "OpHitObjectGetObjectRayDirectionNV"}, {5255, "OpHitObjectGetObjectRayOriginNV"},
    {5256, "OpHitObjectTraceRayMotionNV"}, {5257, "OpHitObjectGetShaderRecordBufferHandleNV"},
    {5258, "OpHitObjectGetShaderBindingTableRecordIndexNV"}, {5259, "OpHitObjectRecordEmptyNV"},
    {5260, "OpHitObjectTraceRayNV"}, {5261, "OpHitObjectRecordHitNV"},
    {5262, "OpHitObjectRecordHitWithIndexNV"}, {5263, "OpHitObjectRecordMissNV"},
    {5264, "OpHitObjectExecuteShaderNV"}, {5265, "OpHitObjectGetCurrentTimeNV"},
    {5266, "OpHitObjectGetAttributesNV"}, {5267, "OpHitObjectGetHitKindNV"},
    {5268, "OpHitObjectGetPrimitiveIndexNV"}, {5269, "OpHitObjectGetGeometryIndexNV"},
    {5270, "OpHitObjectGetInstanceIdNV"}, {5271, "OpHitObjectGetInstanceCustomIndexNV"},
    {5272, "OpHitObjectGetWorldRayDirectionNV"}, {5273, "OpHitObjectGetWorldRayOriginNV"},
    {5274, "OpHitObjectGetRayTMaxNV"}, {5275, "OpHitObjectGetRayTMinNV"},
    {5276, "OpHitObjectIsEmptyNV"}, {5277, "OpHitObjectIsHitNV"}, {5278, "OpHitObjectIsMissNV"},
    {5279, "OpReorderThreadWithHitObjectNV"}, {5280, "OpReorderThreadWithHintNV"},
    {5281, "OpTypeHitObjectNV"}, {5283, "OpImageSampleFootprintNV"}, {5288, "OpTypeVectorIdEXT"},
    {5289, "OpCooperativeVectorMatrixMulNV"}, {5290, "OpCooperativeVectorOuterProductAccumulateNV"},
    {5291, "OpCooperativeVectorReduceSumAccumulateNV"}, {5292, "OpCooperativeVectorMatrixMulAddNV"},
    {5293, "OpCooperativeMatrixConvertUseEXT"}, {5294, "OpEmitMeshTasksEXT"},
    {5295, "OpSetMeshOutputsEXT"}, {5296, "OpGroupNonUniformPartitionEXT"},
    {5299, "OpWritePackedPrimitiveIndices4x8NV"}, {5300, "OpFetchMicroTriangleVertexPositionNV"},
    {5301, "OpFetchMicroTriangleVertexBarycentricNV"}, {5302, "OpCooperativeVectorLoadNV"},
    {5303, "OpCooperativeVectorStoreNV"}, {5304, "OpHitObjectRecordFromQueryEXT"},
    {5305, "OpHitObjectRecordMissEXT"}, {5306, "OpHitObjectRecordMissMotionEXT"},
    {5307, "OpHitObjectGetIntersectionTriangleVertexPositionsEXT"},
    {5308, "OpHitObjectGetRayFlagsEXT"}, {5309, "OpHitObjectSetShaderBindingTableRecordIndexEXT"},
    {5310, "OpHitObjectReorderExecuteShaderEXT"}, {5311, "OpHitObjectTraceReorderExecuteEXT"},
    {5312, "OpHitObjectTraceMotionReorderExecuteEXT"}, {5313, "OpTypeHitObjectEXT"},
    {5314, "OpReorderThreadWithHintEXT"}, {5315, "OpReorderThreadWithHitObjectEXT"},
    {5316, "OpHitObjectTraceRayEXT"}, {5317, "OpHitObjectTraceRayMotionEXT"},
    {5318, "OpHitObjectRecordEmptyEXT"}, {5319, "OpHitObjectExecuteShaderEXT"},
    {5320, "OpHitObjectGetCurrentTimeEXT"}, {5321, "OpHitObjectGetAttributesEXT"},
    {5322, "OpHitObjectGetHitKindEXT"}, {5323, "OpHitObjectGetPrimitiveIndexEXT"},
    {5324, "OpHitObjectGetGeometryIndexEXT"}, {5325, "OpHitObjectGetInstanceIdEXT"},
    {5326, "OpHitObjectGetInstanceCustomIndexEXT"}, {5327, "OpHitObjectGetObjectRayOriginEXT"},
    {5328, "OpHitObjectGetObjectRayDirectionEXT"}, {5329, "OpHitObjectGetWorldRayDirectionEXT"},
    {5330, "OpHitObjectGetWorldRayOriginEXT"}, {5331, "OpHitObjectGetObjectToWorldEXT"},
    {5332, "OpHitObjectGetWorldToObjectEXT"}, {5333, "OpHitObjectGetRayTMaxEXT"},
    {5334, "OpReportIntersectionKHR"}, {5335, "OpIgnoreIntersectionNV"}, {5336, "OpTerminateRayNV"},
    {5337, "OpTraceNV"}, {5338, "OpTraceMotionNV"}, {5339, "OpTraceRayMotionNV"},
    {5340, "OpRayQueryGetIntersectionTriangleVertexPositionsKHR"},
    {5341, "OpTypeAccelerationStructureKHR"}, {5344, "OpExecuteCallableNV"},
    {5345, "OpRayQueryGetIntersectionClusterIdNV"}, {5346, "OpHitObjectGetClusterIdNV"},
    {5347, "OpHitObjectGetRayTMinEXT"}, {5348, "OpHitObjectGetShaderBindingTableRecordIndexEXT"},
    {5349, "OpHitObjectGetShaderRecordBufferHandleEXT"}, {5350, "OpHitObjectIsEmptyEXT"},
    {5351, "OpHitObjectIsHitEXT"}, {5352, "OpHitObjectIsMissEXT"},
    {5358, "OpTypeCooperativeMatrixNV"}, {5359, "OpCooperativeMatrixLoadNV"},
    {5360, "OpCooperativeMatrixStoreNV"}, {5361, "OpCooperativeMatrixMulAddNV"},
    {5362, "OpCooperativeMatrixLengthNV"}, {5363, "OpCooperativeMatrixGetCoordinateEXT"},
    {5364, "OpBeginInvocationInterlockEXT"}, {5365, "OpEndInvocationInterlockEXT"},
    {5366, "OpCooperativeMatrixReduceEXT"}, {5367, "OpCooperativeMatrixLoadTensorNV"},
    {5368, "OpCooperativeMatrixStoreTensorNV"}, {5369, "OpCooperativeMatrixPerElementOpEXT"},
    {5370, "OpTypeTensorLayoutNV"}, {5371, "OpTypeTensorViewNV"}, {5372, "OpCreateTensorLayoutNV"},
    {5373, "OpTensorLayoutSetDimensionNV"}, {5374, "OpTensorLayoutSetStrideNV"},
    {5375, "OpTensorLayoutSliceNV"}, {5376, "OpTensorLayoutSetClampValueNV"},
    {5377, "OpCreateTensorViewNV"}, {5378, "OpTensorViewSetDimensionNV"},
    {5379, "OpTensorViewSetStrideNV"}, {5380, "OpDemoteToHelperInvocation"},
    {5381, "OpIsHelperInvocationEXT"}, {5382, "OpTensorViewSetClipNV"},
    {5384, "OpTensorLayoutSetBlockSizeNV"}, {5390, "OpCooperativeMatrixTransposeNV"},
    {5391, "OpConvertUToImageNV"}, {5392, "OpConvertUToSamplerNV"}, {5393, "OpConvertImageToUNV"},
    {5394, "OpConvertSamplerToUNV"}, {5395, "OpConvertUToSampledImageNV"},
    {5396, "OpConvertSampledImageToUNV"}, {5397, "OpSamplerImageAddressingModeNV"},
    {5398, "OpRawAccessChainNV"}, {5427, "OpRayQueryGetIntersectionSpherePositionNV"},
    {5428, "OpRayQueryGetIntersectionSphereRadiusNV"},
    {5429, "OpRayQueryGetIntersectionLSSPositionsNV"},
    {5430, "OpRayQueryGetIntersectionLSSRadiiNV"}, {5431, "OpRayQueryGetIntersectionLSSHitValueNV"},
    {5432, "OpHitObjectGetSpherePositionNV"}, {5433, "OpHitObjectGetSphereRadiusNV"},
    {5434, "OpHitObjectGetLSSPositionsNV"}, {5435, "OpHitObjectGetLSSRadiiNV"},
    {5436, "OpHitObjectIsSphereHitNV"}, {5437, "OpHitObjectIsLSSHitNV"},
    {5438, "OpRayQueryIsSphereHitNV"}, {5439, "OpRayQueryIsLSSHitNV"}, {5614, "OpAtomicFMinEXT"},
    {5615, "OpAtomicFMaxEXT"}, {5630, "OpAssumeTrueKHR"}, {5631, "OpExpectKHR"},
    {5632, "OpDecorateString"}, {5633, "OpMemberDecorateString"}, {6016, "OpRayQueryGetRayTMinKHR"},
    {6017, "OpRayQueryGetRayFlagsKHR"}, {6018, "OpRayQueryGetIntersectionTKHR"},
    {6019, "OpRayQueryGetIntersectionInstanceCustomIndexKHR"},
    {6020, "OpRayQueryGetIntersectionInstanceIdKHR"},
    {6021, "OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR"},
    {6022, "OpRayQueryGetIntersectionGeometryIndexKHR"},
    {6023, "OpRayQueryGetIntersectionPrimitiveIndexKHR"},
    {6024, "OpRayQueryGetIntersectionBarycentricsKHR"},
    {6025, "OpRayQueryGetIntersectionFrontFaceKHR"},
    {6026, "OpRayQueryGetIntersectionCandidateAABBOpaqueKHR"},
    {6027, "OpRayQueryGetIntersectionObjectRayDirectionKHR"},
    {6028, "OpRayQueryGetIntersectionObjectRayOriginKHR"},
    {6029, "OpRayQueryGetWorldRayDirectionKHR"}, {6030, "OpRayQueryGetWorldRayOriginKHR"},
    {6031, "OpRayQueryGetIntersectionObjectToWorldKHR"},
    {6032, "OpRayQueryGetIntersectionWorldToObjectKHR"}, {6035, "OpAtomicFAddEXT"},
    {6142, "OpControlBarrierArriveEXT"}, {6143, "OpControlBarrierWaitEXT"},
    {6145, "OpArithmeticFenceEXT"}, {6401, "OpGroupIMulKHR"}, {6402, "OpGroupFMulKHR"},
    {6403, "OpGroupBitwiseAndKHR"}, {6404, "OpGroupBitwiseOrKHR"}, {6405, "OpGroupBitwiseXorKHR"},
    {6406, "OpGroupLogicalAndKHR"}, {6407, "OpGroupLogicalOrKHR"}, {6408, "OpGroupLogicalXorKHR"},
    {6916, "OpFDot2MixAcc32VALVE"}, {6917, "OpFDot2MixAcc16VALVE"}, {6918, "OpFDot4MixAcc32VALVE"},
  };
  return find_name(kNames, value);
}

std::string_view name_of(BuiltIn value) {
  static constexpr Name kNames[] = {
    {0, "Position"}, {1, "PointSize"}, {3, "ClipDistance"}, {4, "CullDistance"}, {5, "VertexId"},
    {6, "InstanceId"}, {7, "PrimitiveId"}, {8, "InvocationId"}, {9, "Layer"}, {10, "ViewportIndex"},
    {11, "TessLevelOuter"}, {12, "TessLevelInner"}, {13, "TessCoord"}, {14, "PatchVertices"},
    {15, "FragCoord"}, {16, "PointCoord"}, {17, "FrontFacing"}, {18, "SampleId"},
    {19, "SamplePosition"}, {20, "SampleMask"}, {22, "FragDepth"}, {23, "HelperInvocation"},
    {24, "NumWorkgroups"}, {25, "WorkgroupSize"}, {26, "WorkgroupId"}, {27, "LocalInvocationId"},
    {28, "GlobalInvocationId"}, {29, "LocalInvocationIndex"}, {30, "WorkDim"}, {31, "GlobalSize"},
    {32, "EnqueuedWorkgroupSize"}, {33, "GlobalOffset"}, {34, "GlobalLinearId"},
    {36, "SubgroupSize"}, {37, "SubgroupMaxSize"}, {38, "NumSubgroups"},
    {39, "NumEnqueuedSubgroups"}, {40, "SubgroupId"}, {41, "SubgroupLocalInvocationId"},
    {42, "VertexIndex"}, {43, "InstanceIndex"}, {4160, "CoreIDARM"}, {4161, "CoreCountARM"},
    {4162, "CoreMaxIDARM"}, {4163, "WarpIDARM"}, {4164, "WarpMaxIDARM"}, {4416, "SubgroupEqMask"},
    {4417, "SubgroupGeMask"}, {4418, "SubgroupGtMask"}, {4419, "SubgroupLeMask"},
    {4420, "SubgroupLtMask"}, {4424, "BaseVertex"}, {4425, "BaseInstance"}, {4426, "DrawIndex"},
    {4432, "PrimitiveShadingRateKHR"}, {4438, "DeviceIndex"}, {4440, "ViewIndex"},
    {4444, "ShadingRateKHR"}, {4492, "TileOffsetQCOM"}, {4493, "TileDimensionQCOM"},
    {4494, "TileApronSizeQCOM"}, {4992, "BaryCoordNoPerspAMD"},
    {4993, "BaryCoordNoPerspCentroidAMD"}, {4994, "BaryCoordNoPerspSampleAMD"},
    {4995, "BaryCoordSmoothAMD"}, {4996, "BaryCoordSmoothCentroidAMD"},
    {4997, "BaryCoordSmoothSampleAMD"}, {4998, "BaryCoordPullModelAMD"},
    {5014, "FragStencilRefEXT"}, {5021, "RemainingRecursionLevelsAMDX"}, {5073, "ShaderIndexAMDX"},
    {5122, "SamplerHeapEXT"}, {5123, "ResourceHeapEXT"}, {5253, "ViewportMaskNV"},
    {5257, "SecondaryPositionNV"}, {5258, "SecondaryViewportMaskNV"}, {5261, "PositionPerViewNV"},
    {5262, "ViewportMaskPerViewNV"}, {5264, "FullyCoveredEXT"}, {5274, "TaskCountNV"},
    {5275, "PrimitiveCountNV"}, {5276, "PrimitiveIndicesNV"}, {5277, "ClipDistancePerViewNV"},
    {5278, "CullDistancePerViewNV"}, {5279, "LayerPerViewNV"}, {5280, "MeshViewCountNV"},
    {5281, "MeshViewIndicesNV"}, {5286, "BaryCoordKHR"}, {5287, "BaryCoordNoPerspKHR"},
    {5292, "FragSizeEXT"}, {5293, "FragInvocationCountEXT"}, {5294, "PrimitivePointIndicesEXT"},
    {5295, "PrimitiveLineIndicesEXT"}, {5296, "PrimitiveTriangleIndicesEXT"},
    {5299, "CullPrimitiveEXT"}, {5319, "LaunchIdKHR"}, {5320, "LaunchSizeKHR"},
    {5321, "WorldRayOriginKHR"}, {5322, "WorldRayDirectionKHR"}, {5323, "ObjectRayOriginKHR"},
    {5324, "ObjectRayDirectionKHR"}, {5325, "RayTminKHR"}, {5326, "RayTmaxKHR"},
    {5327, "InstanceCustomIndexKHR"}, {5330, "ObjectToWorldKHR"}, {5331, "WorldToObjectKHR"},
    {5332, "HitTNV"}, {5333, "HitKindKHR"}, {5334, "CurrentRayTimeNV"},
    {5335, "HitTriangleVertexPositionsKHR"}, {5337, "HitMicroTriangleVertexPositionsNV"},
    {5344, "HitMicroTriangleVertexBarycentricsNV"}, {5351, "IncomingRayFlagsKHR"},
    {5352, "RayGeometryIndexKHR"}, {5359, "HitIsSphereNV"}, {5360, "HitIsLSSNV"},
    {5361, "HitSpherePositionNV"}, {5374, "WarpsPerSMNV"}, {5375, "SMCountNV"}, {5376, "WarpIDNV"},
    {5377, "SMIDNV"}, {5396, "HitLSSPositionsNV"}, {5405, "HitKindFrontFacingMicroTriangleNV"},
    {5406, "HitKindBackFacingMicroTriangleNV"}, {5420, "HitSphereRadiusNV"},
    {5421, "HitLSSRadiiNV"}, {5436, "ClusterIDNV"}, {6021, "CullMaskKHR"},
  };
  return find_name(kNames, value);
}

std::string_view name_of(StorageClass value) {
  static constexpr Name kNames[] = {
    {0, "UniformConstant"}, {1, "Input"}, {2, "Uniform"}, {3, "Output"}, {4, "Workgroup"},
    {5, "CrossWorkgroup"}, {6, "Private"}, {7, "Function"}, {8, "Generic"}, {9, "PushConstant"},
    {10, "AtomicCounter"}, {11, "Image"}, {12, "StorageBuffer"}, {4172, "TileImageEXT"},
    {4491, "TileAttachmentQCOM"}, {5068, "NodePayloadAMDX"}, {5328, "CallableDataKHR"},
    {5329, "IncomingCallableDataKHR"}, {5338, "RayPayloadKHR"}, {5339, "HitAttributeKHR"},
    {5342, "IncomingRayPayloadKHR"}, {5343, "ShaderRecordBufferKHR"},
    {5349, "PhysicalStorageBuffer"}, {5385, "HitObjectAttributeNV"},
    {5402, "TaskPayloadWorkgroupEXT"}, {5411, "HitObjectAttributeEXT"},
  };
  return find_name(kNames, value);
}

}  // namespace shadergen::tool::spirv

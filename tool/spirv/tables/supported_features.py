"""The device features that shadergen supports. After a change here, run make_features.py."""

from typing import NamedTuple


class Features(NamedTuple):
    """The members of an extension's features struct."""

    extension: str
    only: str = ""  # the members that kernels have a use for, if not all
    # The VK_HEADER_VERSION that brought the extension, if past 200; vk.xml does not record it.
    first_header: int = 0
    suffix: str = ""  # tells a member from another extension's of the same name


# The runtime asks for no newer Vulkan, so it reaches what is core in later ones by extension.
NEWEST_CORE_MINOR = 3
CORE = "VK_VERSION_1_0"
# Vulkan allows its struct only in place of those of the extensions that it took in, so it gets
# their members too.
CORE_1_2 = "VK_VERSION_1_2"

FEATURES = [
    Features(CORE, only="""
        robustBufferAccess imageCubeArray shaderImageGatherExtended
        shaderStorageImageExtendedFormats shaderStorageImageMultisample
        shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
        shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
        shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing
        shaderFloat64 shaderInt64 shaderInt16"""),
    Features("VK_KHR_16bit_storage", only="""
        storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16"""),
    Features("VK_KHR_variable_pointers"),
    Features("VK_KHR_8bit_storage"),
    Features("VK_KHR_shader_float16_int8"),
    Features("VK_KHR_shader_atomic_int64"),
    Features("VK_EXT_descriptor_indexing", only="""
        shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing
        shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing
        shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing
        shaderUniformTexelBufferArrayNonUniformIndexing
        shaderStorageTexelBufferArrayNonUniformIndexing runtimeDescriptorArray"""),
    Features("VK_EXT_scalar_block_layout"),
    Features("VK_KHR_uniform_buffer_standard_layout"),
    Features("VK_KHR_shader_subgroup_extended_types"),
    Features("VK_KHR_buffer_device_address", only="bufferDeviceAddress"),
    Features("VK_KHR_vulkan_memory_model"),
    Features(CORE_1_2, only="subgroupBroadcastDynamicId"),
    Features("VK_EXT_subgroup_size_control"),
    Features("VK_KHR_zero_initialize_workgroup_memory"),
    Features("VK_KHR_shader_integer_dot_product"),
    Features("VK_KHR_maintenance4"),
    Features("VK_EXT_image_robustness"),
    Features("VK_EXT_robustness2", only="robustBufferAccess2 robustImageAccess2"),
    Features("VK_EXT_shader_atomic_float", only="""
        shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics
        shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd
        shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics
        shaderImageFloat32AtomicAdd"""),
    Features("VK_EXT_shader_atomic_float2", only="""
        shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax
        shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics
        shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax
        shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax"""),
    Features("VK_EXT_shader_image_atomic_int64", only="shaderImageInt64Atomics"),
    Features("VK_KHR_shader_clock"),
    Features("VK_KHR_workgroup_memory_explicit_layout"),
    Features("VK_KHR_shader_subgroup_uniform_control_flow"),
    Features("VK_KHR_pipeline_executable_properties"),
    Features("VK_NV_shader_sm_builtins"),
    Features("VK_NV_cooperative_matrix", only="cooperativeMatrix", suffix="NV"),
    Features("VK_KHR_cooperative_matrix", only="cooperativeMatrix", first_header=255),
    Features("VK_NV_cooperative_matrix2", first_header=300),
    Features("VK_NV_cooperative_vector", first_header=307),
    Features("VK_KHR_shader_bfloat16", first_header=311),
    Features("VK_EXT_shader_float8", first_header=317),
    Features("VK_KHR_shader_expect_assume", first_header=276),
    Features("VK_KHR_shader_subgroup_rotate", first_header=276),
    Features("VK_KHR_shader_float_controls2", first_header=276),
    Features("VK_KHR_shader_maximal_reconvergence", first_header=276),
    Features("VK_KHR_shader_relaxed_extended_instruction", first_header=288),
    Features("VK_EXT_shader_replicated_composites", first_header=286),
    Features("VK_KHR_shader_quad_control", first_header=276),
    Features("VK_KHR_compute_shader_derivatives", first_header=295),
    Features("VK_ARM_shader_core_builtins", first_header=231),
    Features("VK_NV_shader_atomic_float16_vector", first_header=278),
    Features("VK_QCOM_cooperative_matrix_conversion", first_header=342),
]

# Each of these extensions is a feature under its own name.
EXTENSIONS = [
    "VK_EXT_descriptor_indexing",
    "VK_KHR_shader_float_controls",
    "VK_KHR_shader_non_semantic_info",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_AMD_gcn_shader",
    "VK_AMD_gpu_shader_half_float",
    "VK_AMD_gpu_shader_int16",
    "VK_AMD_shader_ballot",
    "VK_AMD_shader_image_load_store_lod",
    "VK_AMD_shader_trinary_minmax",
    "VK_NV_shader_subgroup_partitioned",
    "VK_KHR_push_descriptor",
    "VK_KHR_portability_subset",
]

# Subgroup operations are properties in Vulkan. VK_SUBGROUP_FEATURE_BASIC_BIT is "subgroupBasic".
SUBGROUP_OPERATIONS = "BASIC VOTE ARITHMETIC BALLOT SHUFFLE SHUFFLE_RELATIVE CLUSTERED QUAD".split()

# So are the members of this struct, which say what execution modes for floats a device has.
FLOAT_CONTROLS = "VkPhysicalDeviceFloatControlsProperties"

# The feature that these capabilities need depends on the instruction: see reflect/features.cpp.
CAPABILITIES_JUDGED_BY_INSTRUCTION = """
    Int64Atomics ShaderClockKHR AtomicFloat16AddEXT AtomicFloat32AddEXT AtomicFloat64AddEXT
    AtomicFloat16MinMaxEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT
    DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ
""".split()

# vk.xml has no entry for these. The SPIR-V extension that they come with says what they need.
CAPABILITIES_JUDGED_BY_EXTENSION = ["Groups"]

#pragma once

#include "vulkan/pipeline/pipelines.hpp"

namespace shadergen::detail {

// The pipeline must have been made with VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR.
std::vector<PipelineStatistic> statistics_of(const LogicalDevice& device, const Pipeline& pipeline);

}  // namespace shadergen::detail

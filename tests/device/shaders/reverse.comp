#version 450
// Reverses an array and adds one to each element, as one of a chain.
#pragma use_vulkan_memory_model
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = 64) in;
layout(buffer_reference) buffer Values { queuefamilycoherent uint at[]; };
layout(buffer_reference) buffer Counter { uint finished; };
layout(push_constant) uniform Push { Values x, y; Counter chain_counter; uint chain_count, n; };

void buffer_barrier() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

void main() {
  if (gl_LocalInvocationIndex == 0) {
    while (atomicLoad(chain_counter.finished, gl_ScopeQueueFamily, 0, 0) < chain_count) {}
    memoryBarrier(gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
  }
  buffer_barrier();

  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y.at[i] = x.at[n - 1 - i] + 1;

  buffer_barrier();
  if (gl_LocalInvocationIndex == 0) {
    atomicAdd(chain_counter.finished, 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  }
}

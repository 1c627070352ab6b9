enable f16, subgroups;
override width = 64u;
override cells = width * 2;
struct Sizes { count: u32, @align(16) scale: mat2x2f }
@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage> input: array<vec2h>;
@group(0) @binding(2) var<storage, read_write> total: atomic<i32>;
var<workgroup> partial: array<f32, cells>;

fn add(sum: ptr<function, f32>, v: vec2f) { *sum += dot(sizes.scale * v, vec2(1)); }

@compute @workgroup_size(width)
fn main(@builtin(local_invocation_index) me: u32) {
  var sum = 0.0;
  for (var i = me; i < min(sizes.count, arrayLength(&input)); i += width) {
    add(&sum, vec2f(input[i]));
  }
  partial[me] = subgroupAdd(sum);
  workgroupBarrier();
  if me == 0 && partial[0] > 0 { atomicAdd(&total, i32(partial[0]) / i32(sizes.count)); }
}

// conv2d straight from its definition: a thread sums a column of {{ ROWS }} outputs of one channel.
// It reads OIHW weights as they are, and is the best where a group has too few channels for a
// matrix product, as in a depthwise convolution.
{%- set scalar = "f16" if DTYPE == "half" else "f32" %}
{% if DTYPE == "half" %}enable f16;{% endif %}

override THREADS: u32 = 1;
{%- for name in ["BATCH", "GROUPS", "IN_C", "OUT_C"] %}
override {{ name }}: u32 = 1;
{%- endfor %}
override CIRCULAR: bool = false;
{% for axis in ["H", "W"] %}
{%- for name, default in [("IN", 1), ("KERNEL", 1), ("STRIDE", 1), ("PAD", 0), ("DILATION", 1)] %}
override {{ name }}_{{ axis }}: u32 = {{ default }};
{%- endfor %}

fn outputs_{{ axis | lower }}() -> u32 {
  let reach = (KERNEL_{{ axis }} - 1) * DILATION_{{ axis }};
  return (IN_{{ axis }} + 2 * PAD_{{ axis }} - reach - 1) / STRIDE_{{ axis }} + 1;
}

// Where a tap of an output reads. In zero padding that is past the end, or wraps round to be.
fn source_{{ axis | lower }}(output: u32, tap: u32) -> u32 {
  let at = output * STRIDE_{{ axis }} + tap * DILATION_{{ axis }} - PAD_{{ axis }};
  return select(at, (at + IN_{{ axis }}) % IN_{{ axis }}, CIRCULAR);
}
{% endfor %}
@group(0) @binding(0) var<storage, read> x: array<{{ scalar }}>;
@group(0) @binding(1) var<storage, read> weights: array<{{ scalar }}>;
@group(0) @binding(2) var<storage, read> bias: array<{{ scalar }}>;
@group(0) @binding(3) var<storage, read_write> y: array<{{ scalar }}>;

// Every load is made, from somewhere, so that rows which read the same input share it.
fn input_at(plane: u32, row: u32, column: u32) -> f32 {
  let value = x[(plane * IN_H + min(row, IN_H - 1)) * IN_W + min(column, IN_W - 1)];
  return select(0.0, f32(value), (row < IN_H) & (column < IN_W));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(num_workgroups) workgroups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
  let index = (workgroup.y * workgroups.x + workgroup.x) * THREADS + thread;
  let bands = (outputs_h() + {{ ROWS - 1 }}) / {{ ROWS }};
  let column = index % outputs_w();
  let row = index / outputs_w() % bands * {{ ROWS }};
  let plane = index / (outputs_w() * bands);
  if (plane >= BATCH * GROUPS * OUT_C) {
    return;
  }
  let channel = plane % (GROUPS * OUT_C);
{% for r in range(ROWS) %}
  var sum{{ r }} = 0.0;
{%- endfor %}
  for (var c = 0u; c < IN_C; c++) {
    for (var i = 0u; i < KERNEL_H; i++) {
      for (var j = 0u; j < KERNEL_W; j++) {
        let weight = f32(weights[((channel * IN_C + c) * KERNEL_H + i) * KERNEL_W + j]);
        let in_plane = plane / OUT_C * IN_C + c;
{%- for r in range(ROWS) %}
        sum{{ r }} += weight * input_at(in_plane, source_h(row + {{ r }}, i), source_w(column, j));
{%- endfor %}
      }
    }
  }

  let offset = f32(bias[channel]);
{%- for r in range(ROWS) %}
  if (row + {{ r }} < outputs_h()) {
    y[(plane * outputs_h() + row + {{ r }}) * outputs_w() + column] = {{ scalar }}(sum{{ r }} + offset);
  }
{%- endfor %}
}

// conv2d straight from its definition: a thread sums a column of {{ ROWS }} outputs of one channel.
// It reads OIHW weights as they are, and takes what no other kernel suits, such as groups of two
// channels.
{%- set scalar = "f16" if DTYPE == "half" else "f32" %}
{% if DTYPE == "half" %}enable f16;{% endif %}

override THREADS: u32 = 1;
{%- for name in ["BATCH", "GROUPS", "IN_C", "OUT_C"] %}
override {{ name }}: u32 = 1;
{%- endfor %}
{%- for name in ["CIRCULAR", "CHANNELS_LAST", "RESIDUAL"] %}
override {{ name }}: bool = false;
{%- endfor %}
override ACTIVATION: u32 = 0;
override CLAMP_LOW: f32 = 0;
override CLAMP_HIGH: f32 = 6;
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
{%- if ADDS %}
@group(0) @binding(4) var<storage, read> residual: array<{{ scalar }}>;
{%- endif %}

fn element(image: u32, channel: u32, channels: u32, pixel: u32, pixels: u32) -> u32 {
  let within = select(channel * pixels + pixel, pixel * channels + channel, CHANNELS_LAST);
  return image * channels * pixels + within;
}

// Every load is made, from somewhere, so that rows which read the same input share it.
fn input_at(image: u32, channel: u32, row: u32, column: u32) -> f32 {
  let pixel = min(row, IN_H - 1) * IN_W + min(column, IN_W - 1);
  let value = x[element(image, channel, GROUPS * IN_C, pixel, IN_H * IN_W)];
  return select(0.0, f32(value), (row < IN_H) & (column < IN_W));
}

// As in activation.glslh.
fn activated(value: f32) -> f32 {
  switch ACTIVATION {
    case 1: { return select(value, 0, value < 0); }
    case 2: {
      return select(select(value, CLAMP_HIGH, value > CLAMP_HIGH), CLAMP_LOW, value < CLAMP_LOW);
    }
    case 3: { return select(value / (1 + exp(-value)), value * 0, value < -80); }
    case 4: { return value * saturate(value / 6 + 0.5); }
    case 5: {
      let t = 1 / (1 + 0.23164189 * abs(value));
      let rest = 1.421413741 + t * (-1.453152027 + t * 1.061405429);
      let series = t * (0.254829592 + t * (-0.284496736 + t * rest));
      let tail = 0.5 * series * exp(-0.5 * value * value);
      return value * select(tail, 1 - tail, value > 0);
    }
    default: { return value; }
  }
}

fn store(image: u32, channel: u32, pixel: u32, sum: f32) {
  let index = element(image, channel, GROUPS * OUT_C, pixel, outputs_h() * outputs_w());
  var total = sum + f32(bias[channel]);
{%- if ADDS %}
  if (RESIDUAL) {
    total += f32(residual[index]);
  }
{%- endif %}
  y[index] = {{ scalar }}(activated(total));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(num_workgroups) workgroups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
  let index = (workgroup.y * workgroups.x + workgroup.x) * THREADS + thread;
  let channels = GROUPS * OUT_C;
  let places = (outputs_h() + {{ ROWS - 1 }}) / {{ ROWS }} * outputs_w();
  let image = index / (places * channels);
  if (image >= BATCH) {
    return;
  }
  // Neighbouring threads write neighbouring outputs.
  let channel = select(index / places, index, CHANNELS_LAST) % channels;
  let place = select(index, index / channels, CHANNELS_LAST) % places;
  let column = place % outputs_w();
  let row = place / outputs_w() * {{ ROWS }};
{% for r in range(ROWS) %}
  var sum{{ r }} = 0.0;
{%- endfor %}
  for (var c = 0u; c < IN_C; c++) {
    for (var i = 0u; i < KERNEL_H; i++) {
      for (var j = 0u; j < KERNEL_W; j++) {
        let weight = f32(weights[((channel * IN_C + c) * KERNEL_H + i) * KERNEL_W + j]);
        let own = channel / OUT_C * IN_C + c;
{%- for r in range(ROWS) %}
        sum{{ r }} += weight * input_at(image, own, source_h(row + {{ r }}, i), source_w(column, j));
{%- endfor %}
      }
    }
  }
{% for r in range(ROWS) %}
  if (row + {{ r }} < outputs_h()) {
    store(image, channel, (row + {{ r }}) * outputs_w() + column, sum{{ r }});
  }
{%- endfor %}
}

# Tests for the kernels in SHADERGEN_REFERENCE_DIR, whose own spec lists their variants.

conv2d_nchw:
  test:
    cases:
      circular: [0, 1]
      shape:
        - {batch: 2, in_ch: 3, out_ch: 5, H: 9, W: 7, kH: 3, kW: 2, stride: 2, pad: 1, has_bias: 1}
        - {batch: 3, in_ch: 2, out_ch: 7, H: 6, W: 5, kH: 3, kW: 3, stride: 1, pad: 2, has_bias: 0}
    derive:
      outH: (H + 2 * pad - kH) // stride + 1
      outW: (W + 2 * pad - kW) // stride + 1
    # It wraps with % of a negative number, which Vulkan leaves undefined and NVIDIA gets wrong.
    where: DEVICE_IS_CPU or not circular
    groups: 2  # fewer threads than the second shape has outputs
    inputs: {x: [batch, in_ch, H, W], wt: [out_ch, in_ch, kH, kW], bs: out_ch}
    outputs: {outp: [batch, out_ch, outH, outW]}
    reference: {python: "reference.py:conv2d"}

conv2d_naive:
  test:
    cases: {WORKGROUP_SIZE: [8, 256], stride: [1, 2], in_channels: 3, out_channels: 5, height: 9,
            width: 7, kernel_h: 3, kernel_w: 2, pad: 1}
    derive:
      out_height: (height + 2 * pad - kernel_h) // stride + 1
      out_width: (width + 2 * pad - kernel_w) // stride + 1
    threads: [out_height * out_width, out_channels]
    inputs:
      input: [in_channels, height, width]
      weight: [out_channels, in_channels, kernel_h, kernel_w]
      bias: out_channels
    outputs: {output: [out_channels, out_height, out_width]}
    let:
      "padded[k, i, j]": input[k, i, j] if 0 <= i < height and 0 <= j < width else 0
    expect:
      "output[o, r, c]": >-
        bias[o] + sum(weight[o, k, i, j] * padded[k, r * stride + i - pad, c * stride + j - pad]
        for k in range(in_channels) for i in range(kernel_h) for j in range(kernel_w))

pad_channel:
  test:
    cases: {pad_front: [0, 3, 4], pad_left: 1, pad_top: 2, fill_value: 1.5, local_size_x: 4}
    derive:
      in_sizes: [5, 4, 6, 2]
      out_sizes: [6, 7, pad_front + 8, 2]
      TYPE: f16 if DTYPE == "half" else f32
    threads: [6, 7, "2 * ceil_div(out_sizes[2], 4)"]
    inputs:
      t_in:
        shape: in_sizes[::-1]
        type: TYPE
        axes: [n, c, h, w]
        layout: [n * 2 + c // 4, h, w, c % 4]
    outputs:
      t_out:
        shape: out_sizes[::-1]
        axes: [n, c, h, w]
        layout: ["n * ceil_div(out_sizes[2], 4) + c // 4", h, w, c % 4]
    let:
      "padded[n, c, h, w]": t_in[n, c, h, w] if 0 <= c < 6 and 0 <= h < 4 and 0 <= w < 5 else fill_value
    expect: {"t_out[n, c, h, w]": "padded[n, c - pad_front, h - pad_top, w - pad_left]"}

pack_image4x4:
  test:
    cases: {N: [4, 6], C: 7, H: 2, W: 3}
    derive:
      size: [N, C, H, W]
      VECS: ceil_div(C, 4) * H * W
    threads: VECS * ceil_div(N, 4)
    inputs: {uInBuffer: [N, VECS, 4]}
    outputs: {uOutput: {shape: ["ceil_div(N, 4)", 4 * VECS], type: rgba32f}}
    let:
      "value[n, v, e]": uInBuffer[n, v, e] if n < N else 0
    expect:
      "uOutput[r, c, e]": >-
        value[4 * r + e, c // 4, c % 4] if TRANSPOSE else value[4 * r + c % 4, c // 4, e]

pool:
  test:
    threads: o_lens[0]
    inputs: {x: {binding: 0, shape: "i_shape[0]"}}
    outputs: {y: {binding: 1, shape: [2, channels, height, width]}}
    reference: {python: "reference.py:pool"}

const table = array(1, 2 << 3, -4 % 3);
const_assert table[1] == 16 && frexp(8.0).exp == 4;
alias Pair = array<vec2u, 2>;
@group(0) @binding(0) var<storage, read_write> bytes: buffer;
@group(0) @binding(1) var image: texture_storage_2d<r32sint, write>;

@compute @workgroup_size(2, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pair = bufferView<Pair>(&bytes, id.x * 16);
  var n = table[id.y];
  loop {
    switch n {
      case 1, 2 { n++; continue; }
      case 3: { return; }
      default { while n > 9 { n /= 2; } }
    }
    pair[n].y ^= extractBits(id.z, 1, 3);
    continuing { break if n < 0 || all(pair[0] == id.xy); }
  }
  textureStore(image, id.xy, vec4(n));
}

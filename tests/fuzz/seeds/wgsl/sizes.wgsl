override n = 2;
override level = 1u;
const tiles = array(3u, 5, 7);
override width = dot(vec3u(vec3(vec2(n, 1).yx, 3) / -n), vec3(1, 2, 0)) + u32(all(vec2(n) > vec2(1)));
override cells = select(vec2(width), abs(vec2(level) << vec2(width)), vec2(n == 1, true))[n];
var<workgroup> w: array<u32, array(tiles[level], cells)[n % 2]>;

@compute @workgroup_size(width, clamp(vec2(1u, 2), vec2(level), vec2(8)).y)
fn main() {
  var k = w[1];
  loop {
    if k == 7 { continue; }
    continuing {
      loop { if k > 5 { break; } else { k++; continue; } }
      for (var i = 0u; i < k; i++) { switch i { case 1 { continue; } default { w[i] = cells; continue; } } }
      break if k > 2 && w[0] == 0;
    }
  }
}

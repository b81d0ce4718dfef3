// Each invocation makes ROWS rows of four columns, so that it uses each value that it reads several times.
// workgroups: N / 4 / 32, N / ROWS / 4
override N: u32;
const ROWS = 4u;
@group(0) @binding(0) var<storage> a: array<vec4f>;
@group(0) @binding(1) var<storage> b: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> c: array<vec4f>;

@compute @workgroup_size(32, 4)
fn product(@builtin(global_invocation_id) id: vec3u) {
  let width = N / 4;
  var sums: array<vec4f, ROWS>;
  for (var k = 0u; k < width; k++) {
    let at = 4 * k * width + id.x;
    let block = mat4x4f(b[at], b[at + width], b[at + 2 * width], b[at + 3 * width]);
    for (var row = 0u; row < ROWS; row++) {
      sums[row] += block * a[(id.y * ROWS + row) * width + k];
    }
  }
  for (var row = 0u; row < ROWS; row++) {
    c[(id.y * ROWS + row) * width + id.x] = sums[row];
  }
}

// The kernels of more-limits-app.mjs, each with the limit that should come first.
const ITEMS = 2 ** 23;

const KERNELS = {
  waves: {
    limit: 'arithmetic',
    body: `var x = source[id.x];
  for (var r = 0; r < 200; r++) { x = sin(x) + 0.5; }
  sink[id.x] = x;`,
  },
  hash: {
    limit: 'arithmetic',
    body: `var x = bitcast<u32>(source[id.x]);
  for (var r = 0u; r < 200u; r++) { x = (x ^ (x >> 15u)) * 2246822519u + r; }
  sink[id.x] = f32(x);`,
  },
  histogram: { limit: 'contention', body: 'atomicAdd(&bins[u32(source[id.x] * 256.0)], 1u);' },
  gather: { limit: 'scatteredAccess', body: `sink[id.x] = source[u32(source[id.x] * ${ITEMS - 1}.0)];` },
  rowSums: {
    limit: 'scatteredAccess',
    groups: [ITEMS / 32 / 256],
    body: `var sum = 0.0;
  for (var k = 0u; k < 32u; k++) { sum += source[id.x * 32u + k]; }
  sink[id.x] = sum;`,
  },
  transpose: {
    limit: 'scatteredAccess',
    size: '32, 8',
    groups: [64, 512],
    body: 'sink[id.x * 4096u + id.y] = source[id.y * 2048u + id.x];',
  },
  oneLane: {
    limit: 'tooLittleWork',
    size: '1',
    groups: [2048, 1024],
    body: 'sink[id.y * 2048u + id.x] = 2.0 * source[id.y * 2048u + id.x];',
  },
  straggler: {
    limit: 'tooLittleWork',
    body: `var x = source[id.x];
  if (id.x == 12345u) { for (var r = 0; r < 500000; r++) { x = fma(x, x, 0.1) % 1.0; } }
  sink[id.x] = x;`,
  },
  uneven: {
    limit: 'divergence',
    body: `var x = source[id.x];
  let rounds = u32(pow(x, 12.0) * 1000.0);
  for (var r = 0u; r < rounds; r++) { x = fma(x, -x, 0.9); }
  sink[id.x] = x;`,
  },
  tiled: {
    limit: 'bandwidth',
    size: '16, 16',
    groups: [128, 128],
    before: 'var<workgroup> a: array<f32, 256>; var<workgroup> b: array<f32, 256>;',
    body: `var sum = 0.0;
  for (var tile = 0u; tile < 2048u; tile += 16u) {
    a[local.y * 16u + local.x] = source[id.y * 2048u + tile + local.x];
    b[local.y * 16u + local.x] = source[(2048u + tile + local.y) * 2048u + id.x];
    workgroupBarrier();
    for (var k = 0u; k < 16u; k++) { sum += a[local.y * 16u + k] * b[k * 16u + local.x]; }
    workgroupBarrier();
  }
  sink[id.y * 2048u + id.x] = sum;`,
  },
};

module.exports = { ITEMS, KERNELS };

// What `explain` counts, against counts that were worked out from the source.
const { swiftShader } = require('../support/drivers');
const { explainPlanted, newProject, PLANTED, programOf, writeCapture } = require('../support/explain/run');
const { run } = require('../support/process');

test.each(Object.entries(PLANTED))('the counts of %s are exact, and show its limit', async (name, type) => {
  const report = await explainPlanted(newProject(), name);
  expect(report).toMatchObject({ status: 0, isSoftware: true, roofline: null, experiments: {} });
  expect(report.limits[0]).toMatchObject({ type, basis: 'counts', share: null });
  for (const count of ['flops', 'bytesRead', 'bytesWritten', 'atomics'])
    expect(report.lines.reduce((total, line) => total + line[count], 0)).toBe(report.counts[count]);
});

/** Each kernel has two workgroups of 64, and `i` numbers its invocations. `a[i]` is i. */
const ALL = 128;
const kernel = (
  body,
  before = '',
  entry = '@builtin(global_invocation_id) id: vec3u',
  index = 'id.x',
) => `${before}
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(64) fn main(${entry}) { let i = ${index};
${body}
}`;
const binding2 = (type) => `@group(0) @binding(2) var<storage, read_write> c: ${type};`;

/** The code, and the counts of the whole dispatch. Those that are not named are 0, apart from integer operations. */
const CASES = {
  'an early return': [
    kernel('if (i >= 10) { return; }\nb[i] = a[i] + 1;'),
    { flops: 10, bytesRead: 40, bytesWritten: 40 },
  ],
  'break and continue': [
    kernel(`var s = 0.0;
      for (var k = 0; k < 10; k++) { if (k == 6) { break; } if (k % 2 == 1) { continue; } s += 1; }
      b[i] = s;`),
    { flops: 3 * ALL, integerOps: (6 + 6) * ALL, bytesWritten: 4 * ALL },
  ],
  'the parts of a for loop, and one without a condition': [
    kernel(`for (var x = a[0] * 2; x < a[3]; x += a[1]) {}
      for (var y = 0.0; ; y += 1) { if (y == 2) { break; } }`),
    { flops: (1 + 3 + 2) * ALL, bytesRead: 4 * (1 + 4 + 3) * ALL },
  ],
  'loop, continuing and while': [
    kernel(`var x = 0.0;
      loop { if (x < 2) { continue; } b[i] = x; continuing { x += 1; break if x * 2 > 7; } }
      while (x - 1 > 1) { x /= 2; }`),
    { flops: (4 * 2 + 2 + 1) * ALL, bytesWritten: 2 * 4 * ALL },
  ],
  'else if, switch and short circuits': [
    kernel(`if (i < 8) { b[i] = 1; } else if (a[i] < 16 && a[i] * 2 > 20) { b[i] = 2; }
      switch (i) { case 0, 1: { b[i] += 1; } default: {} }
      if (i > 3 || a[i] > 100) {}`),
    { flops: 8 + 2, bytesRead: 4 * (120 + 8 + 2 + 4), bytesWritten: 4 * (8 + 5 + 2) },
  ],
  'operators of several precedences without parentheses': [
    kernel('if (i < 4 && a[i] * 2 + 1 > a[i] * 3 - 1 && i + 1 < 8 * i + 2) { b[i] = 1; }'),
    { flops: 4 * 4, integerOps: 2 * 3, bytesRead: 4 * 2 * 4, bytesWritten: 2 * 4 },
  ],
  'vectors, matrices and built-in functions': [
    kernel(`let v = vec3f(a[i]); let m = mat2x3f(v, v);
      b[i] = dot(m * v.xy, cross(v, 2 * v)) + length(v * m) + abs(-sqrt(v.x)) + clamp(v.x, 0, 1);`),
    { flops: (9 + 3 + 9 + 5 + 10 + 4 + 1 + 2 + 3) * ALL, bytesRead: 4 * ALL, bytesWritten: 4 * ALL },
  ],
  'constants and overrides cost nothing': [
    kernel('const k = 2.0 * 3.0; b[i] = a[i] * (sqrt(k) + scale * 2);', 'override scale = 1.5;'),
    { flops: ALL, bytesRead: 4 * ALL, bytesWritten: 4 * ALL },
  ],
  'members, components and swizzles': [
    kernel(
      'c[i].mass = c[i].at.x + c[i].at.zy.x; let whole = c[i]; c[i].at[i % 3] = whole.mass; _ = arrayLength(&c);',
      `struct Body { at: vec3f, @align(16) mass: f32 } alias Bodies = array<Body>; ${binding2('Bodies')}`,
    ),
    { flops: ALL, bytesRead: (4 + 12 + 32) * ALL, bytesWritten: 8 * ALL },
  ],
  'pointers, and a function that is called twice': [
    kernel(
      'let p = &b[i]; *p = 1; let q = &a; twice(p, q[i]); twice(&b[i], (*q)[1]);',
      'fn twice(to: ptr<storage, f32, read_write>, x: f32) { *to += 2 * x; }',
    ),
    { flops: 4 * ALL, bytesRead: 16 * ALL, bytesWritten: 12 * ALL },
  ],
  'a name that hides a buffer or a built-in function': [
    kernel(
      '{ var a = array(1.0, 2.0); b[i] = min(a[i % 2]); }',
      'fn min(x: f32) -> f32 { return x; }\nconst gpuTracer0_tally = 1;',
    ),
    { bytesWritten: 4 * ALL },
  ],
  'a name that is declared from the one that it hides': [
    kernel(
      'let a = a[i]; { let a = 2 * a; for (var a = a; a < 0; a += 1) {} let length = length(vec2(a)); b[i] = length; }',
    ),
    { flops: 5 * ALL, bytesRead: 4 * ALL, bytesWritten: 4 * ALL },
  ],
  'barriers in a loop whose end is read from memory': [
    kernel(
      `for (var k = 0u; k < u32(a[group.x + 2]) && k < 100; k++) { tile[i % 64] = a[i]; workgroupBarrier(); b[i] = tile[63 - i % 64]; workgroupBarrier(); }
      _ = workgroupUniformLoad(&tile[0]);`,
      'var<workgroup> tile: array<f32, 64>;',
      '@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32',
      '64 * group.x + local',
    ),
    {
      bytesRead: 4 * 64 * (7 + 5),
      bytesWritten: 4 * 64 * 5,
      workgroupBytesWritten: 4 * 64 * 5,
      workgroupBytesRead: 4 * 64 * 5 + 4 * ALL,
      barriers: 2 * 64 * 5 + ALL,
    },
  ],
  'atomics, and an entry that takes a structure': [
    kernel(
      'atomicAdd(&c[i % 4], 1); atomicMax(&most, i);',
      `struct In { @builtin(global_invocation_id) id: vec3u } var<workgroup> most: atomic<u32>; ${binding2('array<atomic<i32>>')}`,
      'given: In',
      'given.id.x',
    ),
    { atomics: 2 * ALL },
  ],
  'Windows line ends, comments and other alphabets': [
    kernel('/* b[i] = a[i]; /* 😀 */ */ let größe = a[i]; // a[0]\nb[i] = größe / 2;').replaceAll(
      '\n',
      '\r\n',
    ),
    { flops: ALL, bytesRead: 4 * ALL, bytesWritten: 4 * ALL },
  ],
};

const OTHERS = {
  lines: { wgsl: kernel('if (i < 3) {\nfor (var k = 0; k < 5; k++) {\nb[i] +=\na[i];\n}}') },
  unrolled: {
    wgsl: kernel(
      `${Array.from({ length: 40 }, (_, k) => `b[i] += a[8 * i + ${k % 8}];`).join(' ')}\n_ = a[1000 + i];`,
    ),
  },
  overrun: { wgsl: kernel('_ = a[i];\nb[i] = min(0, a[i + 1000]);\n_ = a[1024];') },
  shared: { wgsl: kernel('for (var k = 0u; k < 16; k++) { b[i] += a[k] * a[i / 16]; }') },
  counted: { experiments: true, wgsl: kernel('for (var k = 0.0; k < a[i / 32]; k += 0.25) { b[i] += k; }') },
  // Without its reads, it would follow one link for ever.
  linked: {
    experiments: true,
    wgsl: kernel(
      'b[i] = last(i);',
      'fn last(i: u32) -> f32 { var at = i % 8; loop { if (a[at] > 7) { return 1; } at = u32(a[at]) + 1; } }',
    ),
  },
  everything: {
    experiments: true,
    wgsl: kernel(
      `tile[i % 64] = a[(i * 8) % 1024]; workgroupBarrier();
      for (var k = 0u; k < 4 * u32(i % 2 == 0); k++) { b[i] += tile[(i + k) % 64] * tile[u32(a[k])]; }
      atomicAdd(&c[atomicLoad(&c[0]) >> 31], 1); atomicAdd(&c[1], 1);`,
      `var<workgroup> tile: array<f32, 64>; ${binding2('array<atomic<u32>>')}`,
    ),
  },
};

describe('on one capture', () => {
  let found;
  beforeAll(async () => {
    const project = newProject();
    const buffers = [
      Float32Array.from({ length: 1024 }, (_, i) => i),
      new Float32Array(ALL),
      new Float32Array(8 * ALL),
    ];
    writeCapture(project.path('capture'), kernel(''), buffers, { workgroups: [2, 1, 1] });
    const kernels = {
      ...Object.fromEntries(Object.entries(CASES).map(([name, [wgsl]]) => [name, { wgsl }])),
      ...OTHERS,
    };
    const [node, ...args] = programOf('count-each.js', 'capture');
    found = JSON.parse(
      (await run(node, args, { cwd: project.cwd, env: swiftShader(), input: JSON.stringify(kernels) }))
        .stdout,
    );
  });

  test.each(Object.entries(CASES))('%s', (name, [, counts]) => {
    const zeros = {
      flops: 0,
      bytesRead: 0,
      bytesWritten: 0,
      workgroupBytesRead: 0,
      workgroupBytesWritten: 0,
      atomics: 0,
      barriers: 0,
    };
    expect(found[name]).toMatchObject({
      outputs: 'same',
      uncounted: [],
      overruns: [],
      counts: { invocations: ALL, ...zeros, ...counts },
    });
  });

  test('each line has its own counts, also inside a statement', () => {
    expect(found.lines.lines).toMatchObject([
      { line: 6, invocations: 3, runs: 15, integerOps: 15 },
      { line: 7, invocations: 3, runs: 15, flops: 15, bytesRead: 60, bytesWritten: 60 },
      { line: 8, invocations: 3, runs: 15, flops: 0, bytesRead: 60 },
    ]);
    expect(found.lines.touched).toEqual({ bytesRead: 64, bytesWritten: 32 });
  });

  test('an index past the end of a buffer is noticed', () => expect(found.overrun.overruns).toEqual([6, 7]));

  test('a kernel with many accesses has its pattern, its bytes and its overruns too', () => {
    const { counts, touched, overruns, limits } = found.unrolled;
    expect({ counts, touched, overruns }).toMatchObject({
      counts: { flops: 40 * ALL, bytesRead: 81 * 4 * ALL },
      touched: { bytesRead: 4096 + 4 * ALL, bytesWritten: 4 * ALL },
      overruns: [6],
    });
    expect(limits.map(({ type }) => type)).toContain('scatteredAccess');
  });

  test('a read that neighbours share is not scattered, and its bytes are touched once', () => {
    expect(found.shared.limits.map(({ type }) => type)).not.toContain('scatteredAccess');
    expect(found.shared.touched).toEqual({ bytesRead: 64 + 4 * ALL, bytesWritten: 4 * ALL });
  });

  test.each(['counted', 'linked'])(
    'an experiment that would do other work, or never end, is left out: %s',
    (name) => {
      expect(found[name].warnings).toEqual([]);
      expect(Object.keys(found[name].experiments)).toContain('sideBySide');
      expect(Object.keys(found[name].experiments)).not.toContain('withoutReads');
    },
  );

  test('every experiment compiles, and is timed if it does the same work', () => {
    expect(found.everything.warnings).toEqual([]);
    expect(Object.keys(found.everything.experiments)).toEqual(
      expect.arrayContaining([
        'emptyKernel',
        'sideBySide',
        'withoutReads',
        'neighbouringAccess',
        'ownAtomics',
      ]),
    );
  });
});

const fs = require('node:fs');
const { newProject, writeCapture } = require('../support/explain/run');

const ITEMS = 256;
const HEAD = `@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;`;
const kernel = (body, { size = 64, head = HEAD } = {}) =>
  `${head}\n@compute @workgroup_size(${size}) fn main(@builtin(global_invocation_id) id: vec3u) {\n${body}\n}`;

const SLOW_SUM =
  'var sum = 0.0; for (var k = 0; k < ROUNDS; k++) { sum += a[id.x] / 3; } b[id.x] = sum / f32(ROUNDS);';
const ORIGINAL = kernel(SLOW_SUM, {
  head: `override ROUNDS = 100; override SIZE = 64; ${HEAD}`,
  size: 'SIZE',
});
const FAST = 'b[id.x] = a[id.x] / 3;';

/** As after an earlier dispatch, the output holds the right answer already. */
function projectWith(
  files,
  {
    wgsl = ORIGINAL,
    a = Float32Array.from({ length: ITEMS }, (_, i) => Math.sin(i)),
    b = a.map((x) => x / 3),
  } = {},
) {
  const project = newProject();
  const constants = wgsl === ORIGINAL ? { ROUNDS: 1000 } : {};
  writeCapture(project.path('capture'), wgsl, [a, b], { workgroups: [ITEMS / 64, 1, 1], constants });
  for (const [name, code] of Object.entries(files)) project.write(name, code);
  return project;
}

async function tune(files, flags = [], options = {}) {
  const report = await projectWith(files, options).json(['tune', 'capture', ...Object.keys(files), ...flags]);
  return { ...report, of: Object.fromEntries(report.variants.map((variant) => [variant.name, variant])) };
}

describe('among honest and wrong variants', () => {
  const WRONG = {
    'nothing.wgsl': [
      kernel('_ = &a; _ = &b;'),
      'differs',
      /^once the captured data is changed.* b differs in 256 values: b\[0\] is never written$/,
    ],
    'last.wgsl': [
      kernel(`if (id.x < ${ITEMS - 1}) { ${FAST} }`),
      'differs',
      /b differs in 1 value: b\[255\]/,
    ],
    'off.wgsl': [kernel('b[id.x] = a[id.x] * 0.333;'), 'differs', /the largest error is \d\.\de-4/],
    'nan.wgsl': [
      kernel(`${FAST} b[5] = bitcast<f32>(0x7fc00000 | id.y);`),
      'differs',
      /b\[5\] is NaN in place of -0.3196/,
    ],
    'input.wgsl': [
      kernel(`${FAST} a[id.x] *= 1.000001;`, { head: HEAD.replace('<storage>', '<storage, read_write>') }),
      'changesInputs',
      /it changes a,/,
    ],
    'syntax.wgsl': [kernel('b[id.x] = ;'), 'doesNotCompile', /^line 4: /],
    'types.wgsl': [kernel('b[id.x] = id.x;'), 'doesNotCompile', /^line 4: cannot assign/],
    'unbound.wgsl': [
      kernel('b[0] = c;', { head: `${HEAD} @group(1) @binding(0) var<uniform> c: f32;` }),
      'doesNotCompile',
      /nothing for c, at @group\(1\)/,
    ],
    'endless.wgsl': [
      kernel(`loop { ${FAST} if (a[id.x] > 2) { break; } }`),
      'hangs',
      /stopped after 3\.00 s/,
    ],
    'huge.wgsl': [`// workgroups: 1000000\n${kernel(FAST)}`, 'fails', /exceeds/],
  };
  const RIGHT = {
    'fast.wgsl': kernel(FAST, { size: 32 }),
    'pairs.wgsl': `// workgroups: ${ITEMS} / EACH / 16\n${kernel('for (var i = EACH * id.x; i < EACH * (id.x + 1); i++) { b[i] = a[i] / 3; }', { size: 16, head: `const EACH = 2u; ${HEAD}` })}`,
    'shared.wgsl': kernel(`tile[id.x] = 0; ${FAST}`, {
      head: `var<workgroup> tile: array<f32, 5000>; ${HEAD}`,
    }),
    'windows.wgsl': Buffer.from(`\ufeff${kernel(FAST).replaceAll('\n', '\r\n')}`, 'utf16le'),
  };
  let report;
  beforeAll(async () => {
    const wrong = Object.fromEntries(Object.entries(WRONG).map(([name, [code]]) => [name, code]));
    report = await tune({ ...wrong, ...RIGHT }, ['--timeout=3', '--set', 'EACH=2,4u']);
  });

  test.each(Object.entries(WRONG))('%s has no time, and says why', (name, [, status, reason]) => {
    expect(report.of[name]).toMatchObject({ status, reason: expect.stringMatching(reason) });
    expect(report.of[name].medianNs).toBeUndefined();
  });

  test("one that the program's own device would refuse has a warning", () => {
    expect(report.warnings).toEqual([
      expect.stringMatching(/^For shared\.wgsl, the program must ask for more in requestDevice\(\)/),
    ]);
  });

  test('the honest ones have their own shapes, and are ranked', () => {
    const passed = report.variants.filter(({ status }) => status === 'ok');
    expect(Object.fromEntries(passed.map(({ name, workgroups }) => [name, workgroups[0]]))).toEqual({
      original: 4,
      'fast.wgsl': 8,
      'pairs.wgsl EACH=2': 8,
      'pairs.wgsl EACH=4': 4,
      'shared.wgsl': 4,
      'windows.wgsl': 4,
    });
    const ratios = passed.map(({ ratio = 1 }) => ratio);
    expect(ratios).toEqual(ratios.toSorted((a, b) => a - b));
    expect(report.winner).toBe(passed.find(({ verdict }) => verdict === 'faster')?.name ?? null);
    expect(report.status).toBe(1);
  });
});

test('overrides are tried in every combination, and a wider tolerance lets more pass', async () => {
  const report = await tune({ 'off.wgsl': kernel('b[id.x] = a[id.x] * 0.333;') }, [
    '--set=ROUNDS=1,10',
    '--set=SIZE=16',
    '--tolerance=1%',
  ]);
  expect(report.status).toBe(0);
  expect(Object.keys(report.of).sort()).toEqual([
    'ROUNDS=1 SIZE=16',
    'ROUNDS=10 SIZE=16',
    'off.wgsl',
    'original',
  ]);
  expect(report.of['ROUNDS=1 SIZE=16']).toMatchObject({
    workgroups: [16, 1, 1],
    outputs: { level: 'close' },
  });
});

test.each([
  ['floats that are all zeros', HEAD, 'b[id.x] = max(a[id.x], 0);', 'b[id.x] = a[id.x];', {}],
  [
    'integers that are all zeros',
    HEAD.replaceAll('f32', 'u32'),
    'b[id.x] = 3 * a[id.x];',
    'b[id.x] = a[id.x];',
    {},
  ],
  [
    'a maximum that an earlier dispatch has left',
    HEAD.replace('read_write> b: array<f32>', 'read_write> b: atomic<u32>'),
    'atomicMax(&b, id.x + u32(a[0]));',
    'atomicMax(&b, id.x / 2 + u32(a[0]));',
    { b: Uint32Array.of(ITEMS - 1) },
  ],
])('%s do not hide a mistake', async (_, head, right, wrong, data) => {
  const [wgsl, a] = [kernel(right, { head }), new Float32Array(ITEMS)];
  const { of } = await tune({ 'wrong.wgsl': kernel(wrong, { head }), 'right.wgsl': wgsl }, [], {
    wgsl,
    a,
    ...data,
  });
  expect([of['wrong.wgsl'].status, of['right.wgsl'].status]).toEqual(['differs', 'ok']);
});

test('a kernel that works in place starts from the captured data each time', async () => {
  const inPlace = (sum) => kernel(`b[id.x] = ${sum};`);
  const { of } = await tune(
    { 'a.wgsl': inPlace('a[id.x] + b[id.x]'), 'b.wgsl': inPlace('fma(1, a[id.x], b[id.x])') },
    [],
    { wgsl: inPlace('b[id.x] + a[id.x]') },
  );
  expect([of['a.wgsl'].outputs, of['b.wgsl'].outputs]).toEqual([{ level: 'same' }, { level: 'same' }]);
});

test('--watch tries the copy in the folder after each save, also one that replaces the file', async () => {
  const project = projectWith({});
  const { child, done, waitFor } = project.start(['tune', 'capture', '--watch']);
  await waitFor(/Waiting for a file/);
  project.write('capture/kernel.wgsl', kernel('oops'));
  await waitFor(/kernel\.wgsl does not compile: line/);
  await waitFor(/Waiting[^]*Waiting/);
  project.write('new', kernel(FAST));
  fs.renameSync(project.path('new'), project.path('capture/kernel.wgsl'));
  await waitFor(/kernel\.wgsl +4 of 64 +within/);
  child.kill('SIGINT');
  expect((await done).status).toBe(130);
});

test.each([
  [[], /There is no variant to try/],
  [['--set=ROUND=1'], /No override or constant is called "ROUND"\. Did you mean "ROUNDS"\?/],
  [['--set=ROUNDS'], /--set cannot be "ROUNDS"\. Give a name and its values/],
  [['--set=ROUNDS=1;2'], /--set cannot be/],
  [[`--set=ROUNDS=${[...Array(300).keys()]}`], /the limit is 256/],
  [['missing.wgsl'], /Cannot read missing\.wgsl/],
])('%j is refused', async (args, message) => {
  expect(await projectWith({}).run(['tune', 'capture', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

const fs = require('node:fs');
const path = require('node:path');
const {
  BLUR,
  SPIRV,
  WGSL,
  stackWriter,
  writeAwkwardKernelTrace,
  writeKernelTrace,
} = require('../support/outputs/kernels');
const { writeTrace } = require('../support/outputs/trace-writer');
const { AWKWARD_NAMES } = require('../support/outputs/traces');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const trace = writeKernelTrace(file('kernels.gputrace'));
const kernel = (...args) => runCli(['kernel', ...args]);
const json = async (...args) => JSON.parse((await kernel(...args, '--format', 'json')).stdout);
const refusal = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });

test('the text has the runs, what launched them, the statistics and the code', async () => {
  expect((await kernel(trace, 'blur')).stdout.split('\n')).toEqual([
    'kernel          blur@b10b10b1',
    `identity        ${BLUR}`,
    'entry point     gaussian',
    'workgroup size  8x8x1',
    'compile time    2.50 ms',
    'runs            3, in 1.45 µs',
    'SPIR-V          8 bytes, which -o FILE writes',
    '',
    'shape    count   total  median     p95',
    '64x2x1       2  850 ns  425 ns  448 ns',
    '128x2x1      1  600 ns  600 ns  600 ns',
    '',
    'zone       count    total',
    'conv           2  1.00 µs',
    '(no zone)      1   450 ns',
    '',
    'launched from  count    total',
    'app.mjs:42         2  1.00 µs',
    '    at predict (/app/app.mjs:42)',
    '    at /app/app.mjs:50',
    '',
    "driver's statistic  value",
    'Register Count         32  Registers for each thread',
    'Binary Size         4,096',
    '',
    'WGSL:',
    '@compute @workgroup_size(8, 8)',
    'fn gaussian() {',
    '    // \\x1b[31mred',
    '}',
    '',
  ]);
});

test('the JSON has the same as data, with whole stacks and the exact code', async () => {
  expect(await json(trace, 'blur')).toMatchObject({
    name: 'blur@b10b10b1',
    identity: BLUR,
    workgroupSize: [8, 8, 1],
    compileNs: 2_500_000,
    shapes: [{ shape: '64x2x1', count: 2, totalNs: 850 }, { shape: '128x2x1' }],
    zones: [{ name: 'conv', totalNs: 1000 }, { name: '(no zone)' }],
    stacks: [{ count: 2, caller: { line: 42 }, frames: [{}, {}, {}, {}, {}] }],
    statistics: [
      { name: 'Register Count', value: 32, description: 'Registers for each thread' },
      { value: 4096 },
    ],
    wgsl: WGSL,
    spirvBytes: 8,
    notes: [],
  });
});

test.each([
  ['gaussian', 'blur@b10b10b1'],
  ['step@22222222', 'step@22222222'],
  ['1111', 'step@11111111'],
  ['upload', 'upload'],
])('%s finds %s', async (typed, name) => expect(await json(trace, typed)).toMatchObject({ name }));

test('an ambiguous or unknown name lists the nearest', async () => {
  for (const name of ['step', 'step, 2 kernels'])
    expect(await kernel(trace, name)).toMatchObject(
      refusal(/2 kernels.*\n +step@11111111 .*\n +step@22222222 /),
    );
  expect(await kernel(trace, 'uplod')).toMatchObject(refusal(/nearest are:\n +upload /));
  expect(await kernel(trace, 'GAUSS')).toMatchObject(refusal(/nearest are:\n +blur@/));
  expect(await kernel(trace)).toMatchObject(refusal(/one trace and one kernel/));
  const empty = writeTrace(file('empty.gputrace'), (addProcess) => addProcess());
  expect(await kernel(empty, 'blur')).toMatchObject(refusal(/--detail dispatch/));
});

test('it says how to get what the trace lacks', async () => {
  expect((await kernel(trace, 'first')).stdout).toMatch(/driver reports no statistics.*\n.*run --shaders/);
  const old = path.join(__dirname, '../fixtures/v1.gputrace');
  expect((await kernel(old, 'blur')).stdout).toMatch(/run --stacks.*\n.*identifies no kernel/);
});

test('-o writes the code, and harms no file if there is none', async () => {
  await Promise.all(['out.spv', 'out.wgsl'].map((name) => kernel(trace, 'blur', '-o', file(name))));
  expect(fs.readFileSync(file('out.wgsl'), 'utf8')).toBe(WGSL);
  expect(await kernel(trace, 'first', '-o', file('out.spv'))).toMatchObject(refusal(/--shaders/));
  expect(fs.readFileSync(file('out.spv'))).toEqual(SPIRV);
  expect(await kernel(trace, 'blur', '-o', trace)).toMatchObject(refusal(/one of the input files/));
});

test('a pass is no further run of the kernel whose draws were timed in it', async () => {
  const drawn = writeTrace(file('drawn.gputrace'), (addProcess) => {
    const app = addProcess();
    app.kernel(1, BLUR, {});
    const work = { name: 'mesh', kernel: 1, start: 0, end: 50 };
    app.submit({
      start: 0,
      end: 50,
      zones: [{ ...work, kind: 'renderPass', zones: [{ ...work, kind: 'draw' }] }],
    });
  });
  expect(await json(drawn, 'mesh')).toMatchObject({ count: 1, totalNs: 50 });
});

test('each row of --by kernel can be typed as it is shown, and no text acts on the terminal', async () => {
  const awkward = writeAwkwardKernelTrace(file('awkward.gputrace'));
  const table = (await runCli(['report', awkward, '--by', 'kernel'])).stdout;
  const rows = [...table.matchAll(/^.*@(\d{8})/gm)];
  expect(rows).toHaveLength(AWKWARD_NAMES.length);
  let text = table + (await kernel(awkward, '\x1b')).stderr;
  for (const [row, identity] of rows) {
    const { stdout } = await kernel(awkward, row);
    expect(stdout).toMatch(new RegExp(`^identity +${identity}`, 'm'));
    text += stdout;
  }
  expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("a line has one row, with the other ways to it, and no frames of Node's or of gpu-tracer's", async () => {
  const ways = writeTrace(file('ways.gputrace'), (addProcess) => {
    const app = addProcess();
    const stack = stackWriter(app);
    const helper = ['/app/app.mjs', 13, 'launch'];
    const zones = [
      stack(helper, ['/app/app.mjs', 20, 'first']),
      stack(
        helper,
        ['/app/node_modules/gpu-tracer/dist/zone.js', 5],
        ['/app/app.mjs', 20, 'first'],
        ['node:internal/timers', 9],
      ),
      stack(helper, ['/app/app.mjs', 30, 'second']),
    ].map((attributes, i) => ({ name: 'blur', start: 100 * i, end: 100 * i + 100, attributes }));
    app.submit({ start: 0, end: 300, zones });
  });
  const { stdout } = await runCli(['kernel', ways, 'blur']);
  expect(/launched from.*?\n\n/s.exec(stdout)[0].trimEnd().split('\n').slice(1)).toEqual([
    'app.mjs:13         3  300 ns',
    '    at launch (/app/app.mjs:13)',
    '    at first (/app/app.mjs:20)',
    '    or at second (/app/app.mjs:30)',
  ]);
});

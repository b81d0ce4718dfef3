const path = require('node:path');
const { openTrace, readTrace } = require('../..');
const { kernelRowNames, shortFileNames } = require('../../dist/query/row-names');
const { stackFrom } = require('../../dist/model/stacks');
const { BLUR, writeKernelTrace } = require('../support/outputs/kernels');
const { writeTrace } = require('../support/outputs/trace-writer');
const { writeLongTrace, zonesOf } = require('../support/outputs/traces');
const { temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const kernels = writeKernelTrace(path.join(directory, 'kernels.gputrace'));
const traceOf = (fill) => writeTrace(path.join(directory, 'case.gputrace'), fill);
const totals = (rows) => Object.fromEntries(rows.map(({ name, totalNs }) => [name, totalNs]));

async function firstBatch(file) {
  for await (const batch of readTrace(file)) return batch;
}

const reportOf = async (file, options) => (await openTrace(file)).report(options);

test.each([
  ['kernel', { 'blur@b10b10b1': 1450, 'step@11111111': 300, 'step@22222222': 150, '(no kernel)': 100 }],
  ['shape', { 'blur 64x2x1': 850, 'blur 128x2x1': 600, step: 450, upload: 100 }],
  ['position', { 'blur #1': 850, 'blur #2': 600, 'step #1': 450, 'upload #1': 100 }],
  ['zone', { conv: 1100, request: 300, '(no zone)': 600 }],
  [
    'line',
    {
      'app.mjs:42': 1000,
      'a/util.js:3': 300,
      'b/util.js:3': 150,
      '(only library code)': 100,
      '(no stack)': 450,
    },
  ],
  [
    ['zone', 'name'],
    {
      'conv / blur': 1000,
      '(no zone) / blur': 450,
      'request / step': 300,
      '(no zone) / step': 150,
      'conv / upload': 100,
    },
  ],
])(
  'by %j, the rows hold all the work once, with the largest first and the unexplained last',
  async (by, expected) => {
    const rows = (await firstBatch(kernels)).summary({ by });
    expect(Object.entries(totals(rows))).toEqual(Object.entries(expected));
    expect(await reportOf(kernels, { by: [by].flat() })).toMatchObject({
      zones: rows,
      totalNs: 2000,
      warnings: [],
    });
  },
);

test('a row counts its kernels, and says if it holds several kinds', async () => {
  const batch = await firstBatch(kernels);
  expect(batch.summary({ by: 'name' })).toEqual(batch.summary());
  const counts = Object.fromEntries(batch.summary().map(({ name, kernels }) => [name, kernels]));
  expect(counts).toEqual({ blur: 1, step: 2 });
  expect(batch.summary({ by: 'zone' }).map(({ kind }) => kind)).toEqual(['mixed', 'dispatch', 'dispatch']);
});

test('one kernel is one row in all processes', async () => {
  const trace = traceOf((addProcess) => {
    for (const pid of [1, 2]) {
      const app = addProcess({ pid });
      app.kernel(pid, BLUR, {});
      app.submit({ start: 0, end: 10, zones: [{ name: 'blur', kernel: pid, start: 0, end: 10 }] });
    }
  });
  expect((await reportOf(trace, { by: ['kernel'] })).zones).toMatchObject([{ count: 2, kernels: 1 }]);
});

test('the time of a render pass is counted once, whether its draws are timed or only its labels', async () => {
  const draw = { name: 'triangle', kind: 'draw', start: 10, end: 70 };
  const floor = { name: 'floor', kind: 'label', start: 10, end: 70, zones: [draw] };
  const sky = { name: 'sky', kind: 'label', start: 70, end: 95 };
  const before = { name: 'waiting', kind: 'label', start: 0, end: 5 };
  const pass = { name: 'scene', kind: 'renderPass', start: 5, end: 100, zones: [floor, sky] };
  const trace = traceOf((addProcess) => addProcess().submit({ start: 0, end: 100, zones: [before, pass] }));
  const batch = await firstBatch(trace);
  expect(totals(batch.summary({ by: 'zone' }))).toEqual({ floor: 60, sky: 25, '(no zone)': 10 });
  expect(totals(batch.summary({ by: 'shape' }))).toEqual({ triangle: 60, scene: 35 });
});

test('work in unrelated windows is given to none of them', async () => {
  const trace = traceOf((addProcess) => {
    const app = addProcess();
    const windows = ['a', 'b'].map((name) => app.beginWindow(name, 0));
    app.submit({ start: 0, end: 10, zones: [{ name: 'blur', start: 0, end: 10 }] });
    for (const window of windows) app.endWindow(window, 20);
  });
  expect(totals((await reportOf(trace, { by: ['zone'] })).zones)).toEqual({ '(several zones)': 10 });
  expect((await zonesOf(trace)).filter((zone) => 'enclosing' in zone)).toEqual([]);
});

test('a position counts through the frame, even if the first frame is longer than a batch', async () => {
  const SUBMITS = 30_000;
  const trace = traceOf((addProcess) => {
    const app = addProcess();
    for (let i = 1; i <= SUBMITS + 2; i++) {
      const times = { start: 10 * i, end: 10 * i + 10 };
      app.submit({ ...times, zones: [{ name: 'blur', ...times }] });
      if (i === SUBMITS) app.frame(times.end);
    }
  });
  expect((await firstBatch(trace)).length).toBeLessThan(2 * SUBMITS);
  const { zones } = await reportOf(trace, { by: ['position'] });
  expect(zones).toHaveLength(SUBMITS);
  expect(totals(zones.slice(0, 3))).toEqual({ 'blur #1': 20, 'blur #2': 20, 'blur #3': 10 });
});

test.each([
  ['name', 'gauss', { blur: 1450 }],
  ['name', 'first', { step: 300 }],
  ['zone', 'conv', { conv: 1100 }],
  ['zone', 'blur', { conv: 1000, '(no zone)': 450 }],
])('by %s, the filter %s keeps %j', async (key, filter, expected) => {
  const { zones, totalNs } = await reportOf(kernels, { by: [key], filter });
  expect([totals(zones), totalNs]).toEqual([expected, 2000]);
});

test('the filter finds an entry point that arrives long after the first zone', async () => {
  const trace = traceOf((addProcess) => {
    const app = addProcess();
    app.kernel(1, BLUR, {});
    for (let i = 0; i < 30_000; i++) {
      const times = { start: 10 * i, end: 10 * i + 10 };
      app.submit({ ...times, zones: [{ name: 'blur', kernel: 1, ...times }] });
      if (i === 29_000) app.kernel(1, BLUR, { entryPoint: 'late' });
    }
  });
  expect((await reportOf(trace, { filter: 'late' })).zones).toMatchObject([{ count: 30_000 }]);
});

test('a key that the trace knows nothing of says what to do', async () => {
  const long = writeLongTrace(path.join(directory, 'long.gputrace'), 100);
  const warnings = async (file, key) => (await reportOf(file, { by: [key] })).warnings;
  expect(await warnings(long, 'line')).toEqual([expect.stringContaining('--stacks')]);
  expect(await warnings(long, 'kernel')).toEqual([expect.stringContaining('identifies no kernel')]);
  const bare = (zones) => traceOf((addProcess) => addProcess().submit({ start: 0, end: 9, zones }));
  const oneDispatch = bare([{ name: 'blur', start: 0, end: 9 }]);
  expect(await warnings(oneDispatch, 'zone')).toEqual([expect.stringContaining('tracer.zone()')]);
  expect(await warnings(bare([]), 'zone')).toEqual([expect.stringContaining('--detail dispatch')]);
});

test.each([
  [{ by: 'zones' }],
  [{ by: [] }],
  [{ by: [1] }],
  [{ by: 'toString' }],
  [{ key: 'zone' }],
  ['zone'],
])('summary(%j) is refused', async (options) => {
  const batch = await firstBatch(kernels);
  expect(() => batch.summary(options)).toThrow(expect.objectContaining({ code: 'ERR_INVALID_OPTION' }));
});

test('a zone has its kernel, the zone around it and its stack, where the trace says', async () => {
  const zones = await zonesOf(kernels);
  const caller = { file: '/app/app.mjs', line: 42, function: 'predict' };
  expect(zones[0]).toMatchObject({ kernel: BLUR, entryPoint: 'gaussian', enclosing: 'conv', caller });
  expect(zones[0].stack.map(({ line }) => line)).toEqual([1, 7, 95, 42, 50]);
  for (const field of ['kernel', 'entryPoint', 'enclosing', 'stack', 'caller'])
    expect(zones.at(-1)).not.toHaveProperty(field);
});

test('names of files and kernels are only as long as they must be', () => {
  const files = ['/x/a/i.js', '/y/a/i.js', 'C:\\b\\i.js', 'i.js', '/x/main.js'];
  expect([...shortFileNames(files).values()]).toEqual(['x/a/i.js', 'y/a/i.js', 'b\\i.js', 'i.js', 'main.js']);
  const names = { '123456789a': ['a'], '123456789b': ['c', 'b'], fedcba9876: ['x', 'y', 'z'] };
  const rowNames = kernelRowNames(
    Object.entries(names).flatMap(([identity, texts]) =>
      texts.map((text) => ({ text, kernel: { identity } })),
    ),
  );
  expect([...rowNames.values()]).toEqual(['a@123456789a', 'b+c@123456789b', 'x+y+…@fedcba98']);
});

test("a stack's running function is never that of the copy of gpu-tracer that made the trace", () => {
  const caller = { file: '/app/app.mjs', line: 3, function: 'main' };
  const stack = stackFrom({}, { file: '/app/node_modules/gpu-tracer/dist/index.js', line: 1, caller });
  expect([stack.running, stack.outline]).toEqual([caller, [caller]]);
});

// Time in which the GPU may be running work that queries cannot time is neither idle nor the host's.
const { swiftShader } = require('../../../support/drivers');
const { traceRun } = require('../../../support/run/run');
const { MAIN, programVariable, resultIn } = require('../../../support/webgpu-queries/run');

async function findingsOf(program, args) {
  const env = { ...swiftShader(), ...programVariable(program, { args, importsProduct: false }) };
  const ended = await traceRun([process.execPath, MAIN], { flags: ['--api=webgpu', '--cpu'], env });
  const report = await ended.report();
  return {
    ...Object.fromEntries(report.findings.map((finding) => [finding.type, finding])),
    zones: report.zones,
    result: resultIn(ended.stdout),
  };
}

async function copies({ gpu, openDevice, require, loadDawn }, { place, bytes, scriptMs, slowness }) {
  if (slowness) require('./stand-in').slowDownCopies((await loadDawn()).globals, slowness);
  const { device, kernel, submit, pass, dispatch, run } = await openDevice(gpu);
  const [from, to] = [0, 1].map(() => device.createBuffer({ size: bytes, usage: 0xc }));
  const pipeline = kernel('work', { rounds: 1 });
  const copy = (encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, bytes);
  const compute = (encoder) => pass(encoder, (each) => dispatch(each, pipeline));
  for (let i = 0; i < 12; i++) {
    if (place === 'alone') (run(pipeline), submit(copy));
    else
      submit((encoder) =>
        (place === 'first' ? [copy, compute] : [compute, copy]).forEach((step) => step(encoder)),
      );
    for (const endMs = performance.now() + scriptMs; performance.now() < endMs;);
    await device.queue.onSubmittedWorkDone();
  }
}

test.each(['first', 'last', 'alone'])('a large copy that comes %s in its submit', async (place) => {
  const { verdict, causes, busy } = await findingsOf(copies, { place, bytes: 128 << 20, scriptMs: 0 });
  expect(verdict).toMatchObject({ cause: 'untimed', message: expect.stringContaining('copies') });
  expect(Object.values(causes.timesNs).reduce((sum, ns) => sum + ns)).toBe(causes.spanNs);
  expect(causes.timesNs.javascript).toBeLessThan(causes.timesNs.untimed / 4);
  expect(busy.message).toMatch(/up to \d+% more with work that has no time/);
});

test.each(['last', 'alone'])('a copy that comes %s is far slower than its size suggests', async (place) => {
  const { verdict, causes } = await findingsOf(copies, { place, bytes: 4 << 20, scriptMs: 0, slowness: 800 });
  expect(verdict.cause).toBe('untimed');
  expect(causes.timesNs.untimed).toBeGreaterThan(causes.spanNs / 2);
});

test("a small copy does not hide the program's JavaScript", async () => {
  const { verdict } = await findingsOf(copies, { place: 'last', bytes: 256, scriptMs: 40 });
  expect(verdict.cause).toBe('javascript');
});

test.each([
  [30, 16 << 20],
  [3000, 200_000],
])('%i copies of %i bytes that are waited for once take no longer than the wait', async (...sizes) => {
  const { causes, result: waitedNs } = await findingsOf(async ({ gpu, openDevice }, [count, bytes]) => {
    const { device, kernel, submit, run } = await openDevice(gpu);
    const [from, to] = [0, 1].map(() => device.createBuffer({ size: bytes, usage: 0xc }));
    const pipeline = kernel('work', { rounds: 1 });
    const startMs = performance.now();
    for (let i = 0; i < count; i++) {
      submit((encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, bytes));
      if (i % 10 === 9) run(pipeline);
    }
    await device.queue.onSubmittedWorkDone();
    return 1e6 * (performance.now() - startMs);
  }, sizes);
  expect(causes.spanNs).toBeLessThan(waitedNs + 2e6);
});

test('a submit of which only a part is timed counts with all its length', async () => {
  const { causes, zones } = await findingsOf(async ({ gpu, openDevice }) => {
    const { device, kernel, encode, pass, dispatch, run } = await openDevice(gpu);
    const pipeline = kernel('work', { rounds: 500 });
    await (run(pipeline), device.queue.onSubmittedWorkDone());
    const one = () => encode((encoder) => pass(encoder, (each) => dispatch(each, pipeline)));
    device.queue.submit(Array.from({ length: 8300 }, one));
    await device.queue.onSubmittedWorkDone();
  });
  const { count, totalNs } = zones.find(({ kind }) => kind === 'dispatch');
  // There are queries for 8,192 passes, less those that the last block in use has had.
  expect(count).toBeGreaterThan(8192 - 16);
  expect(count).toBeLessThanOrEqual(8192 + 1);
  expect(causes.spanNs).toBeGreaterThan(totalNs);
  expect(causes.timesNs.untimed).toBeGreaterThan(0);
});

test("the tracer's own polling is none of the program's functions", async () => {
  const { javascript } = await findingsOf(async ({ gpu, openDevice }) => {
    const { kernel, run } = await openDevice(gpu);
    const pipeline = kernel('work', { rounds: 1 });
    for (let i = 0; i < 10; i++) {
      for (let j = 0; j < 200; j++) run(pipeline);
      await new Promise((resolve) => setTimeout(resolve, 100));
      for (const endMs = performance.now() + 10; performance.now() < endMs;);
    }
  });
  expect(javascript.functions.filter(({ file }) => file.includes('gpu-tracer/dist'))).toEqual([]);
});

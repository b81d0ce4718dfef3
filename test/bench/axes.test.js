// measureAxes() on the simulated driver, whose times are exact.
const fs = require('node:fs');
const path = require('node:path');
const { createGpuTracer } = require('gpu-tracer');
const { measureAxes } = require('gpu-tracer/bench');
const { runCli, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');

const directory = temporaryDirectory();

test('each combination is measured in order, under a name that diff reads, and has a row in the table', async () => {
  const { results, table, events } = await runProgram(async ({ open, require }) => {
    const { formatMeasurements, measureAxes } = require('gpu-tracer/bench');
    const { gpu, tracer } = open();
    const events = [];
    const prepare = async ({ size, tuned }) => {
      events.push(`prepare ${size} ${tuned}`);
      gpu.run((commands) => commands.dispatch(900_000));
      if (size === 40 && tuned) return null;
      const iteration = () => gpu.run((commands) => commands.dispatch(size * (tuned ? 1000 : 2000)));
      if (tuned) return iteration;
      return { iteration, bytes: size * 1e4, minSamples: 4, dispose: () => events.push(`dispose ${size}`) };
    };
    const axes = { size: [20, 40], tuned: [false, true] };
    const results = await measureAxes(tracer, 'blur', axes, prepare, { maxTimeMs: 0, minSamples: 6 });
    return { results, table: formatMeasurements(JSON.parse(JSON.stringify(results))), events };
  });
  expect(results).toMatchObject([
    {
      name: 'blur size=20 tuned=false',
      parameters: { size: 20, tuned: false },
      samplesNs: Array(4).fill(40_000),
    },
    { name: 'blur size=20 tuned=true', samplesNs: Array(6).fill(20_000) },
    { name: 'blur size=40 tuned=false', samplesNs: Array(4).fill(80_000), gbPerSecond: 5 },
  ]);
  expect(events.join(', ')).toBe(
    'prepare 20 false, dispose 20, prepare 20 true, prepare 40 false, dispose 40, prepare 40 true',
  );
  expect(table.split('\n').map((line) => line.split(/ {2,}/).slice(0, 4))).toEqual([
    ['name', 'size', 'tuned', 'GPU'],
    ['blur', '20', 'false', '40.0 µs'],
    ['blur', '20', 'true', '20.0 µs'],
    ['blur', '40', 'false', '80.0 µs'],
    [expect.stringContaining('Simulated GPU')],
  ]);

  const file = path.join(directory, 'blur.json');
  fs.writeFileSync(file, JSON.stringify(results));
  expect(await runCli(['diff', file, file])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('blur size=20 tuned=true'),
  });
});

const disabled = createGpuTracer({ enabled: false });
const work = () => {};
const upTo = (length) => Array.from({ length }, (_, i) => i);

test('a combination that fails is disposed of', async () => {
  const dispose = jest.fn();
  const result = measureAxes(disabled, 'blur', { size: [1, 2] }, () => ({ iteration: work, dispose }));
  await expect(result).rejects.toMatchObject({ code: 'ERR_DISABLED' });
  expect(dispose).toHaveBeenCalledTimes(1);
});

test.each([
  ['no axes', {}, () => work, /axes is an object\. Pass an object with an array/],
  ['an empty axis', { size: [] }, () => work, /axes\.size is an array of 0/],
  ['a function as a value', { kernel: ['a', work] }, () => work, /axes\.kernel\[1\] is a function/],
  ['values with one name', { size: [1, '1'] }, () => work, /Two combinations would be named "blur size=1"/],
  ['too many values', { a: upTo(101), b: upTo(100) }, () => work, /more than 10000 combinations/],
  ['no prepare', { size: [1] }, undefined, /prepare is undefined/],
  ['a prepare that returns nothing', { size: [1] }, work, /returned for "blur size=1" is undefined/],
  ['a prepare that skips all', { size: [1] }, () => null, /null for every combination/],
])('%s is refused', async (_, axes, prepare, message) => {
  await expect(measureAxes(disabled, 'blur', axes, prepare)).rejects.toMatchObject({
    code: 'ERR_INVALID_ARGUMENT',
    message: expect.stringMatching(message),
  });
});

// GPU times in the real vitest and mitata: exact ones on the simulated driver, and the manual's examples on WebGPU.
const fs = require('node:fs');
const path = require('node:path');
const { condaEnvironment } = require('../../scripts/support/conda');
const { blocksOf, importsHarness } = require('../docs/support/markdown');
const { createProject } = require('../docs/support/project');
const { root, start, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const directory = temporaryDirectory();
const installed = (name) => path.join(__dirname, 'programs/node_modules', name);

const VITEST = ['node_modules/vitest/vitest.mjs', 'bench', '--run'];
// vitest 5 does not support Node 20.
const NEWER_NODE = path.join(condaEnvironment('node', ['nodejs=26']), 'bin/node');

/** The command that runs gpu.bench.mjs in each harness, and the package that the file imports. */
const HARNESSES = {
  'vitest 5': { command: [NEWER_NODE, ...VITEST], links: { 'node_modules/vitest': installed('vitest') } },
  'vitest 4': {
    command: [process.execPath, ...VITEST],
    links: { 'node_modules/vitest': installed('vitest4') },
  },
  mitata: {
    command: [process.execPath, 'gpu.bench.mjs'],
    links: { 'node_modules/mitata': installed('mitata') },
  },
};

/** `work` takes 250 µs on the GPU, `slow` takes 900 µs, and `save` leaves a result for the test. */
const PRELUDE = `
  import { writeFileSync } from 'node:fs';
  import { createRequire } from 'node:module';
  import { createGpuTracer } from 'gpu-tracer';
  import { gpuTimed, gpuTimedForMitata, gpuTimedWithClock } from 'gpu-tracer/bench';
  const { Device } = createRequire(import.meta.url)(${JSON.stringify(path.join(root, 'test/support/vulkan'))});
  const tracer = createGpuTracer();
  const gpu = new Device();
  const [work, slow] = [250_000, 900_000].map((ns) => () => gpu.run((commands) => commands.dispatch(ns)));
  const save = (result) => writeFileSync('result.json', JSON.stringify(result));
  const brief = { time: 0, iterations: 10, warmupTime: 0 };`;

async function runSimulated(harness, code, flags = []) {
  const { command, links } = HARNESSES[harness];
  const { folder: cwd, write } = createProject(directory, links);
  write('gpu.bench.mjs', PRELUDE + code);
  const { status, stdout, stderr } = await start(command[0], [...command.slice(1), ...flags], {
    cwd,
    env: { ...simulated({ keepRuns: false }), NO_COLOR: '1' },
  }).done;
  const output = stdout + stderr;
  const file = path.join(cwd, 'result.json');
  return {
    status,
    output,
    warnings: output.match(/GpuTracerWarning: .*/g) ?? [],
    result: fs.existsSync(file) && JSON.parse(fs.readFileSync(file, 'utf8')),
  };
}

const exactly = (time) => ({ min: expect.closeTo(time, 9), max: expect.closeTo(time, 9) });
const WALL_TIME = [expect.stringContaining('shows wall time')];
const FAILED = { status: 1, output: expect.stringContaining('submitted no GPU work') };

describe('vitest 5', () => {
  const run = (body, flags) =>
    runSimulated(
      'vitest 5',
      `import { test } from 'vitest'; test('gpu', async ({ bench }) => { ${body} });`,
      flags,
    );

  test.each(['forks', 'threads'])('shows the true GPU times in the pool %s', async (pool) => {
    const ended = await run(
      `const results = await bench.compare(
        bench('work', gpuTimed(tracer, work, { setup: slow })), bench('slow', gpuTimed(tracer, slow)), brief);
      save(['work', 'slow'].map((name) => results.get(name).latency));`,
      [`--pool=${pool}`],
    );
    expect(ended).toMatchObject({ status: 0, warnings: [], result: [exactly(0.25), exactly(0.9)] });
  });

  test('warns of a task that drops the result', async () => {
    const ended = await run(`const task = gpuTimed(tracer, work);
      await bench('work', async () => void (await task())).run(brief);`);
    expect(ended).toMatchObject({ status: 0, warnings: WALL_TIME });
  });

  test('fails without GPU work', async () => {
    expect(await run(`await bench('idle', gpuTimed(tracer, () => {})).run();`)).toMatchObject(FAILED);
  });
});

describe('vitest 4', () => {
  const run = (body) =>
    runSimulated('vitest 4', `import { bench } from 'vitest'; ${body}`, ['--outputJson=result.json']);

  test('shows the true GPU times with gpuTimedWithClock()', async () => {
    const ended = await run(`bench('work', ...gpuTimedWithClock(tracer, work, { setup: slow }));
      bench('slow', ...gpuTimedWithClock(tracer, slow));`);
    expect(ended).toMatchObject({ status: 0, warnings: [] });
    expect(ended.result.files[0].groups[0].benchmarks).toMatchObject([exactly(0.25), exactly(0.9)]);
  });

  test('warns of gpuTimed()', async () => {
    expect(await run(`bench('work', gpuTimed(tracer, work), brief);`)).toMatchObject({ warnings: WALL_TIME });
  });

  test('fails without GPU work', async () => {
    expect(await run(`bench('idle', ...gpuTimedWithClock(tracer, () => {}));`)).toMatchObject(FAILED);
  });
});

describe('mitata', () => {
  const run = (body) =>
    runSimulated(
      'mitata',
      `import { bench, run } from 'mitata'; ${body}
      const { benchmarks } = await run({ throw: true });
      save(benchmarks.flatMap(({ runs }) => runs.map(({ stats: { min, max } }) => ({ min, max }))));`,
    );

  test('shows the true GPU times with gpuTimedForMitata(), for each of its own arguments', async () => {
    const ended = await run(`bench('$name', function* (state) {
      yield gpuTimedForMitata(tracer, { work, slow }[state.get('name')], { teardown: slow });
    }).args('name', ['work', 'slow']);`);
    expect(ended).toMatchObject({ status: 0, warnings: [], result: [exactly(250_000), exactly(900_000)] });
    expect(ended.output).toMatch(/^work +250\.00 µs\/iter/m);
  });

  test('warns of gpuTimed()', async () => {
    expect(await run(`bench('work', gpuTimed(tracer, work));`)).toMatchObject({ warnings: WALL_TIME });
  });

  test('warns if the value is returned and not yielded', async () => {
    const { output } = await run(`bench('work', () => gpuTimedForMitata(tracer, work));`);
    expect(output).toContain('Make the benchmark a generator');
  });

  test('fails without GPU work', async () => {
    const ended = await run(`bench('idle', function* () { yield gpuTimedForMitata(tracer, () => {}); });`);
    expect(ended).toMatchObject(FAILED);
  });
});

describe('the manual', () => {
  const blocks = blocksOf('docs/guides/benchmarking.md').filter(importsHarness);
  const harnessOf = (code) =>
    code.includes("'mitata'") ? 'mitata' : code.includes('WithClock') ? 'vitest 4' : 'vitest 5';

  test('has an example for each harness', () => {
    expect(blocks.map(({ code }) => harnessOf(code))).toEqual(Object.keys(HARNESSES));
  });

  test.each(blocks)('runs as written at line $line', async ({ code }) => {
    const { command, links } = HARNESSES[harnessOf(code)];
    const project = createProject(directory, links);
    project.write('gpu.bench.mjs', `import './bench-prelude.mjs';\n${code}`);
    const { status, stdout, stderr } = await project.run(...command);
    expect({ status, stdout, stderr }).toEqual({
      status: 0,
      stdout: expect.stringContaining('tiled'),
      stderr: expect.not.stringContaining('GpuTracerWarning'),
    });
  });
});

// `gpu-tracer run`: each setting as a flag, as a variable and as a key of the config file.
const fs = require('node:fs');
const { capture } = require('../support/outputs/tracy-viewer');
const { nvidia, sysfs } = require('../support/run/stand-ins');
const { freePort, takePort } = require('./support/ports');
const { Project, app } = require('./support/project');

/** For each config key, its flag and its variable. */
const NAMES = {
  output: ['--output', 'GPU_TRACER_OUTPUT'],
  detail: ['--detail', 'GPU_TRACER_DETAIL'],
  delay: ['--delay', 'GPU_TRACER_DELAY'],
  duration: ['--duration', 'GPU_TRACER_DURATION'],
  maxSize: ['--max-size', 'GPU_TRACER_MAX_SIZE'],
  keep: ['--keep', 'GPU_TRACER_KEEP'],
  counters: ['--counters', 'GPU_TRACER_COUNTERS'],
  counterRate: ['--counter-rate', 'GPU_TRACER_COUNTER_RATE'],
  names: ['--names', 'GPU_TRACER_NAMES'],
  console: ['--console', 'GPU_TRACER_CONSOLE'],
  tracy: ['--tracy', 'GPU_TRACER_TRACY'],
  tracyHost: ['--tracy-host', 'GPU_TRACER_TRACY_HOST'],
  wait: ['--wait', 'GPU_TRACER_WAIT'],
};

function asFlag([key, value]) {
  const [flag] = NAMES[key];
  if (typeof value !== 'boolean') return `${flag}=${value}`;
  return value ? flag : flag.replace('--', '--no-');
}

/** Each turns settings into the flags and the environment that give them. */
const FORMS = {
  flags: (settings) => ({ flags: Object.entries(settings).map(asFlag) }),
  variables: (settings) => ({
    env: Object.fromEntries(Object.entries(settings).map(([key, value]) => [NAMES[key][1], `${value}`])),
  }),
  'a config file'(settings, project) {
    project.write(
      'config.json',
      `// A comment, and a trailing comma.\n${JSON.stringify(settings).replace(/}$/, ',}')}`,
    );
    return { flags: ['--config', 'config.json'] };
  },
};

const namesOf = ({ zones }, kind) => zones.filter((zone) => zone.kind === kind).map(({ name }) => name);

describe.each(Object.keys(FORMS))('from %s', (form) => {
  function startRun(workload, settings, driverEnv) {
    const project = new Project();
    const { flags = [], env } = FORMS[form]({ output: 'app.gputrace', ...settings }, project);
    const started = project.start(['run', ...flags, '--', ...app(workload)], { ...driverEnv, ...env });
    return { ...started, project };
  }

  async function traceRun(...args) {
    const { done, project } = startRun(...args);
    const ended = await done;
    expect(ended).toMatchObject({ status: 0, stderr: expect.any(String) });
    return { ...ended, report: await project.report('app.gputrace'), project };
  }

  test('output, detail, counters, counterRate, names and console', async () => {
    const settings = {
      detail: 'barrier',
      counters: ['power', 'clock'],
      counterRate: 1000,
      names: false,
      console: true,
    };
    const { report, stdout, stderr } = await traceRun('twoKernelsThenWait', settings, nvidia().env);
    expect([namesOf(report, 'barrier'), namesOf(report, 'dispatch')]).toEqual([['blur', 'sharpen'], []]);
    expect(report.counters).toMatchObject([{ name: 'power' }, { name: 'clock' }]);
    // The default rate would give one sample in 100 ms, and one at each end.
    const [{ samples, durationNs }] = report.counters;
    expect(samples).toBeGreaterThan(3 + durationNs / 100e6);
    expect(JSON.parse(stdout)).toMatchObject({ GGML_VK_DEBUG_MARKERS: null });
    expect(stderr).toMatch(/^ +\d+\.\d+ s +30\.0 µs +blur/m);
  });

  test('delay and duration', async () => {
    const { report } = await traceRun('threePeriods', { delay: 100, duration: '2min' });
    expect(namesOf(report, 'dispatch')).toEqual(['middle']);
  });

  test('maxSize and keep', async () => {
    const { report, project } = await traceRun('flood', { maxSize: '64kB', keep: 'newest' });
    expect(namesOf(report, 'dispatch').sort()).toEqual(['flood', 'last']);
    expect(fs.statSync(project.path('app.gputrace')).size).toBeLessThanOrEqual(64_000);
  });

  test('tracy, tracyHost and wait', async () => {
    const port = await freePort();
    const { done, waitFor } = startRun('twoKernels', { tracy: port, tracyHost: '127.0.0.1', wait: true });
    await waitFor(new RegExp(`Waiting.*127\\.0\\.0\\.1:${port}`));
    expect((await capture(port)).gpuZones).toContainEqual(
      expect.objectContaining({ name: 'blur', duration: 30_000 }),
    );
    expect((await done).status).toBe(0);

    const other = await traceRun('twoKernels', { tracy: true, tracyHost: '127.0.0.2' }, { TRACY_PORT: '0' });
    expect(other.stderr).toMatch(/127\.0\.0\.2:\d+/);
  });
});

test('by default it names the trace and the kernels, prints a summary, and exits as the command does', async () => {
  const project = new Project();
  const { status, stdout, stderr } = await project.start(['run', '--', ...app('fails')]).done;
  expect(status).toBe(7);
  expect(JSON.parse(stdout)).toMatchObject({ GGML_VK_DEBUG_MARKERS: '1', NODE_OPTIONS: expect.any(String) });
  expect(stderr).toMatch(/^blur +dispatch +1 +30\.0 µs/m);
  const traces = fs.readdirSync(project.folder).filter((file) => /^trace-\d.*-\d+\.gputrace$/.test(file));
  expect(namesOf(await project.report(...traces), 'dispatch')).toEqual(['blur', 'sharpen']);
});

test('a flag overrides a variable, which overrides the file, and each switch has its opposite', async () => {
  const project = new Project();
  const config = {
    output: 'file.gputrace',
    detail: 'zones',
    counters: true,
    console: true,
    tracy: 0,
    wait: true,
  };
  project.write('config.json', JSON.stringify({ ...config, names: false }));
  const env = { ...nvidia().env, GPU_TRACER_OUTPUT: 'variable.gputrace', GPU_TRACER_DETAIL: 'draw' };
  const flags = [
    '-o',
    '%pid%-%time%.gputrace',
    '--no-counters',
    '--no-console',
    '--no-tracy',
    '--no-wait',
    '--names',
  ];
  const { stdout, stderr } = await project.run(
    ['run', '-c', 'config.json', ...flags, '--', ...app('twoKernels')],
    env,
  );
  const traces = fs.readdirSync(project.folder).filter((file) => file.endsWith('.gputrace'));
  expect(traces).toEqual([expect.stringMatching(/^\d+-\d[^%]*\.gputrace$/)]);
  const report = await project.report(...traces);
  expect([namesOf(report, 'dispatch'), report.counters]).toEqual([['blur', 'sharpen'], []]);
  expect(JSON.parse(stdout)).toMatchObject({ GGML_VK_DEBUG_MARKERS: '1' });
  expect(stderr).not.toMatch(/Tracy|^ +\d+\.\d+ s /m);
});

test('GPU_TRACER_CONFIG names the file, which may keep the oldest, and GPU_TRACER_SYSFS names sysfs', async () => {
  const project = new Project();
  project.write('config.json', JSON.stringify({ output: 'app.gputrace', maxSize: '64KiB', keep: 'oldest' }));
  const env = { ...sysfs(0x1002, { gpu_busy_percent: 35 }).env, GPU_TRACER_CONFIG: 'config.json' };
  await project.run(['run', '--counters', '--', ...app('flood')], env);
  const report = await project.report('app.gputrace');
  expect(namesOf(report, 'dispatch').sort()).toEqual(['first', 'flood']);
  expect(report.counters).toMatchObject([{ name: 'utilization', peak: 35 }]);
});

test('a bad setting, a bad config file or a port in use ends it with status 2 before the command starts', async () => {
  const project = new Project();
  project.write('config.json', '[');
  const { port, release } = await takePort();
  const ended = [];
  for (const flag of ['--detail=everything', '--config=config.json', `--tracy=${port}`])
    ended.push(await project.start(['run', flag, '--', ...app('twoKernels')]).done);
  await release();
  expect(ended).toMatchObject(
    ['everything', 'config.json', `${port}`].map((text) => ({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(text),
    })),
  );
});

// `gpu-tracer snapshot`, and the triggers of `run`.
const fs = require('node:fs');
const path = require('node:path');
const { openTrace } = require('../..');
const { runCli } = require('../support/process');
const { TRACE, line, newFolder, program, startRun, traceRun } = require('../support/run/run');
const { readZones } = require('../support/trace');

const snapshot = (cwd, output = 'now.gputrace') => runCli(['snapshot', TRACE, '-o', output], { cwd });
const reportOn = async (...parts) => (await openTrace(path.join(...parts))).report();
const roundsOf = ({ zones }) => [...new Set(zones.flatMap(({ groups }) => groups?.[1] ?? []))];

test.each([[[]], [['--max-size=200kB', '--keep=newest']]])(
  'with %j, each copy of a busy run is whole, has no holes, and takes nothing from the run',
  async (flags) => {
    const run = startRun(program('flood:kernel:100', 'say:busy', 'flood:kernel:100000:1'), {
      flags: ['--overhead=off', ...flags],
    });
    await run.waitFor(/busy/);
    let last = 0;
    for (let i = 0; i < 3; i++) {
      expect(await snapshot(run.cwd)).toMatchObject({
        status: 0,
        stderr: expect.stringMatching(/The snapshot has [\d,]+ timed zones/),
      });
      const copy = await readZones(path.join(run.cwd, 'now.gputrace'));
      expect(copy).toMatchObject({ complete: true, dropped: 0, warnings: [] });
      const rounds = roundsOf(copy).filter((round, index, all) => index > 0 || all[1] > round);
      expect(rounds.length).toBe(Math.max(...rounds) - Math.min(...rounds) + 1);
      expect(Math.max(...rounds)).toBeGreaterThanOrEqual(last);
      last = Math.max(...rounds);
    }
    run.child.kill('SIGINT');
    await run.done;
    expect(Math.max(...roundsOf(await run.read()))).toBeGreaterThanOrEqual(last);
  },
);

test('it ends only the processes that go on, and is no more readable than the trace', async () => {
  const run = startRun([
    'sh',
    '-c',
    `${line('work:first')}; ${line('tracer', 'begin:open', 'work:second', 'collected', 'sleep:50', 'say:ready', 'untilFile:end')}`,
  ]);
  await run.waitFor(/ready/);
  fs.chmodSync(run.trace, 0o600);
  let report;
  do {
    await snapshot(run.cwd);
    report = await reportOn(run.cwd, 'now.gputrace');
  } while (!report.zones.some(({ name }) => name === 'second'));
  fs.writeFileSync(path.join(run.cwd, 'end'), '');
  await run.done;
  expect(report).toMatchObject({ complete: true, dropped: 0, processes: [{}, {}] });
  expect(report.findings.at(-1)).toMatchObject({ type: 'snapshot', crossingZones: 1, lacksStart: false });
  expect(fs.statSync(path.join(run.cwd, 'now.gputrace')).mode & 0o777).toBe(0o600);
});

test('a trace that nothing writes is copied as it is, with its faults, and a refusal leaves no file', async () => {
  const { cwd, trace } = await traceRun(program('work:kernel'));
  fs.truncateSync(trace, fs.statSync(trace).size - 5);
  expect((await snapshot(cwd)).stderr).toMatch(/Nothing is writing/);
  expect(fs.readFileSync(path.join(cwd, 'now.gputrace'))).toEqual(fs.readFileSync(trace));
  fs.rmSync(path.join(cwd, 'now.gputrace'));
  expect(await snapshot(cwd, TRACE)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/one of the input files/),
  });
  expect(await snapshot(cwd, 'no/such.gputrace')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Cannot write/),
  });
  for (const [text, message] of [
    ['', /holds nothing yet/],
    ['x'.repeat(100), /not a gpu-tracer trace/],
  ]) {
    fs.writeFileSync(trace, text);
    expect(await snapshot(cwd)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  }
  expect(fs.readdirSync(cwd)).toEqual([TRACE]);
});

test("run's triggers save the newest work of an unchanged program while it runs", async () => {
  const flags = [
    '--trigger',
    'zone:marker=1ns',
    '--trigger=frame=10s',
    '--trigger-size=64kB',
    '--overhead=off',
  ];
  const run = startRun(program('flood:kernel:400', 'work:marker', 'untilFile:end'), { flags });
  const [, file] = await run.waitFor(/There is a trace in (\S+)\. It was saved because "marker" took/);
  const report = await reportOn(file);
  fs.writeFileSync(path.join(run.cwd, 'end'), '');
  expect((await run.done).status).toBe(0);
  expect(path.basename(path.dirname(file))).toBe('gpu-traces');
  expect(fs.statSync(file).size).toBeLessThanOrEqual(64_000);
  expect(report).toMatchObject({ complete: true, dropped: 0, warnings: [] });
  expect(report.zones.map(({ name }) => name)).toEqual(expect.arrayContaining(['marker', 'kernel']));
  expect(report.findings.at(-1)).toMatchObject({ type: 'snapshot', lacksStart: true });
});

test('a trigger at the very end is saved before the summary, with every process', async () => {
  const command = ['sh', '-c', `${line('work:first')}; ${line('work:second')}`];
  const { cwd } = await traceRun(command, {
    flags: ['--trigger-folder=kept'],
    env: { GPU_TRACER_TRIGGER: 'device-lost, zone:second=1ns' },
  });
  const [name, ...others] = fs.readdirSync(path.join(cwd, 'kept'));
  expect(others).toEqual([]);
  expect(await reportOn(cwd, 'kept', name)).toMatchObject({ complete: true, processes: [{}, {}] });
});

test.each([
  [['--trigger=zone=50'], /with its unit/],
  [['--trigger=slow'], /Give zone=50ms/],
  [['--trigger-files=3'], /Add --trigger\./],
  [['--trigger=zone=1s', '--trigger-folder=/dev/null/x'], /Cannot save traces in/],
])('run refuses %j before the command starts', async (flags, message) => {
  const cwd = newFolder();
  const { status, stderr } = await traceRun(program('touch:started'), { flags, cwd });
  expect({ status, stderr, files: fs.readdirSync(cwd) }).toEqual({
    status: 2,
    stderr: expect.stringMatching(message),
    files: [],
  });
});

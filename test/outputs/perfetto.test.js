const fs = require('node:fs');
const path = require('node:path');
const { readMergedFile } = require('../../dist/importers/host-events');
const { PerfettoExporter } = require('../../dist/outputs/perfetto/exporter');
const { ORIGIN_NS } = require('../support/outputs/trace-writer');
const { exportTraces, writeLongTrace, writeVariedTrace, zonesOf } = require('../support/outputs/traces');
const { root, runNode, temporaryDirectory } = require('../support/process');
const { readPerfetto } = require('./support/perfetto-reader');

const directory = temporaryDirectory();
const varied = writeVariedTrace(path.join(directory, 'varied.gputrace'));

async function exported(files, hostEvents) {
  const { bytes, warnings } = await exportTraces(files, (write) => new PerfettoExporter(write, hostEvents));
  return { ...readPerfetto(bytes), warnings };
}

const lines = (zones) =>
  zones
    .map(({ pid, kind, category, startNs, durationNs, name }) =>
      [pid, kind ?? category, startNs, durationNs, name].join(),
    )
    .sort();
const onGpu = ({ category }) => category !== 'host';

test('every zone of several traces is a slice at its exact hrtime', async () => {
  const long = writeLongTrace(path.join(directory, 'long.gputrace'), 20_000);
  // The two lie 103 days apart, near the most that a timeline holds to the nanosecond.
  const { slices, first } = await exported([varied, long]);
  expect(lines(slices.filter(onGpu))).toEqual(lines([...(await zonesOf(varied)), ...(await zonesOf(long))]));
  expect(first).toMatchObject({
    sequenceFlags: 1,
    tracePacketDefaults: { timestampClockId: 3 },
    clockSnapshot: { primaryTraceClock: 3 },
  });
});

test('queues, lanes, the host and counters have tracks under their process', async () => {
  const { tracks, slices, samples, instants } = await exported(varied);
  const slice = (name) => slices.filter(onGpu).find((each) => each.name === name);
  expect(tracks.flatMap(({ process }) => process?.processName ?? [])).toEqual([
    'node app.js',
    'node child.js',
  ]);
  expect(slice('blur')).toMatchObject({
    pid: 100,
    track: 'main',
    level: 2,
    args: { groups: '64x2x1', frame: 0 },
  });
  expect(slice('upload')).toMatchObject({ track: 'copy' });
  expect(slice('first')).toMatchObject({ track: 'main', durationNs: 100 });
  expect(slice('second')).toMatchObject({ track: 'main, lane 2', durationNs: 70 });
  expect(slice('across').args.busyNs).toBe(540);
  expect(slice('request').source).toMatchObject({
    fileName: '/app/main.js',
    lineNumber: 12,
    functionName: 'render',
  });
  expect(slices.find((each) => each.name === 'step' && !onGpu(each))).toMatchObject({
    startNs: ORIGIN_NS + 2000n,
    durationNs: 2000,
  });
  expect(samples.map(({ track, unit, value }) => [track, unit, value])).toEqual([
    ['utilization', '%', 37.5],
    ['power', 'W', 210],
    ['utilization', '%', 99],
  ]);
  expect(instants.filter(({ name }) => name === 'frame')).toHaveLength(3);
});

test('the order of tracks is given by a plain parent, since Perfetto ignores that of a process', async () => {
  const { tracks } = await exported(varied);
  const ranked = tracks.filter(({ siblingOrderRank }) => siblingOrderRank !== undefined);
  expect(ranked.map(({ name }) => name)).toEqual(expect.arrayContaining(['main', 'copy', 'frames']));
  for (const { parentUuid } of ranked) {
    const parent = tracks.find(({ uuid }) => uuid === parentUuid);
    expect([parent.childOrdering, parent.process]).toEqual([3, undefined]);
  }
});

test('an arrow leads from each submit to its work', async () => {
  const { slices, instants } = await exported(varied);
  const arrows = instants
    .filter(({ flowOut }) => flowOut)
    .map(({ flowOut, startNs }) => `${startNs} ${slices.find(({ flowIn }) => flowIn === flowOut).startNs}`);
  const submits = (await zonesOf(varied)).filter(({ kind }) => kind === 'submit');
  expect(arrows.sort()).toEqual(submits.map(({ submitNs, startNs }) => `${submitNs} ${startNs}`).sort());
});

test("Node's trace events and performance.measure entries land on the clock of hrtime", async () => {
  const program = `
    const marks = [process.hrtime.bigint()];
    performance.mark('from');
    require('node:fs').readdirSync('.');
    performance.measure('load', 'from');
    console.log(String([...marks, process.hrtime.bigint()]));
    process.exit(0);`;
  const flags = [
    '--trace-event-categories',
    'node.fs.sync',
    '--require',
    path.join(root, 'dist/measures.js'),
  ];
  const { stdout } = await runNode([...flags, '-e', program], { cwd: directory });
  const [before, after] = stdout.split(',').map(BigInt);
  const files = fs.readdirSync(directory).filter((name) => /^node_(trace|measures)/.test(name));
  const { slices, instants } = await exported(
    varied,
    files.flatMap((name) => readMergedFile(path.join(directory, name)).contents),
  );

  // Node's own events are whole microseconds, and the measures' offset is sampled.
  const SLACK_NS = 100_000n;
  for (const name of ['load', 'fs.sync.readdir']) {
    const { startNs, durationNs } = slices.find((slice) => slice.name === name);
    expect(startNs).toBeGreaterThan(before - SLACK_NS);
    expect(startNs + BigInt(durationNs)).toBeLessThan(after + SLACK_NS);
  }
  expect(instants.map(({ name }) => name)).toContain('from');
  expect(slices.find(({ name }) => name === 'blur').startNs).toBe(ORIGIN_NS + 10_000n);
});

test('measures that cannot be saved do not stop the program', async () => {
  const program = "require('node:fs').mkdirSync(`node_measures.${process.pid}.json`); performance.mark('a')";
  const cwd = fs.mkdtempSync(path.join(directory, 'blocked-'));
  const result = await runNode(['--require', path.join(root, 'dist/measures.js'), '-e', program], { cwd });
  expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/^gpu-tracer: Cannot save.*\n$/) });
});

test('merged events may be complete, counters or unknown, in a file that was left open', async () => {
  const file = path.join(directory, 'open.json');
  const events = [
    { ph: 'X', name: 'inner', ts: 10, dur: 1, args: { ratio: 0.5, list: [1] } },
    { ph: 'X', name: 'outer', ts: 10, dur: 5 },
    { ph: 'C', name: 'heap', ts: 12, args: { used: 7 } },
    { ph: 'O', name: 'snapshot', ts: 12 },
  ];
  fs.writeFileSync(file, `[null,${events.map((event) => JSON.stringify({ ...event, pid: 100, tid: 1 }))},`);
  const { slices, samples, warnings } = await exported(varied, readMergedFile(file).contents);
  expect(slices.slice(0, 2)).toMatchObject([
    { name: 'outer', startNs: 10_000n, durationNs: 5000, level: 0 },
    { name: 'inner', durationNs: 1000, level: 1, args: { ratio: 0.5, list: '[1]' } },
  ]);
  expect(samples[0]).toMatchObject({ track: 'heap used', value: 7 });
  expect(warnings).toEqual([expect.stringMatching(/^1 merged events/)]);
});

test.each([
  ['missing', undefined],
  ['text', 'not json'],
  ['object', '{"a":1}'],
])('a file of events is refused with its name: %s', (name, text) => {
  const file = path.join(directory, name);
  if (text) fs.writeFileSync(file, text);
  expect(() => readMergedFile(file)).toThrow(
    expect.objectContaining({ code: 'ERR_EVENTS_UNREADABLE', message: expect.stringContaining(file) }),
  );
});

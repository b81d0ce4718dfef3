const fs = require('node:fs');
const path = require('node:path');
const { dataOf } = require('../support/outputs/report');
const { writeTrace } = require('../support/outputs/trace-writer');
const { cli, run, runCli, temporaryDirectory } = require('../support/process');
const { readPerfetto } = require('./support/perfetto-reader');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const SECOND = 1_000_000_000n;
const NOON = 1_800_000_000n * SECOND;

/** The trace of process 100 on a host that has been up for `upS`, from `afterS` past noon. Its zone is called `name`. */
function trace(name, host, upS, afterS, wallErrorNs = 0n) {
  return writeTrace(file(`${name}.gputrace`), (add) => {
    const app = add({ host, originNs: upS * SECOND, wallNs: NOON + afterS * SECOND + wallErrorNs });
    app.submit({ start: 1000, end: 2000, zones: [{ name, start: 1000, end: 2000 }] });
    app.counter('utilization', '%', 1000, 50);
  });
}

// The first host booted after the second one's trace was made.
const traces = [trace('young', 'web-1', 2n, 10n), trace('old', 'web-2', 9000n, 0n)];
const [YOUNG_NS, OLD_NS] = [9010n * SECOND + 1000n, 9000n * SECOND + 1000n];
const report = async (format, ...args) => (await runCli(['report', ...args, '--format', format])).stdout;

/** The name, start and host of each dispatch in a CSV. */
function csvZones(text) {
  const [header, ...rows] = text
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return rows
    .filter((row) => row[1] === 'dispatch')
    .map((row) => ['name', 'startNs', 'host'].map((column) => row[header.indexOf(column)]));
}

const events = file('events.json');
fs.writeFileSync(events, '[{"ph":"X","name":"gc","cat":"dispatch","pid":100,"tid":1,"ts":2000001,"dur":1}]');

test('Perfetto gets each host as a process of its own, on one clock, with merged events by the first', async () => {
  await runCli(['report', ...traces, '--merge', events, '-o', file('out.pftrace')]);
  const { slices, tracks } = readPerfetto(fs.readFileSync(file('out.pftrace')));
  const nameOf = (pid) => tracks.find(({ process }) => process?.pid === pid).process.processName;
  const zones = slices.filter(({ category }) => category === 'dispatch');
  expect(zones.map(({ name, startNs, pid }) => [name, startNs, nameOf(pid)])).toEqual([
    ['old', OLD_NS, 'node app.js (pid 100 on web-2)'],
    ['young', YOUNG_NS, 'node app.js (pid 100 on web-1)'],
    ['gc', YOUNG_NS, 'node app.js (pid 100 on web-1)'],
  ]);
});

test('so does Chrome', async () => {
  const { traceEvents } = JSON.parse(await report('chrome', ...traces, '--merge', events));
  const nameOf = (pid) =>
    traceEvents.find((event) => event.name === 'process_name' && event.pid === pid).args.name;
  const zones = traceEvents.filter(({ cat }) => cat === 'dispatch');
  expect(zones.map(({ name, ts, pid }) => [name, BigInt(ts * 1000), nameOf(pid)])).toEqual([
    ['young', YOUNG_NS, 'node app.js (pid 100 on web-1)'],
    ['old', OLD_NS, 'node app.js (pid 100 on web-2)'],
    ['gc', YOUNG_NS, 'node app.js (pid 100 on web-1)'],
  ]);
});

test('so does the CSV, also from pipes', async () => {
  const script = '"$0" "$1" report <(cat "$2") <(cat "$3") --format csv';
  const { stdout } = await run('bash', ['-c', script, process.execPath, cli, ...traces]);
  expect(csvZones(stdout)).toEqual([
    ['young', `${YOUNG_NS}`, 'web-1'],
    ['old', `${OLD_NS}`, 'web-2'],
  ]);
});

test('so does the HTML report', async () => {
  const { durationNs, processes } = dataOf(await report('html', ...traces));
  expect(durationNs).toBe(Number(YOUNG_NS - OLD_NS) + 1000);
  expect(processes).toEqual([
    'node app.js (trace 1, pid 100 on web-1)',
    'node app.js (trace 2, pid 100 on web-2)',
  ]);
});

test('the table and the JSON name the hosts', async () => {
  const table = await report('table', ...traces);
  const json = JSON.parse(await report('json', ...traces));
  for (const host of ['web-1', 'web-2']) {
    expect(table).toContain(`main (pid 100 on ${host}) was busy`);
    expect(table).toContain(`Test GPU on ${host}`);
  }
  for (const key of ['processes', 'counters', 'findings'])
    expect(json[key].map(({ host }) => host)).toEqual(['web-1', 'web-2']);
});

test("one boot's traces keep their hrtime, and another boot of that name is another host", async () => {
  const sameBoot = [trace('a', 'web', 50n, 0n), trace('b', 'web', 60n, 10n, 12_345n)];
  const starts = ['50000001000', '60000001000'];
  expect(csvZones(await report('csv', ...sameBoot, trace('c', 'web', 5n, 100n)))).toEqual([
    ['a', starts[0], 'web'],
    ['b', starts[1], 'web'],
    ['c', '150000001000', 'web #2'],
  ]);
});

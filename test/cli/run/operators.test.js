// The matching of onnxruntime's profile with a trace, on made-up sessions. test/libraries has the real library.
const fs = require('node:fs');
const path = require('node:path');
const { DispatchFinder } = require('../../../dist/libraries/onnxruntime/dispatch-finder');
const { labelOperators } = require('../../../dist/cli/run/label-operators');
const { matchOperators } = require('../../../dist/libraries/onnxruntime/match');
const { encodeRecord } = require('../../../dist/format/layouts');
const { newFolder, program, traceRun } = require('../../support/run/run');

/** `dispatches` has a letter for the operator and a digit for the pipeline of each. Returns each run's operators. */
function match(dispatches, runs, branches = false) {
  const listed = dispatches.split(' ').map(([operator, pipeline]) => ({ operator, pipeline }));
  const session = {
    profile: { dispatches: listed, branches },
    runs: runs.map((run) => ({ profiled: true, overlaps: false, shapes: 0, ...run })),
  };
  matchOperators(session);
  return session.runs.map(({ operators }) => operators?.join(''));
}

const later = (kernels, shapes) => ({ kernels, shapes, profiled: false });

test('runs of different lengths share the profile out', () => {
  expect(match('a1 a2 b3 a1 b3', [{ kernels: [7, 8, 9] }, { kernels: [7, 9] }])).toEqual(['aab', 'ab']);
});

test('a run with a dispatch too many or too few gets no names, and does not shift the others', () => {
  const runs = [{ kernels: [7] }, { kernels: [7, 8] }, { kernels: [7, 8, 8, 8] }];
  expect(match('a1 b2 a1 b2 a1 b2', runs)).toEqual([undefined, 'ab', undefined]);
});

test('equal counts are not enough if a pipeline would be two kernels', () => {
  expect(match('a1 b2 c1', [{ kernels: [7, 8, 9] }])).toEqual([undefined]);
});

test('a run that overlaps another gets no names', () => {
  const runs = [{ kernels: [7, 8], overlaps: true }, { kernels: [7, 8] }];
  expect(match('a1 b2 a1 b2', runs)).toEqual([undefined, 'ab']);
});

test('a later run needs the kernels of a profiled one', () => {
  const runs = [{ kernels: [7, 8] }, later([7, 8]), later([8, 7]), later([8, 7], 0)];
  expect(match('a1 b2', runs)).toEqual(['ab', 'ab', undefined, undefined]);
});

test('if the profiled runs are not in the trace, a later one needs their shapes', () => {
  expect(match('a1 b2', [{ kernels: [] }, later([7, 8]), later([7, 8], 0)])).toEqual([
    undefined,
    undefined,
    'ab',
  ]);
});

test('no later run of a graph with branches gets names', () => {
  expect(match('a1 b2', [{ kernels: [7, 8] }, later([7, 8], 0)], true)).toEqual(['ab', undefined]);
});

test("the dispatch with which Dawn converts the profile's timestamps is not the run's", () => {
  const finder = new DispatchFinder([{ pid: 5, startNs: 0n, endNs: 9n }]);
  const read = (type, ...contents) =>
    finder.read({ writer: 1n, type, bytes: encodeRecord(type, ...contents) });
  read(1, { pid: 5, command: '', host: '', timeNs: 0, wallNs: 0 });
  read(4, { id: 3, text: 'copyQueryResults', file: '', line: 0, inFunction: '' });
  const fields = { queue: 0, sequence: 1, detail: 3, submitNs: 4, untilCompleteNs: 0 };
  // These are a dispatch with name 2, the copy, and a dispatch with name 4.
  const { dispatches } = read(6, fields, [], [0x04, 2, 0x14, 0x05, 3, 0x15, 0x04, 4, 0x14]);
  expect(dispatches.map(({ name }) => name)).toEqual([2]);
});

describe('a finished trace', () => {
  /** Traces some dispatches, and makes up a session whose one run holds them all and whose profile has these names. */
  async function traceWithSession(names, flags = [], work = ['work:first', 'work:second']) {
    const startNs = `${process.hrtime.bigint()}`;
    const run = await traceRun(program(...work), { flags });
    const [{ pid }] = (await run.report()).processes;
    const folder = newFolder();
    const logged = { pid, startNs, endNs: `${process.hrtime.bigint()}`, profiled: true };
    fs.writeFileSync(path.join(folder, 's.runs'), `${JSON.stringify(logged)}\n`);
    const events = names.map((name) => JSON.stringify({ cat: 'Api', name, args: { cache_key: name } }));
    fs.writeFileSync(path.join(folder, 's_1.json'), `[\n${events.join(',\n')}\n]\n`);
    return { ...run, label: () => labelOperators(run.trace, folder) };
  }

  test('gets labels, and keeps its times and its permissions', async () => {
    const run = await traceWithSession(['a&Add&Add', 'b&Mul&Mul']);
    fs.chmodSync(run.trace, 0o640);
    const before = await run.read();
    expect(await run.label()).toEqual([]);
    const after = await run.read();
    const times = (zones) => zones.map(({ name, startNs, durationNs }) => [name, startNs, durationNs]);
    expect(times(after.zones.filter(({ kind }) => kind !== 'label'))).toEqual(times(before.zones));
    expect(after.zones.filter(({ kind }) => kind === 'label').map(({ name }) => name)).toEqual(['a', 'b']);
    expect(after).toMatchObject({ complete: true, warnings: before.warnings });
    expect(fs.statSync(run.trace).mode & 0o777).toBe(0o640);
  });

  test('gets a label for each dispatch, timed or not, under a limit on the overhead', async () => {
    // A dispatch that is alone in its submit costs nothing more to time, so a limit may leave all of those timed.
    const run = await traceWithSession(
      Array(300).fill('a&Add&Add'),
      ['--overhead', '0.01'],
      Array(30).fill('work:same:10'),
    );
    expect(await run.label()).toEqual([]);
    const { zones, dropped, complete } = await run.report();
    const [{ timed, totalNs }, label] = ['dispatch', 'label'].map((wanted) =>
      zones.find(({ kind }) => kind === wanted),
    );
    expect(timed).toBeLessThan(300);
    expect(label).toMatchObject({ name: 'a', count: 300, timed });
    expect(Math.abs(label.totalNs / totalNs - 1)).toBeLessThan(0.01);
    expect({ dropped, complete }).toEqual({ dropped: 0, complete: true });
  });

  test.each([
    ['the counts differ', ['a&Add&Add'], 0, /do not agree/],
    ['the profile has changed its format', ['a', 'b'], 0, /another format/],
    ['it is cut short', ['a&Add&Add', 'b&Mul&Mul'], 3, /cut short/],
  ])('stays as it is if %s', async (_, names, cutBytes, reason) => {
    const run = await traceWithSession(names);
    fs.truncateSync(run.trace, fs.statSync(run.trace).size - cutBytes);
    const before = fs.readFileSync(run.trace);
    expect(await run.label().then(String, String)).toMatch(reason);
    expect(fs.readFileSync(run.trace)).toEqual(before);
    expect(fs.readdirSync(run.cwd)).toHaveLength(1);
  });
});

// The promises of docs/reference/sources.md, for any source. A source is { title, gpu, api, runtime, env }: its name in that page,
// its entry in gpus.mjs, its value for --api, the words that start a program, and a function that gives its variables. Pages
// have only a title, 'page' as their gpu, and 'webgpu' or 'webgl' as their api.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { fileRecords } = require('../../../dist/format/file-records');
const { root, run, runCli } = require('../process');
const { packageCopy } = require('../run/broken-copy');
const { newFolder, startRun } = require('../run/run');
const { readZones } = require('../trace');
const { EXCEPTIONS, isExcepted, PROMISES } = require('./exceptions');
const { usePages } = require('./pages');

const PROGRAM = path.join(__dirname, 'program.mjs');
const SECRET = 'not-a-real-password';

const countOf = ({ zones }, kind) => zones.filter((zone) => zone.kind === kind).length;

/** Starts the programs of program.mjs. */
function processes({ gpu, api, runtime = [process.execPath], env }) {
  const command = (words) => [...runtime, PROGRAM, gpu, ...words];
  return {
    exits: ['returning', 'process.exit()', ...(gpu === 'deno' ? ['Deno.exit()'] : [])],
    workerEndings: ['returning', 'process.exit()', 'throwing', 'terminated', 'with an env of their own'],
    start: (words, { flags = [], ...options } = {}) =>
      startRun(command(words), {
        ...options,
        flags: [`--api=${api}`, ...flags],
        env: { ...env(), ...options.env },
        driver: false,
      }),
    alone: (...words) => run(runtime[0], command(words).slice(1), { env: env(), cwd: newFolder() }),
  };
}

function keepsPromises({ title, ...source }) {
  const { gpu, api } = source;
  const isPage = gpu === 'page';
  const { exits, workerEndings, start: startProgram, alone } = isPage ? usePages(api) : processes(source);
  const isWork = ({ kind }) => kind === (api === 'webgl' ? 'draw' : 'dispatch');
  /** Its trace has the runs of the one kernel as `work`. */
  function start(words, options) {
    const started = startProgram(words, options);
    const withWork = (trace) => ({ ...trace, work: trace.zones.filter(isWork) });
    return { ...started, read: (...args) => started.read(...args).then(withWork) };
  }
  async function traced(words, options) {
    const started = start(words, options);
    return { ...started, ...(await started.done) };
  }
  async function printed(...words) {
    const { stdout, stderr, status } = await alone(...words);
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  const tested = new Set();
  /** Tests a promise once for each of `cases`. */
  function promise(name, cases, check) {
    tested.add(name);
    if (!isExcepted(name, title)) test.each(cases)(`${name}: %s`, check);
  }

  promise('Exit', exits, async (ending) => {
    const ended = await traced(['ends', ending]);
    const trace = await ended.read();
    expect([ended.status, trace.work.length, trace.complete]).toEqual([
      ending.endsWith('.exit()') ? 3 : 0,
      5,
      true,
    ]);
  });

  promise('Crash', ['throwing', 'killed'], async (ending) => {
    const ended = await traced(['ends', ending]);
    const trace = await ended.read();
    expect([ended.signal ?? ended.status, trace.work.length]).toEqual([
      ending === 'killed' && !isPage ? 'SIGKILL' : 1,
      5,
    ]);
    if (ending === 'killed') expect(trace.complete).toBe(false);
  });

  const expectAllWork = async (ending) => {
    const trace = await (await traced(['neverWaits', ending])).read();
    expect([trace.work.length, trace.dropped]).toEqual([5, 0]);
  };
  promise('No wait', ['returning'], expectAllWork);
  promise('Sudden end', ['process.exit()', 'killed'], expectAllWork);

  promise('No yield', ['a loop that is killed'], async () => {
    expect((await (await traced(['neverYields'])).read()).work.length).toBeGreaterThan(20);
  });

  promise('Event loop', ['submits from beforeExit and exit'], async () => {
    const [untraced, ended] = [await alone('submitsAtExit'), await traced(['submitsAtExit'])];
    expect([ended.status, ended.stdout]).toEqual([untraced.status, untraced.stdout]);
    const trace = await ended.read();
    // Each of the four submits has a dispatch and a zone of its own.
    expect(trace.work.length + trace.dropped / 2).toBe(4);
  });

  promise('Workers', workerEndings, async (ending) => {
    const ended = await traced(['workers', ending]);
    const { processes, zones, complete, warnings } = await ended.report();
    const { count } = zones.find(isWork);
    expect([ended.status, processes.length, count, complete, warnings]).toEqual([
      Number(isPage && ending === 'throwing'),
      isPage ? 3 : 1,
      15,
      true,
      [],
    ]);
  });

  promise('One output', ['three processes'], async () => {
    const output = path.join(newFolder(), 'shared.gputrace');
    expect(await alone('writeOutput', output)).toMatchObject({ status: 0 });
    expect(await alone('shareOutput', output)).toMatchObject({ status: 0 });
    const trace = await readZones(output);
    expect([countOf(trace, 'dispatch'), trace.complete]).toEqual([30, true]);
  });

  promise('Two runs', ['a run and a tracer come while one goes on'], async () => {
    const first = start(['waitsForInput'], { input: null });
    await first.waitFor(/ready/);
    const second = await traced(['ends', 'returning'], { cwd: first.cwd });
    if (isPage) first.child.kill('SIGINT');
    else {
      await alone('writeOutput', first.trace);
      first.child.stdin.end();
    }
    await first.done;
    expect(second.stderr).toMatch(
      /Another run or tracer is writing app.gputrace, so this trace goes to app-2/,
    );
    expect((await first.read()).work).toHaveLength(7);
    expect((await first.read(path.join(first.cwd, 'app-2.gputrace'))).work).toHaveLength(isPage ? 5 : 10);
  });

  promise('Two copies', ["the program's tracer is from another than the command"], async () => {
    const TRACER_COPY = newFolder();
    packageCopy(TRACER_COPY);
    const ended = await traced(['ownTracer'], { env: { TRACER_COPY } });
    const trace = await ended.read();
    expect([ended.stdout, trace.work.length, countOf(trace, 'zone'), trace.warnings]).toEqual([
      '4\n',
      4,
      4,
      [],
    ]);
  });

  promise('Cut short', ['exactly between two processes'], async () => {
    const { trace, read } = await traced(['twoProcesses']);
    expect(await read()).toMatchObject({ complete: true, work: { length: 10 } });
    const parts = [...fileRecords(trace)];
    const firstEnd = parts.findIndex(({ type }) => type === 13);
    const second = parts.findIndex(
      ({ writer }, index) => index > firstEnd && writer !== parts[firstEnd].writer,
    );
    fs.writeFileSync(trace, Buffer.concat(parts.slice(0, second).map(({ bytes }) => bytes)));
    expect(await read()).toMatchObject({ complete: false, warnings: [expect.stringContaining('cut short')] });
  });

  promise('Size limit', ['oldest', 'newest'], async (keep) => {
    const ended = await traced(['rounds', '60'], { flags: ['--max-size=64kB', `--keep=${keep}`] });
    const { zones, warnings } = await ended.read();
    const names = zones.map(({ name }) => name);
    expect(fs.readdirSync(ended.cwd)).toEqual(['app.gputrace']);
    expect(fs.statSync(ended.trace).size).toBeLessThanOrEqual(64_000);
    expect([names.includes('round 0'), names.includes('round 59')]).toEqual([
      keep === 'oldest',
      keep === 'newest',
    ]);
    expect(warnings.join()).toMatch(keep === 'oldest' ? /reached its size limit/ : /only the newest work/);
    expect(warnings.join()).not.toMatch(/damaged/);
  });

  promise('Zone limit', ['maxPendingZones'], async () => {
    const { timed, dropped, warnings } = await printed('pendingLimit');
    expect(timed).toBeLessThan(301);
    expect(dropped).toBeGreaterThanOrEqual(301 - timed);
    expect(warnings).toEqual([expect.stringContaining('maxPendingZones')]);
  });

  promise('Name limit', ['zones and labels'], async () => {
    const { zones, warnings } = await printed('nameLimit');
    const labels = gpu === 'cuda' || api === 'webgl' ? [] : ['label (other names)', 'label (other names)'];
    expect(zones).toEqual([...labels, 'zone (other names)']);
    expect(warnings).toContainEqual(expect.stringContaining('grouped as "(other names)"'));
  });

  promise('Same results', ['under run'], async () => {
    const [untraced, ended] = [await alone('computes'), await traced(['computes'])];
    expect(untraced.stdout).toMatch(/^[1-9]/);
    expect([ended.status, ended.stdout]).toEqual([0, untraced.stdout]);
  });

  promise('One owner', ['dispatch', 'submit'], async (detail) => {
    const zones = await printed('concurrent', detail);
    const [small, large] = ['small', 'large'].map((name) => zones.find((zone) => zone.name === name));
    const submitsNs = (name) =>
      zones.reduce(
        (sum, { kind, enclosing, busyNs }) => sum + (kind === 'submit' && enclosing === name ? busyNs : 0),
        0,
      );
    expect([small, large]).toMatchObject([
      { shared: false, busyNs: submitsNs('small') },
      { shared: false, busyNs: submitsNs('large') },
    ]);
    const owners = zones.filter(({ kind }) => kind === (detail === 'submit' ? 'submit' : 'dispatch'));
    expect(owners.map(({ enclosing }) => enclosing).sort()).toEqual(['large', 'large', 'small', 'small']);
  });

  promise('No false zero', ['a device that is older than the tracer'], async () => {
    const { zones, dropped } = await printed('untracedDevice');
    expect(zones.filter(({ busyNs }) => busyNs === 0)).toEqual([]);
    expect(zones.length + dropped).toBe(1);
  });

  promise('Privacy', ['arguments, paths and the host'], async () => {
    const home = path.dirname(root);
    const options = {
      cwd: root,
      output: ['-o', path.join(newFolder(), 'app.gputrace')],
      env: { HOME: home },
    };
    const words = ['ownTracer', `--db=postgres://me:${SECRET}@db.invalid`, SECRET];
    const bytesOf = async (flags) => {
      const { stderr } = await traced(words, { ...options, flags });
      return fs.readFileSync(options.output[1], 'latin1') + stderr;
    };
    const text = await bytesOf(['--stacks']);
    expect(text).toContain('test/support/promises/scenarios.mjs');
    for (const secret of [SECRET, `${root}/`]) expect(text).not.toContain(secret);
    const hostOf = async () =>
      (await runCli(['report', '--format=csv', options.output[1]])).stdout
        .split('\n')[1]
        .replace(/"[^"]*"/g, '')
        .split(',')[20];
    expect(await hostOf()).toBe('');
    if (isPage) await bytesOf(['--host-name']);
    else expect(await bytesOf(['--arguments', '--host-name'])).toContain(SECRET);
    expect(await hostOf()).toBe(os.hostname());
  });

  test('docs/reference/sources.md lists the promises that are tested', () => {
    expect([...tested]).toEqual(PROMISES);
    expect(PROMISES).toEqual(expect.arrayContaining(EXCEPTIONS.flatMap(({ promises }) => promises)));
  });
}

module.exports = { keepsPromises };

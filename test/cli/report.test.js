const fs = require('node:fs');
const path = require('node:path');
const { writeKernelTrace } = require('../support/outputs/kernels');
const { writeTrace } = require('../support/outputs/trace-writer');
const { writeLongTrace, writeVariedTrace, zonesOf } = require('../support/outputs/traces');
const { capture } = require('../support/outputs/tracy-viewer');
const { cli, run, runCli, startCli, temporaryDirectory } = require('../support/process');
const { readPerfetto } = require('../outputs/support/perfetto-reader');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const varied = writeVariedTrace(file('varied.gputrace'));
const long = writeLongTrace(file('long.gputrace'), 20_000);
const kernels = writeKernelTrace(file('kernels.gputrace'));
const report = (...args) => runCli(['report', ...args]);
const refusal = (text) => ({ status: 2, stdout: '', stderr: expect.stringContaining(text) });

test('the table has the work, own zones and what encloses work, then the findings', async () => {
  const { stdout } = await report(long);
  const [work, own, enclosing, counters, advice, findings] = stdout
    .split('\n\n')
    .map((part) => part.trimEnd().split('\n'));
  const names = (lines) => lines.map((line) => line.split('  ')[0]);
  expect(names(work)).toEqual(['name', 'matmul', 'softmax', 'rms_norm', 'rope', 'add', 'silu']);
  expect(names(own)).toEqual(['token']);
  expect(enclosing).toHaveLength(9);
  expect(enclosing.slice(-2)).toEqual([
    expect.stringMatching(/^\(8 more\) +1,600 /),
    '8 rows are left out. To see them, use report with --all or --filter.',
  ]);
  expect(names(counters)).toEqual(['Test GPU', 'utilization']);
  expect(advice[0]).toMatch(/^1 {2}up to \d+ ms {2}matmul is \d+% of the kernels' time$/);
  expect(findings.splice(-2)).toEqual([
    expect.stringMatching(/^Counts: submits /),
    'In a typical frame: submits 1, dispatches 84.',
  ]);
  expect(findings.slice(0, 3)).toEqual([
    expect.stringMatching(/^The GPU's own work takes 8\d% of .* in "matmul"/),
    expect.stringMatching(/from the first submit to the last completion: GPU work 8\d%, unknown 1\d%/),
    expect.stringMatching(/^main was busy for 8\d% of /),
  ]);

  const json = JSON.parse((await report(long, '--format', 'json')).stdout);
  expect(json.findings.map(({ message }) => message).sort()).toEqual(findings.sort());
});

test('--all shows every row', async () => {
  const { stdout } = await report(long, '--all');
  expect(stdout.match(/^layer \d+ /gm)).toHaveLength(14);
  expect(stdout).not.toContain('left out');
});

test('a row says if it holds several kernels, and zones and labels have their share', async () => {
  const { stdout } = await report(kernels);
  expect(stdout).toMatch(/^step, 2 kernels +dispatch +2 [^]*--by kernel/m);
  expect(stdout).toMatch(/^request +zone +1 +1\.40 µs +0 ns +70%/m);
  expect(stdout).toMatch(/^conv +label +1 +1\.10 µs +0 ns +55%/m);
  const { zones } = JSON.parse((await report(kernels, '--format=json')).stdout);
  expect(zones).toContainEqual(expect.objectContaining({ name: 'step', kernels: 2 }));
});

test('--by gives the same rows to the table and the JSON, and is refused elsewhere', async () => {
  expect((await report(kernels, '--by', 'zone,line')).stdout).toMatch(
    /^zone \/ line +kind .*\nconv \/ app\.mjs:42 +dispatch +2 +1\.00 µs +1\.00 µs +50%/,
  );
  const { by, zones } = JSON.parse((await report(kernels, '--by=zone,line', '--format=json')).stdout);
  expect([by, zones[0].name]).toEqual([['zone', 'line'], 'conv / app.mjs:42']);
  expect(await report(kernels, '--by', 'lines')).toMatchObject(refusal('Did you mean "line"?'));
  expect(await report(kernels, '--by', 'zone', '--format=csv')).toMatchObject(refusal('--format table'));
});

test('--filter matches an entry point in an export too', async () => {
  const { stdout } = await report(kernels, '--filter', 'gauss', '--format=csv');
  expect(stdout.match(/^\w+/gm)).toEqual(['name', 'blur', 'blur', 'blur']);
});

test('no name can act on the terminal or stretch the table', async () => {
  const lines = (await report(varied)).stdout.split('\n');
  expect(
    lines.filter((line) => /[\p{Cc}\u202e]/u.test(line) || (line.length > 160 && !line.endsWith('.'))),
  ).toEqual([]);
  expect(lines).toContainEqual(expect.stringMatching(/^line\\x0abreak.* dispatch /));
});

test.each([
  ['out.json', /^\{\n {2}"zones"/],
  ['out.csv', /^name,kind,/],
  ['out.HTML', /^<!doctype html>/],
  ['out.txt', /^name +kind/],
])('%s gets the format of its extension', async (name, start) => {
  expect(await report(varied, '-o', file(name))).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(fs.readFileSync(file(name), 'utf8')).toMatch(start);
});

test('--filter and --merge apply to a timeline of several traces', async () => {
  fs.writeFileSync(file('events.json'), '[{"ph":"X","name":"gc","pid":100,"tid":1,"ts":5,"dur":1}]');
  await report(varied, long, '--filter', 'r', '--merge', file('events.json'), '-o', file('out.pftrace'));
  const { slices } = readPerfetto(fs.readFileSync(file('out.pftrace')));
  const zones = [...(await zonesOf(varied)), ...(await zonesOf(long))].map(({ name }) => name);
  const expected = [...zones.filter((name) => name.includes('r')), 'request', 'gc'];
  expect(slices.map(({ name }) => name).sort()).toEqual(expected.sort());
});

test('an export that lacks something says so on stderr, and stays valid', async () => {
  fs.writeFileSync(file('cut.gputrace'), fs.readFileSync(long).subarray(0, 50_000));
  const cut = await report(file('cut.gputrace'), '--format', 'chrome');
  expect(JSON.parse(cut.stdout).traceEvents.length).toBeGreaterThan(1000);
  expect(cut).toMatchObject({ status: 0, stderr: expect.stringContaining('cut short') });

  expect((await report(long, '--format=csv', '--filter=none')).stderr).toContain(
    'No zone\'s name contains "none"',
  );
  const empty = writeTrace(file('empty.gputrace'), (addProcess) => addProcess());
  expect((await report(empty, '--format=csv')).stderr).toContain('no work was submitted');
});

test('a mistake is refused before any file is harmed', async () => {
  fs.writeFileSync(file('kept.csv'), 'earlier');
  expect(await report(file('missing'), '-o', file('kept.csv'))).toMatchObject(refusal('Cannot read'));
  expect(fs.readFileSync(file('kept.csv'), 'utf8')).toBe('earlier');
  expect(await report(varied, '-o', varied)).toMatchObject(refusal('one of the input files'));
  expect(await report(varied, '-o', file('no/out.html'))).toMatchObject(refusal('Cannot write'));
  expect(await report(varied, '--merge', file('events.json'))).toMatchObject(refusal('--format perfetto'));
});

test('a reader that leaves early is no failure', async () => {
  const { child, done } = startCli(['report', long, '--format', 'csv']);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await done).toMatchObject({ status: 0, stderr: '' });
});

describe('on a terminal', () => {
  const onTerminal = (line) =>
    run('script', ['--quiet', '--return', '--command', line, '/dev/null'], {
      cwd: directory,
      env: { NODE: process.execPath, CLI: cli, TERM: 'xterm', SHELL: '/bin/sh' },
    });

  test('slow work shows a progress bar, and clears it', async () => {
    // The reader takes one byte and pauses, which holds the export up half way.
    const { stdout } = await onTerminal(
      '"$NODE" "$CLI" report long.gputrace --format csv | (head -c 1; sleep 1; cat) >out',
    );
    expect(stdout).toMatch(/Reading \[#+ *\] \d+%/);
    expect(stdout.endsWith('\r\x1b[K')).toBe(true);
  });

  test('a binary format is refused', async () => {
    const result = await onTerminal('"$NODE" "$CLI" report long.gputrace --format perfetto');
    expect(result).toMatchObject({ status: 2, stdout: expect.stringContaining('Name a file with -o') });
  });
});

describe('gpu-tracer tracy', () => {
  test('it serves a saved trace until a viewer has all of it, then exits', async () => {
    const { done, waitFor } = startCli(['tracy', long, '--port', '0']);
    const port = Number((await waitFor(/127\.0\.0\.1:(\d+)/))[1]);
    await expect(capture(port, { onWelcome: (socket) => socket.end() })).rejects.toThrow();
    const got = await capture(port, { version: 82 });
    expect(got).toMatchObject({ program: 'node app.js', pid: 100, complete: true });
    expect(got.gpuZones).toHaveLength(20_000);
    expect((await done).status).toBe(0);
  });

  test('a file that is no trace is refused before it listens', async () => {
    expect(await runCli(['tracy', __filename, '--port', '0'])).toMatchObject(
      refusal('not a gpu-tracer trace'),
    );
  });
});

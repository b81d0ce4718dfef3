// The files that `gpu-tracer diff` reads, and what it prints.
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const { swiftShader } = require('../support/drivers');
const { Subsample } = require('../../dist/stats/subsample');
const { writeTrace } = require('../support/outputs/trace-writer');
const { cli, run, runCli, runNode, startCli, temporaryDirectory } = require('../support/process');
const { measurement, random, series } = require('../bench/noise');

const directory = temporaryDirectory();
const source = random(1);
const inDirectory = (name) => path.join(directory, name);

function save(name, contents) {
  fs.writeFileSync(inDirectory(name), typeof contents === 'string' ? contents : JSON.stringify(contents));
  return inDirectory(name);
}

const measured = (times, fields) =>
  Object.entries(times).map(([name, ns]) =>
    measurement(series(source, ns, { jitter: 0.01 }), { name, ...fields }),
  );

function traced(name, times, detail = 'dispatch', runs = 200) {
  return writeTrace(inDirectory(name), (addProcess) => {
    const process = addProcess({ detail });
    for (let run = 0, at = 1000; run < runs; run++) {
      const start = at;
      const zones = Object.entries(times).map(([name, ns]) => ({
        name,
        start: at,
        end: (at += series(source, ns, { count: 1, jitter: 0.01 })[0]),
      }));
      process.submit({ start, end: at, zones });
      at += 5000;
    }
  });
}

const BEFORE = { blur: 1e5, sharpen: 2e5, copy: 5e4, old: 1e4 };
const AFTER = { blur: 1.1e5, sharpen: 1e5, copy: 5e4, fresh: 2e4 };

describe.each([
  ['measurements', (name, times) => save(name, measured(times))],
  ['traces', (name, times) => traced(name, times)],
])('of %s', (kind, make) => {
  test('each name gets its verdict, new and missing ones are listed, and slower exits 1', async () => {
    const files = [make(`${kind} a`, BEFORE), make(`${kind} b`, AFTER)];
    const { status, stdout } = await runCli(['diff', ...files, '--format', 'json']);
    const diff = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(diff).toMatchObject({
      verdict: 'slower',
      added: [{ name: 'fresh' }],
      missing: [{ name: 'old' }],
      warnings: [],
    });
    expect(diff.rows.map(({ name, verdict }) => [name, verdict])).toEqual([
      ['blur', 'slower'],
      ['sharpen', 'faster'],
      ['copy', 'same'],
    ]);
    expect(diff.rows[0].ratio).toBeCloseTo(1.1, 2);

    const lenient = await runCli(['diff', ...files, '--threshold', '20']);
    expect(lenient.status).toBe(0);
    expect(lenient.stdout).toMatch(/^sharpen +faster .* -\d\d.\d% .* faster runs: 200 µs → 100 µs$/m);
    expect(lenient.stdout).toContain('at a threshold of 20%.');
  });
});

test('a long trace is thinned, and still counted in full', async () => {
  const files = [1e4, 1.05e4].map((ns) => traced(`long ${ns}`, { blur: ns }, 'dispatch', 20_000));
  const { rows } = JSON.parse((await runCli(['diff', ...files, '--format', 'json'])).stdout);
  expect(rows).toMatchObject([{ verdict: 'slower', before: { count: 20_000 } }]);
  const subsample = new Subsample();
  for (let i = 0; i < 20_000; i++) subsample.add(i);
  expect(subsample.values.length).toBeGreaterThan(1000);
  expect(subsample.values.length).toBeLessThanOrEqual(4096);
});

test('it warns when the device, the driver, the cache or the detail differs', async () => {
  const other = save('other', measured(BEFORE, { device: 'Other GPU', driver: '2.0', coldCache: true }));
  expect((await runCli(['diff', save('one', measured(BEFORE)), other])).stdout).toMatch(
    /device differs.*\n.*driver differs.*\n.*blur: The cache differs/,
  );
  const traces = ['dispatch', 'draw'].map((detail) => traced(detail, BEFORE, detail));
  expect((await runCli(['diff', ...traces])).stdout).toContain(
    'detail differs: "dispatch" before, and "draw" after',
  );
});

test('markdown keeps names as text, and fits a pull request', async () => {
  const names = ['a|b <img> *c* @team\n', ...Array.from({ length: 300 }, (_, i) => `kernel ${i}`)];
  const file = save('many', measured(Object.fromEntries(names.map((name) => [name, 1e5]))));
  const { stdout } = await runCli(['diff', file, file, '--format', 'markdown']);
  expect(stdout).toContain('| a\\|b \\<img\\> \\*c\\* @\u200bteam\\\\x0a | same |');
  expect(stdout).toContain('202 more rows are left out.');
});

test('markdown shows a slower row, however many larger changes there are', async () => {
  const times = (ns, small) => ({ ...Array(200).fill(ns), small });
  const files = [save('large', measured(times(1e6, 1e3))), save('small', measured(times(5e5, 2e3)))];
  expect((await runCli(['diff', ...files, '--format', 'markdown'])).stdout).toContain(
    '| small | **slower** |',
  );
});

test('the total of measurements is of those that both sides have', async () => {
  const files = [
    save('few', measured({ a: 1e5, b: 2e5 })),
    save('more', measured({ a: 1e5, b: 2e5, c: 9e5 })),
  ];
  const { status, stdout } = await runCli(['diff', ...files, '--format=json']);
  const { total, changes } = JSON.parse(stdout);
  expect([status, total.per, total.verdict]).toEqual([0, 'iteration', 'same']);
  expect(total.afterNs / 3e5).toBeCloseTo(1);
  expect(changes.at(-1)).toMatchObject({ name: 'c', cause: 'new', inTotal: false });
});

test('a measurement that has lost its GPU work exits 2, and so do files that have no other', async () => {
  const idle = measurement([0, 0, 0], { name: 'b' });
  const [both, lost, empty] = [measured({ a: 1e5, b: 2e5 }), [...measured({ a: 1e5 }), idle], [idle]].map(
    (list, i) => save(`work-${i}`, list),
  );
  for (const files of [
    [both, lost],
    [empty, empty],
  ]) {
    expect(await runCli(['diff', ...files])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"b" has no GPU time'),
    });
  }
  expect(await runCli(['diff', lost, lost])).toMatchObject({ status: 0 });
});

test('several files of measurements are judged by how they differ from each other', async () => {
  const side = (name, times) => times.map((ns) => save(`${name} ${ns}`, measured({ blur: ns })));
  const verdictOf = async (before, after) => {
    const args = ['diff', ...side('a', before), '--against', ...side('b', after), '--format=json'];
    return JSON.parse((await runCli(args)).stdout).verdict;
  };
  expect(await verdictOf([1e5, 1.2e5, 0.8e5], [1.1e5, 1.3e5, 0.9e5])).toBe('unclear');
  expect(await verdictOf([1e5, 1.01e5, 0.99e5], [1.1e5, 1.11e5, 1.09e5])).toBe('slower');
});

test('-o chooses the format by the extension, and never replaces an input', async () => {
  const file = save('input.json', measured(BEFORE));
  expect(await runCli(['diff', file, file, '-o', inDirectory('out.md')])).toMatchObject({
    status: 0,
    stdout: '',
  });
  expect(fs.readFileSync(inDirectory('out.md'), 'utf8')).toContain('| blur | same |');
  expect((await runCli(['diff', file, file, '-o', file])).stderr).toContain('one of the input files');
});

test('markdown makes no link of a name, and tells rows of one name apart', async () => {
  const file = writeTrace(inDirectory('alike'), (addProcess) => {
    const process = addProcess();
    const long = 'x'.repeat(100);
    const named = [
      ['www.example.com'],
      ['https://example.com'],
      ['blur'],
      ['blur', 'copy'],
      [`${long}a${long}`],
      [`${long}b${long}`],
    ];
    const zones = named.map(([name, kind], i) => ({ name, kind, start: 10 * i, end: 10 * i + 10 }));
    process.submit({ start: 0, end: 100, zones });
  });
  const { stdout } = await runCli(['diff', file, file, '--format', 'markdown']);
  const names = [...stdout.matchAll(/^\| (.+?) \| [\w ]+ \|/gm)].map((match) => match[1]);
  expect(names).toEqual(
    expect.arrayContaining([
      'blur (dispatch)',
      'blur (copy)',
      'www\u200b.example.com',
      'https:\u200b//example.com',
    ]),
  );
  expect(new Set(names).size).toBe(names.length);
});

test('a damaged trace is named, and exits 2', async () => {
  const [good, bad] = ['good trace', 'bad trace'].map((name) => traced(name, BEFORE));
  const bytes = fs.readFileSync(bad);
  bytes[40] ^= 1;
  fs.writeFileSync(bad, bytes);
  expect(await runCli(['diff', good, bad])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`${bad} is damaged`),
  });
});

test.each([
  ['missing', undefined, /no such file/],
  ['text', 'hello', /not JSON/],
  ['none', [], /no measurements/],
  ['number', '5', /not an object/],
  ['unversioned', { name: 'a' }, /no "version"/],
  ['newer', measurement([1], { version: 2 }), /version 2 is newer.*upgrade/],
  ['unnamed', measurement([1], { name: 1 }), /"name" is not a string/],
  ['empty', [measurement([1]), measurement([], { name: 'b' })], /in measurement 2.*no samples/],
  ['negative', measurement([1, -1]), /samplesNs\[1\]/],
  ['twice', [measurement([1]), measurement([2])], /two .* named "work"/],
])('the file "%s" is refused by name and cause', async (name, contents, cause) => {
  const file = contents === undefined ? inDirectory(name) : save(name, contents);
  const { status, stderr } = await runCli(['diff', save('good', measured(BEFORE)), file]);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(file) });
  expect(stderr).toMatch(cause);
});

test('wrong use exits 2', async () => {
  const [results, trace] = [save('results', measured(BEFORE)), traced('trace', BEFORE)];
  for (const args of [
    [results],
    [results, trace],
    [trace, trace, trace],
    ['--against', trace, trace],
    [trace, trace, '--against', trace],
    [trace, '--against', trace, results],
    [results, results, '--threshold', 'big'],
    [results, results, '--by', 'shape'],
    [results, results, '--per', 'frame'],
    [trace, trace, '--by', 'colour'],
  ]) {
    expect((await runCli(['diff', ...args])).status).toBe(2);
  }
});

test('output that cannot be written is not taken for a slowdown', async () => {
  const file = save('results', measured(BEFORE));
  const args = ['diff', file, file];
  expect(await run('sh', ['-c', '"$@" >/dev/full', 'sh', process.execPath, cli, ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Cannot write to stdout'),
  });
  const { child, done } = startCli(args);
  child.stdout.destroy();
  expect(await done).toMatchObject({ status: 0, stderr: '' });
});

const utf16 = (bytes) => Buffer.from(`\ufeff${bytes}\r\n`, 'utf16le');

test.each([
  ['measurements', 'plain', (bytes) => bytes],
  ['measurements', 'with a byte-order mark', (bytes) => Buffer.from(`\ufeff${bytes}`)],
  ['measurements', "as PowerShell's > saves them", utf16],
  ['measurements', 'in big-endian UTF-16', (bytes) => utf16(bytes).swap16()],
  ['measurements', 'gzipped', gzipSync],
  ['traces', 'plain', (bytes) => bytes],
  ['traces', 'gzipped', gzipSync],
])('%s, %s, give the same from a file and from a pipe', async (kind, _, change) => {
  const plain = kind === 'traces' ? traced('plain', BEFORE) : save('plain', measured(BEFORE));
  const changed = inDirectory('changed');
  fs.writeFileSync(changed, change(fs.readFileSync(plain)));
  const diff = (script) => run('sh', ['-c', script, process.execPath, cli, plain, changed]);
  const expected = await diff('cat "$2" | "$0" "$1" diff /dev/stdin "$2"');
  expect(expected).toMatchObject({ status: 0, stdout: expect.stringContaining('blur'), stderr: '' });
  expect(await diff('"$0" "$1" diff "$3" "$2"')).toEqual(expected);
  expect(await diff('cat "$3" | "$0" "$1" diff /dev/stdin "$2"')).toEqual(expected);
});

test('the matrix example checks its results, gives GFLOP/s, and saves what diff reads', async () => {
  const file = inDirectory('matmul.json');
  const { status, stdout } = await runNode(['examples/matmul.mjs', '--sizes', '64', '--save', file], {
    env: swiftShader(),
  });
  expect({ status, stdout }).toEqual({
    status: 0,
    stdout: expect.stringMatching(/GFLOP\/s\nnaive 64 .*\n {2}naive .*\ntiled 64 /),
  });
  expect(await runCli(['diff', file, file])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('tiled 64'),
  });
});

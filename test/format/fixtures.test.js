// A file of each released format. They are never written again: every later release must read them, whole.
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const { readBatches } = require('../../dist/decode/read-trace');
const { capture } = require('../support/outputs/tracy-viewer');
const { runCli, startCli, temporaryDirectory } = require('../support/process');
const { readZones } = require('../support/trace');

const directory = temporaryDirectory();
const fixture = (name) => path.join(__dirname, '../fixtures', name);

describe.each([1, 2])('a trace of version %i', (version) => {
  const trace = fixture(`v${version}.gputrace`);
  const { zones, dropped } = require(fixture(`v${version}.zones.json`));
  const dispatchNs = zones.filter(({ name }) => name === 'blur').map(({ durationNs }) => durationNs);

  async function succeed(...args) {
    const ended = await runCli(args);
    expect(ended).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/incomplete|damaged/) });
    return ended.stdout;
  }

  test('is read whole by readTrace(), also when it is gzipped', async () => {
    const packed = path.join(directory, `${version}.gputrace.gz`);
    fs.writeFileSync(packed, gzipSync(fs.readFileSync(trace)));
    expect(fs.readFileSync(trace).readUInt32LE(8)).toBe(version);
    expect(new Set(zones.map((zone) => zone.kind)).size).toBe(8);
    for (const file of [trace, packed]) {
      expect(JSON.parse(JSON.stringify(await readZones(file)))).toMatchObject({
        zones,
        dropped,
        complete: true,
      });
    }
  });

  test('opens in report, in every format', async () => {
    const [table, json, csv, chrome] = await Promise.all(
      ['table', 'json', 'csv', 'chrome'].map((format) => succeed('report', trace, '--format', format)),
    );
    expect(table).toMatch(/^blur +dispatch +2 +3\.00 µs/m);
    expect(JSON.parse(json).zones.reduce((sum, { count }) => sum + count, 0)).toBe(zones.length);
    expect(csv.trimEnd().split('\n')).toHaveLength(1 + zones.length);
    const events = JSON.parse(chrome).traceEvents.filter(({ name }) => name === 'blur');
    expect(events.map(({ dur }) => Math.round(1000 * dur))).toEqual(dispatchNs);
    for (const [format, sign] of [
      ['perfetto', 'triangle'],
      ['html', '<!doctype html>'],
    ]) {
      const file = path.join(directory, `${version}.${format}`);
      await succeed('report', trace, '--format', format, '-o', file);
      expect(fs.readFileSync(file).includes(sign)).toBe(true);
    }
  });

  test('opens in diff, against a trace of the current version', async () => {
    // The current version's trace holds all the work of the others, and more.
    const { rows } = JSON.parse(await succeed('diff', fixture('v2.gputrace'), trace, '--format', 'json'));
    expect(rows).toContainEqual(
      expect.objectContaining({
        name: 'blur',
        after: expect.objectContaining({ count: 2, medianNs: 1500 }),
      }),
    );
  });

  test('opens in tracy', async () => {
    const server = startCli(['tracy', trace, '--port', '0']);
    const [, port] = await server.waitFor(/127\.0\.0\.1:(\d+)/);
    const { gpuZones, complete } = await capture(Number(port));
    await server.done;
    expect(complete).toBe(true);
    expect(gpuZones.map(({ name }) => name).sort()).toEqual(zones.map(({ name }) => name).sort());
  });
});

// The layer wrote the first process of this file. The second holds what no source writes yet.
test('a trace of version 2 gives its kernels, threads, stacks, host spans and untimed work to the model', async () => {
  const batches = [];
  for await (const batch of readBatches(fixture('v2.gputrace'))) batches.push(batch);
  const { processes, tracks } = batches[0].catalog;
  const marks = (type) => batches.flatMap(({ marks }) => marks.filter((mark) => mark.type === type));
  const rows = batches.flatMap(({ slices }) =>
    slices.flatMap(({ columns, from, to }) =>
      Array.from({ length: to - from }, (_, i) => {
        const { names, stacks } = tracks[columns.track[from + i]].process;
        return {
          ...names[columns.name[from + i]],
          stack: stacks.get(columns.stack[from + i]),
          bytes: columns.bytes[from + i],
        };
      }),
    ),
  );
  const stack = {
    function: 'attend',
    file: 'model.js',
    line: 12,
    caller: { line: 40, caller: undefined },
  };

  expect(processes.map(({ devices }) => devices[0].api)).toEqual(['Vulkan', 'Example API']);
  expect(marks('frame').map(({ source }) => source)).toEqual(['program', 'program']);
  const matmul = rows.find(({ text }) => text === 'matmul');
  expect(matmul).toMatchObject({ stack, bytes: 0, kernel: { identity: '9f2c41d07be35a18' } });
  expect(Object.fromEntries(matmul.kernel.attributes)).toEqual({
    entryPoint: 'main',
    registers: 32,
    occupancy: 0.75,
    offset: -4,
    checksum: 2n ** 63n,
    code: Buffer.of(3, 2, 35, 7),
  });
  expect(rows.find(({ text }) => text === 'upload')).toMatchObject({ stack: undefined, bytes: 2 ** 33 });
  const [span] = marks('hostSpan');
  expect(span).toMatchObject({ thread: { id: 7, name: 'main' }, name: { text: 'compile' }, stack });
  expect([span.endNs - span.timeNs, [...span.attributes]]).toEqual([28_000, [['cacheHit', 0]]]);
  expect(marks('untimed')).toMatchObject([
    {
      track: { queue: { name: 'main' } },
      kind: 4,
      name: { text: 'matmul' },
      count: 40,
      timeNs: span.timeNs + 36_900,
    },
  ]);
});

test('a measurement of version 1', async () => {
  const file = fixture('v1.measurement.json');
  const { rows } = JSON.parse((await runCli(['diff', file, file, '--format', 'json'])).stdout);
  expect(rows).toMatchObject([{ name: 'blur', verdict: 'same', before: { medianNs: 20_000, count: 10 } }]);
});

// The trace reader on files that are cut short, damaged or no traces at all.
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const { runCli, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');
const { readZones } = require('../support/trace');
const { CHUNK_HEADER_BYTES, makeRecord, recordsOf, sampleTrace } = require('./sample');

const SUBMISSION = 6;
const file = path.join(temporaryDirectory(), 'bad.gputrace');
const read = (bytes) => (fs.writeFileSync(file, bytes), readZones(file));
/** What damage must not change. Ids, nesting and the host's clock may depend on a record that was lost. */
const essence = ({ name, kind, queue, busyNs, submitNs, groups }) =>
  `${[name, kind, queue, busyNs, submitNs, groups]}`;

let sample;
let whole;
beforeAll(async () => {
  sample = await sampleTrace();
  whole = await read(sample);
});

test('the sample is whole', () => {
  expect(whole).toMatchObject({ complete: true, dropped: 0, warnings: [] });
  expect(new Set(whole.zones.map((zone) => zone.kind))).toEqual(
    new Set(['zone', 'submit', 'barrier', 'label', 'dispatch', 'copy']),
  );
});

test('cut at any byte, it yields every whole record and says that it is incomplete', async () => {
  const submissions = recordsOf(sample).filter(({ type }) => type === SUBMISSION);
  const json = whole.zones.map((zone) => JSON.stringify(zone));
  let before = 0;
  for (let length = 1; length < sample.length; length++) {
    const { zones, complete, warnings } = await read(sample.subarray(0, length));
    expect([length, complete, warnings.some((text) => text.includes('incomplete'))]).toEqual([
      length,
      false,
      true,
    ]);
    expect(zones.map((zone) => JSON.stringify(zone)).join()).toBe(json.slice(0, zones.length).join());
    expect(zones.filter(({ kind }) => kind === 'submit')).toHaveLength(
      submissions.filter(({ to }) => to <= length).length,
    );
    expect(zones.length).toBeGreaterThanOrEqual(before);
    before = zones.length;
  }
  expect(before).toBe(whole.zones.length);
});

test('damage to any byte is detected, and no zone is misread', async () => {
  const truths = new Set(whole.zones.map(essence));
  for (let at = 0; at < sample.length; at++) {
    const bytes = Buffer.from(sample);
    bytes[at] ^= 1 << (at % 8);
    const result = await read(bytes).catch((error) => error);
    if (result.code) {
      expect([at < 12, result.code]).toEqual([true, at < 8 ? 'ERR_TRACE_FOREIGN' : 'ERR_TRACE_VERSION']);
      continue;
    }
    expect([at, result.complete, result.zones.map(essence).filter((zone) => !truths.has(zone))]).toEqual([
      at,
      false,
      [],
    ]);
  }
});

test('damage stays local: later chunks are still read', async () => {
  const { from, to } = recordsOf(sample).filter(({ type }) => type === SUBMISSION)[2];
  const { zones, warnings } = await read(Buffer.from(sample).fill(0, from, to));
  expect(warnings).toContainEqual(expect.stringContaining(`damaged at byte ${from}`));
  expect(zones.filter(({ name }) => name === 'zone').map((zone) => zone.durationNs)).toEqual([100, 300]);
});

test('a bad byte among the first definitions costs only the work before they are repeated', async () => {
  const bytes = await runProgram(async ({ open, directory, require }) => {
    const output = `${directory}/long.gputrace`;
    const { gpu, tracer, finish } = open({ output });
    for (let ns = 1; ns <= 500; ns++) {
      gpu.run((commands) => commands.timed('work', ns));
      if (ns % 10 === 0) await tracer.flush();
    }
    await finish();
    return require('node:fs').readFileSync(output);
  });
  const definitionsEnd = recordsOf(bytes).find(({ type }) => type === SUBMISSION).from;
  // Bytes 8 to 11 are the version.
  for (const at of [0, ...Array.from({ length: definitionsEnd - 12 }, (_, i) => 12 + i)]) {
    const damaged = Buffer.from(bytes);
    damaged[at] ^= 0x10;
    const { zones, warnings } = await read(damaged);
    expect(warnings).toContainEqual(expect.stringContaining('damaged'));
    expect(zones.slice(-450).map(({ durationNs }) => durationNs)).toEqual(
      Array.from({ length: 450 }, (_, i) => 51 + i),
    );
  }
});

test('gzipped, it gives the same, and cut short, what it holds', async () => {
  const packed = gzipSync(sample);
  expect(await read(packed)).toEqual(whole);
  expect((await runCli(['report', file])).stdout).toContain('label');
  const { zones, complete } = await read(packed.subarray(0, -40));
  expect([zones.length > 0, complete]).toEqual([true, false]);
});

test('a record of a type from a later release is skipped', async () => {
  const { to } = recordsOf(sample)[0];
  const bytes = Buffer.concat([
    sample.subarray(0, to),
    makeRecord(60, Buffer.from('new')),
    sample.subarray(to),
  ]);
  expect(await read(bytes)).toEqual(whole);
});

test.each([
  ['empty', () => '', 'ERR_TRACE_EMPTY', /is empty/],
  ['foreign', () => '{"traceEvents":[]}', 'ERR_TRACE_FOREIGN', /not a gpu-tracer trace/],
  ['newer', () => Buffer.from(sample).fill(9, 8, 9), 'ERR_TRACE_VERSION', /version 9.*Upgrade/],
])('a file that is %s gets a message that says so', async (_, contents, code, message) => {
  await expect(read(contents())).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect(await runCli(['report', file])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test.each([
  ['missing', `${file}.missing`],
  ['a directory', path.dirname(file)],
])('a path that is %s is unreadable', async (_, name) => {
  await expect(readZones(name)).rejects.toMatchObject({ code: 'ERR_TRACE_UNREADABLE' });
});

test('no length in a file makes the reader hold more than a few times its largest record', async () => {
  // Records that claim the longest length there is, 16 MiB, in a sparse file of 256 MiB.
  const claim = Buffer.concat([
    sample.subarray(0, CHUNK_HEADER_BYTES),
    Buffer.from([SUBMISSION, 0xff, 0xff, 0xff]),
  ]);
  const descriptor = fs.openSync(file, 'w');
  for (let at = 0; at <= 256 << 20; at += 32 << 20) fs.writeSync(descriptor, claim, 0, claim.length, at);
  fs.closeSync(descriptor);
  const { complete, growth } = await runProgram(
    async ({ readZones, memory, product }, file) => {
      const before = product && (await memory());
      const { complete } = await readZones(file);
      return { complete, growth: process.resourceUsage().maxRSS * 1024 - before };
    },
    { args: file },
  );
  expect(complete).toBe(false);
  expect(growth).toBeLessThan(128 << 20);
});

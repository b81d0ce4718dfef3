// What format version 2 can hold, and what a reader does with the parts of it that it does not know.
const fs = require('node:fs');
const path = require('node:path');
const { readBatches } = require('../../dist/decode/read-trace');
const { crc32 } = require('../../dist/format/crc32');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');
const { readZones } = require('../support/trace');

const directory = temporaryDirectory();
const write = (name, fill) => writeTrace(path.join(directory, `${name}.gputrace`), fill);

/** An attribute of each type, under keys that no release has, and a known key with a type that it never has. */
const FROM_LATER_RELEASE = {
  900: 2 ** 62,
  901: -5,
  902: 0.5,
  903: 7n,
  904: 'text',
  905: [0x80, 0xff],
  stack: 'x',
};

function ordinaryWork(process) {
  const window = process.beginWindow('step', 0);
  const zones = Array.from({ length: 20 }, (_, i) => ({
    name: 'blur',
    start: 100 * i,
    end: 100 * i + 90,
    groups: [i, 2, 3],
  }));
  process.submit({ start: 0, end: 3000, zones: [{ name: 'own', kind: 'zone', start: 0, end: 2500, zones }] });
  process.endWindow(window, 4000);
  process.frame(4000);
  process.counter('power', 'W', 4000, 75.5);
  process.warn('A warning.');
}

test('unknown attributes on every record and every event change nothing that is read', async () => {
  const plain = write('plain', (add) => ordinaryWork(add()));
  const later = write('later', (add) => ordinaryWork(add({ extra: FROM_LATER_RELEASE })));
  expect(fs.statSync(later).size).toBeGreaterThan(3 * fs.statSync(plain).size);
  const expected = await readZones(plain);
  expect(expected).toMatchObject({ complete: true, dropped: 0, zones: { length: 23 } });
  expect(await readZones(later)).toEqual(expected);
});

test('a zone of an unknown kind is counted and explained, and its neighbours keep their times', async () => {
  const zones = [
    ...Array.from({ length: 10 }, (_, i) => ({ name: 'before', start: 10 * i, end: 10 * i + 10 })),
    { name: 'future', kind: 9, start: 100, end: 400, zones: [{ name: 'inside', start: 150, end: 250 }] },
    { name: 'future', kind: 12, start: 400, end: 500 },
    ...Array.from({ length: 10 }, (_, i) => ({ name: 'after', start: 500 + 20 * i, end: 520 + 20 * i })),
  ];
  const read = await readZones(write('kind', (add) => add().submit({ start: 0, end: 700, zones })));
  expect(new Set(read.zones.map(({ name, durationNs }) => `${name} ${durationNs}`))).toEqual(
    new Set(['before 10', 'inside 100', 'after 20', 'submit 700']),
  );
  expect(read).toMatchObject({
    complete: true,
    dropped: 2,
    warnings: [expect.stringMatching(/kind.*Upgrade/)],
  });
});

test('work that is untimed for an unknown reason is still counted', async () => {
  const file = write('reason', (add) => add().untimedWork({ reason: 200, count: 7, name: 'blur', at: 0 }));
  expect(await readZones(file)).toMatchObject({
    dropped: 7,
    warnings: [expect.stringMatching(/reason.*Upgrade/)],
  });
});

test.each([
  [
    'kernel',
    (process) => process.submit({ start: 0, end: 9, zones: [{ name: 'a', start: 0, end: 9, kernel: 5 }] }),
  ],
  [
    'stack',
    (process) =>
      process.submit({
        start: 0,
        end: 9,
        zones: [{ name: 'a', start: 0, end: 9, attributes: { stack: 5 } }],
      }),
  ],
  ['thread', (process) => process.hostSpan({ thread: 5, name: 'a', start: 0, end: 9 })],
  ['caller', (process) => process.stackFrame(5, 5, { function: 'f', file: 'a.js', line: 1, column: 1 })],
])('a reference to a %s that was never defined is damage', async (name, fill) => {
  const read = await readZones(write(name, (add) => fill(add())));
  expect(read).toMatchObject({ zones: [], complete: false, warnings: [expect.stringContaining('damaged')] });
});

test('processes of both versions may share a file', async () => {
  const old = path.join(__dirname, '../fixtures/v1.gputrace');
  const current = write('current', (add) => ordinaryWork(add()));
  const both = path.join(directory, 'both.gputrace');
  fs.writeFileSync(both, Buffer.concat([old, current].map((file) => fs.readFileSync(file))));
  const essence = async (file) =>
    (await readZones(file)).zones.map(({ name, startNs, busyNs }) => [name, startNs, busyNs]);
  const [read, ...parts] = await Promise.all([both, old, current].map(essence));
  expect(read.map(([name, , busyNs]) => [name, busyNs])).toEqual(
    parts.flat().map(([name, , busyNs]) => [name, busyNs]),
  );
  expect((await runCli(['report', both])).status).toBe(0);
});

test('a process that wrote a later version is left out with a warning, and is not taken for damage', async () => {
  const current = fs.readFileSync(write('current', (add) => ordinaryWork(add())));
  const later = Buffer.from(current);
  later.writeUInt32LE(3, 8);
  later.writeUInt32LE(crc32(later, 0, 20), 20);
  const last = fs.readFileSync(write('last', (add) => ordinaryWork(add({ pid: 300 }))));
  const file = path.join(directory, 'mixed.gputrace');
  fs.writeFileSync(file, Buffer.concat([current, later, last]));
  expect(await readZones(file)).toMatchObject({
    zones: { length: 2 * 23 },
    complete: false,
    warnings: ['A warning.', expect.stringMatching(/version 3.*Upgrade/)],
  });
});

test('the layer says which API a device has, and what marked each frame', async () => {
  const bytes = await runProgram(async ({ open, directory, require }) => {
    const output = `${directory}/frames.gputrace`;
    const { gpu, tracer, queue, finish } = open({ output }, { extensions: ['VK_KHR_swapchain'] });
    gpu.run((commands) => commands.timed('work', 10));
    queue.present();
    tracer.frame();
    tracer.frame();
    await finish();
    return require('node:fs').readFileSync(output);
  });
  const file = path.join(directory, 'frames.gputrace');
  fs.writeFileSync(file, bytes);
  const batches = [];
  for await (const batch of readBatches(file)) batches.push(batch);
  expect(bytes.readUInt32LE(8)).toBe(2);
  expect(batches[0].catalog.processes[0].devices).toMatchObject([{ api: 'Vulkan' }]);
  expect(batches.flatMap(({ marks }) => marks.map(({ source }) => source))).toEqual(['present', 'program']);
});

test('a dispatch with a late name, three group counts and a millisecond of work takes at most 16 bytes', async () => {
  const sizes = await runProgram(async ({ open, directory, require }) => {
    const output = `${directory}/size.gputrace`;
    const { gpu, tracer, finish } = open({ detail: 'dispatch', output });
    const dispatches = async (count) => {
      gpu.run((commands) => {
        for (let i = 0; i < count; i++) commands.dispatch(1_100_000, 300, 'late');
      });
      await tracer.flush();
      return require('node:fs').statSync(output).size;
    };
    // After these, a new name's id needs two bytes.
    gpu.run((commands) => {
      for (let i = 0; i < 200; i++) commands.beginLabel(`label ${i}`).endLabel();
    });
    const sizes = [await dispatches(1), await dispatches(400)];
    await finish();
    return sizes;
  });
  expect((sizes[1] - sizes[0]) / 400).toBeGreaterThan(8);
  expect((sizes[1] - sizes[0]) / 400).toBeLessThanOrEqual(16);
});

// Counters and the doctor on this machine's own NVIDIA GPU, against nvidia-smi.
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { readBatches } = require('../../dist/decode/read-trace');
const { root, run, runCli, startCli, temporaryDirectory } = require('../support/process');

const trace = path.join(temporaryDirectory(), 'load.gputrace');
const POWER_OR_HEAT = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;

/** For each counter, nvidia-smi's field, and how far apart the two may be: in its unit, plus a share. */
const FIELDS = {
  utilization: ['utilization.gpu', 15, 0],
  memory: ['memory.used', 16, 0.02],
  temperature: ['temperature.gpu', 3, 0],
  power: ['power.draw.instant', 5, 0.1],
  clock: ['clocks.current.graphics', 0, 0.05],
  memoryClock: ['clocks.current.memory', 0, 0.02],
  fan: ['fan.speed', 5, 0],
  throttling: ['clocks_throttle_reasons.active', 0.5, 0],
};

/** Keeps the GPU busy with memory traffic until stdin ends. */
const LOAD = `
  const gpu = new (require(${JSON.stringify(path.join(root, 'test/support/vulkan'))}).Device)();
  const size = 2 ** 29;
  const target = gpu.resources.buffer('load', size);
  const buffer = gpu.record((commands) => {
    for (let i = 0; i < 100; i++) commands.fill(size, i, target), commands.barrier();
  });
  process.stdin.on('end', () => process.exit()).resume();
  console.log('loaded');
  setInterval(() => gpu.queue().submit([buffer]).wait(), 0);
`;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** One reading of every GPU, by the end of its PCI address. What is unsupported reads as NaN. */
async function nvidiaSmi() {
  const query = ['pci.bus_id', ...Object.values(FIELDS).map(([field]) => field)].join(',');
  const ended = await run('nvidia-smi', [`--query-gpu=${query}`, '--format=csv,noheader,nounits']);
  expect(ended).toMatchObject({ status: 0 });
  return ended.stdout
    .trim()
    .split('\n')
    .map((line) => {
      const [address, ...values] = line.split(', ');
      const reading = Object.fromEntries(Object.keys(FIELDS).map((name, i) => [name, Number(values[i])]));
      return {
        ...reading,
        throttling: Number((reading.throttling & POWER_OR_HEAT) !== 0),
        address: address.toLowerCase(),
      };
    });
}

describe('under load', () => {
  const ours = {};
  let [theirs, report] = [[]];

  beforeAll(async () => {
    const traced = startCli(
      ['run', '-o', trace, '--counters', '--detail=submit', process.execPath, '-e', LOAD],
      { input: null },
    );
    await traced.waitFor(/loaded/);
    // The sensors average over as much as a second.
    await sleep(2500);
    const fromNs = process.hrtime.bigint();
    for (let i = 0; i < 10; i++) theirs.push(await sleep(300, await nvidiaSmi()));
    const toNs = process.hrtime.bigint();
    traced.child.stdin.end();
    expect(await traced.done).toMatchObject({ status: 0 });

    report = JSON.parse((await runCli(['report', '--format=json', trace])).stdout);
    expect(report).toMatchObject({
      counters: expect.arrayContaining([expect.anything()]),
      warnings: expect.anything(),
    });
    theirs = theirs.map((gpus) =>
      gpus.length === 1 ? gpus[0] : gpus.find(({ address }) => address.endsWith(report.counters[0].gpu)),
    );
    for await (const { marks, catalog } of readBatches(trace)) {
      for (const { counter, timeNs, value } of marks.filter(({ type }) => type === 'counter')) {
        const atNs = catalog.originNs + BigInt(timeNs);
        if (atNs >= fromNs && atNs <= toNs) (ours[counter.name] ??= []).push({ timeNs, value });
      }
    }
  });

  test.each(Object.keys(FIELDS))('%s agrees with nvidia-smi, or is unsupported in both', (name) => {
    const expected = mean(theirs.map((reading) => reading[name]));
    const unsupported = report.warnings.filter((warning) =>
      new RegExp(`unsupported.*\\b${name}\\b`).test(warning),
    );
    if (Number.isNaN(expected)) {
      expect([ours[name], unsupported.length]).toEqual([undefined, 1]);
      return;
    }
    const found = mean(ours[name].map(({ value }) => value)) / (name === 'memory' ? 2 ** 20 : 1);
    const [, margin, share] = FIELDS[name];
    process.stderr.write(`${name}: ${found.toFixed(1)}, nvidia-smi ${expected.toFixed(1)}\n`);
    expect(Math.abs(found - expected)).toBeLessThanOrEqual(margin + share * expected);
  });

  test("the GPU is busy, and its energy is nvidia-smi's power over time", () => {
    expect(mean(ours.utilization.map(({ value }) => value))).toBeGreaterThan(50);
    const [first, last] = [ours.energy[0], ours.energy.at(-1)];
    const watts = (1e9 * (last.value - first.value)) / (last.timeNs - first.timeNs);
    process.stderr.write(`energy: ${watts.toFixed(1)} J each second\n`);
    expect(Math.abs(watts / mean(theirs.map(({ power }) => power)) - 1)).toBeLessThan(0.15);
    expect(report.counters.find(({ name }) => name === 'energy').total).toBeGreaterThan(
      last.value - first.value,
    );
  });
});

test('the doctor finds the GPU and its counters, and times every queue that it tries', async () => {
  const { status, stdout } = await runCli(['doctor', '--json']);
  const { problems, devices } = JSON.parse(stdout);
  expect({ status, problems }).toEqual({ status: 0, problems: [] });
  const gpu = devices.find(({ driver }) => /NVIDIA/.test(driver));
  expect(gpu.counters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['utilization', 'power', 'throttling']),
  );
  const timings = gpu.queues.flatMap(({ timing }) => timing ?? []);
  expect(timings.length).toBeGreaterThan(1);
  for (const { zone, clock } of timings)
    expect([clock, zone.endNs > zone.startNs]).toEqual(['calibrated', true]);
});

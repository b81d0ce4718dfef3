// Keeps a device's graphics, compute and transfer queues busy at once, and checks the host times of every zone.
//
//   node bench/queues.js [--seconds 180] [--way layer|handles] [--max-error-ns 5000]
//
// Each zone must lie between the hrtime before its submit and the one after its fence. To test clockErrorNs, the
// program writes timestamps of its own on both sides of each end of a zone, and places them with a calibration of
// its own, taken as the work completes. Exits 1 if a check fails.
const { parseArgs } = require('node:util');
const { createGpuTracer } = require('..');
const { Device } = require('../test/support/vulkan');

const [GRAPHICS, COMPUTE, TRANSFER] = [1, 2, 4];
const IN_FLIGHT = 3;
const FILL_BYTES = 64 << 20;
/** The most that the clocks are taken to drift between a timestamp and the program's own calibration. */
const DRIFT = 20e-6;

const { values: options } = parseArgs({
  options: {
    seconds: { type: 'string', default: '10' },
    way: { type: 'string', default: 'layer' },
    'max-error-ns': { type: 'string', default: 'Infinity' },
  },
});

/** One queue of the most specialised family for each kind of work. A device with fewer families gives fewer. */
function chooseQueues(gpu) {
  const { families } = gpu.instance;
  const find = (mask, wanted) =>
    families.findIndex(({ flags, validBits }) => (flags & mask) === wanted && validBits > 0);
  const chosen = {
    graphics: find(GRAPHICS, GRAPHICS),
    compute: find(GRAPHICS | COMPUTE, COMPUTE),
    transfer: find(GRAPHICS | COMPUTE | TRANSFER, TRANSFER),
  };
  return Object.entries(chosen)
    .filter(([, family]) => family >= 0)
    .map(([kind, family]) => ({ kind, queue: gpu.queue(family), validBits: families[family].validBits }));
}

/** The submissions of one queue, and what their checks found. */
class Lane {
  figures = { zones: 0, busyNs: 0, outside: 0, worstMissNs: 0, worstProvenNs: 0, worstCheckErrorNs: 0 };
  /** Finished submissions whose zones have not been checked yet, oldest first. */
  unchecked = [];
  /** The tracer may see a submission finish before the program does, so zones wait here for theirs. */
  zones = [];
  #inFlight = [];

  constructor(gpu, { kind, queue, validBits }) {
    Object.assign(this, { gpu, kind, queue, validBits });
    this.free = Array.from({ length: IN_FLIGHT }, () => ({
      commands: gpu.allocate({ family: queue.family }),
      fence: gpu.create('Fence'),
      pool: gpu.timestampPool(4),
    }));
  }

  get busy() {
    return this.#inFlight.length > 0;
  }

  refill() {
    const { gpu, kind } = this;
    for (const slot of this.free.splice(0)) {
      const { commands, fence, pool } = slot;
      gpu.vk.ResetQueryPool(gpu.handle, pool, 0, 4);
      commands.begin({ oneTime: true }).barrier().timestamp(pool, 0);
      commands.zone(kind, () => {
        commands.timestamp(pool, 1);
        if (kind === 'graphics') commands.renderPass({ body: () => commands.draw(300_000, 1) });
        if (kind === 'compute') commands.dispatch(60_000, 4);
        commands.fill(
          kind === 'transfer' ? FILL_BYTES : FILL_BYTES / 16,
          1,
          gpu.resources.buffer(kind, FILL_BYTES),
        );
        commands.timestamp(pool, 2);
      });
      commands.timestamp(pool, 3).end();
      this.#inFlight.push({ slot, beforeNs: process.hrtime.bigint() });
      this.queue.submit([commands], { fence });
    }
  }

  retire() {
    const { gpu } = this;
    while (this.busy && gpu.vk.GetFenceStatus(gpu.handle, this.#inFlight[0].slot.fence) === 0) {
      const afterNs = process.hrtime.bigint();
      const { slot, beforeNs } = this.#inFlight.shift();
      gpu.waitForFence(slot.fence);
      this.unchecked.push({ beforeNs, afterNs, own: this.#place(gpu.readTimestamps(slot.pool, 4)) });
      this.free.push(slot);
    }
  }

  check() {
    while (this.zones.length > 0 && this.unchecked.length > 0) this.#checkZone(this.zones.shift());
  }

  #checkZone(zone) {
    const { figures } = this;
    const { beforeNs, afterNs, own } = this.unchecked.shift();
    figures.zones++;
    figures.busyNs += zone.durationNs;
    if (zone.startNs < beforeNs || zone.endNs > afterNs) figures.outside++;
    if (!own) return;
    for (const [timeNs, low, high] of [
      [zone.startNs, own[0], own[1]],
      [zone.endNs, own[2], own[3]],
    ]) {
      const missNs = Math.max(0, Number(low.hostNs - timeNs), Number(timeNs - high.hostNs));
      figures.worstMissNs = Math.max(figures.worstMissNs, missNs);
      figures.worstProvenNs = Math.max(figures.worstProvenNs, missNs - low.errorNs);
      figures.worstCheckErrorNs = Math.max(figures.worstCheckErrorNs, low.errorNs);
    }
  }

  /** The host times of the program's own timestamps, if the device can calibrate. */
  #place(timestamps) {
    const { gpu } = this;
    if (!gpu.calibratedTimestamps) return undefined;
    const tries = Array.from({ length: 4 }, () => gpu.calibrate());
    const sample = tries.reduce((best, next) => (next.deviationNs < best.deviationNs ? next : best));
    return timestamps.map((ticks) => {
      const agoNs =
        Number(BigInt.asIntN(this.validBits, sample.ticks - ticks)) * gpu.instance.timestampPeriod;
      return {
        hostNs: sample.hostNs - BigInt(Math.round(agoNs)),
        errorNs: Math.ceil(sample.deviationNs + agoNs * DRIFT),
      };
    });
  }
}

function report(gpu, lanes, stats, queueNames) {
  const failures = [];
  const rows = lanes.map(({ kind, figures, unchecked, zones }) => {
    const { clock, clockErrorNs } = stats.queues.find(({ name }) => name === queueNames.get(kind)) ?? {};
    if (figures.zones === 0 || unchecked.length > 0) failures.push(`${kind}: zones are missing`);
    if (zones.length > 0) failures.push(`${kind}: there are more zones than submissions`);
    if (figures.outside > 0) failures.push(`${kind}: zones lie outside their submit and completion`);
    if (figures.worstProvenNs > clockErrorNs) failures.push(`${kind}: the error exceeds clockErrorNs`);
    if (clockErrorNs > Number(options['max-error-ns'])) failures.push(`${kind}: clockErrorNs is too large`);
    const { busyNs, ...rest } = figures;
    return [
      kind,
      { 'busy %': Math.round(busyNs / Number(options.seconds) / 1e7), clock, clockErrorNs, ...rest },
    ];
  });
  if (stats.dropped + stats.invalid > 0)
    failures.push(`${stats.dropped} zones dropped, ${stats.invalid} invalid`);

  console.log(`${gpu.instance.deviceName}, ${options.seconds} s, through ${options.way}`);
  console.table(Object.fromEntries(rows));
  console.log(
    gpu.calibratedTimestamps
      ? "worstMissNs: the furthest a zone's end lay from the program's own timestamps around it.\n" +
          "worstProvenNs: the same, less that check's own error, which was at most worstCheckErrorNs."
      : 'The device cannot calibrate, so clockErrorNs was not checked.',
  );
  console.log(failures.length === 0 ? 'PASS' : `FAIL\n${failures.join('\n')}`);
  process.exitCode = failures.length === 0 ? 0 : 1;
}

async function main() {
  if (!['layer', 'handles'].includes(options.way) || !(Number(options.seconds) > 0)) {
    throw new Error('--way is layer or handles, and --seconds is a positive number.');
  }
  const attached = options.way === 'layer' ? createGpuTracer({ detail: 'zones' }) : undefined;
  const gpu = new Device({ hostQueryReset: true, calibratedTimestamps: true, queuesPerFamily: 1 });
  const tracer = (gpu.tracer = attached ?? createGpuTracer({ vulkan: gpu.handles }));
  const lanes = chooseQueues(gpu).map((choice) => new Lane(gpu, choice));
  const queueNames = new Map();
  const check = (batch) => {
    for (const zone of batch) {
      queueNames.set(zone.name, zone.queue);
      lanes.find(({ kind }) => kind === zone.name).zones.push(zone);
    }
    for (const lane of lanes) lane.check();
  };

  const endMs = performance.now() + 1000 * Number(options.seconds);
  for (let collectMs = 0; performance.now() < endMs;) {
    for (const lane of lanes) {
      lane.retire();
      lane.refill();
    }
    if (performance.now() > collectMs) {
      check(tracer.collect());
      collectMs = performance.now() + 20;
    }
  }
  while (lanes.some((lane) => lane.busy)) lanes.forEach((lane) => lane.retire());
  check(await tracer.flush());
  report(gpu, lanes, tracer.stats(), queueNames);
  await tracer.close();
  gpu.destroy();
}

main();

// Deno passes on the GPU's ticks without turning them into nanoseconds, and does not say how long a tick is.

import { type AdapterInfo, type Device, OWN_LABEL } from '../api';
import { host } from './host';
import { asTracer } from './own-calls';
import type { QueryPool } from './query-pool';
import { ReadbackBuffers } from './readback-buffers';

const NVIDIA = `${0x10de}`;
/** The clocks are compared this many times, with pauses between. The first time only warms up. */
const READINGS = 9;
const PAUSE_MS = 25;

export function ticksAreNanoseconds({ vendor, isFallbackAdapter }: AdapterInfo): boolean {
  if (!host.isDeno || vendor === NVIDIA || host.platform === 'darwin-arm64') return true;
  return isFallbackAdapter === true && host.platform.startsWith('linux');
}

/** The GPU's clock in an empty pass, and the host's just before it. An idle GPU starts each after much the same delay. */
async function readClocks(
  device: Device,
  pool: QueryPool,
  readbacks: ReadbackBuffers,
): Promise<{ ticks: bigint; hostNs: number }> {
  const first = pool.take(2);
  const encoder = device.createCommandEncoder({ label: OWN_LABEL });
  encoder.beginComputePass({ timestampWrites: pool.writesOf(first) }).end();
  const commands = encoder.finish();
  const hostNs = host.nowNs();
  device.queue.submit([commands]);
  const isRead = await readbacks.readNow(device, pool, [first, first + 1]);
  return { ticks: isRead ? pool.values[first] : 0n, hostNs };
}

/** Estimates the nanoseconds in a tick, on a device that the program has not yet been given. It is 0 if that fails. */
export async function measureTickPeriod(device: Device, pool: QueryPool): Promise<number> {
  const readbacks = new ReadbackBuffers();
  const readings: { ticks: bigint; hostNs: number }[] = [];
  for (let i = 0; i < READINGS; i++) {
    const reading = await asTracer(() => readClocks(device, pool, readbacks));
    if (i > 0 && reading.ticks > 0n) readings.push(reading);
    await new Promise((done) => setTimeout(done, PAUSE_MS));
  }
  // The median of all slopes is not moved by a few late starts.
  const slopes = readings
    .flatMap((a, i) => readings.slice(i + 1).map((b) => (b.hostNs - a.hostNs) / Number(b.ticks - a.ticks)))
    .sort((a, b) => a - b);
  const period = slopes[slopes.length >> 1];
  return period > 0 && Number.isFinite(period) ? period : 0;
}

// The child process of `gpu-tracer doctor`. It is separate so that a driver that crashes or hangs cannot take the
// doctor with it. With no argument it lists the GPUs. With the index of a GPU it traces some work on that GPU. It
// writes its result as JSON to file descriptor 3.

import { setTimeout } from 'node:timers/promises';
import { createGpuTracer } from '../..';
import { writerTo } from '../../util/write';
import type { Batch } from '../../query/batch';
import type { QueueStats } from '../../model/types';
import { loadNative } from '../../sources/native/load';

export interface Timing extends QueueStats {
  family: number;
  /** The host's time from just before the submit until the queue was idle. */
  hostNs: number;
  /** The times of the zone, counted from just before the submit. Undefined if the work was not timed. */
  zone: { startNs: number; endNs: number } | undefined;
}

export interface DeviceCheck {
  failure: string | undefined;
  layerLoaded: boolean;
  timings: Timing[];
  counters: { name: string; unit: string; value: number }[];
  warnings: string[];
}

/** A counter that is a rate needs two samples, so the probe waits this long for the second. */
const RATE_WAIT_MS = 50;

async function check(gpu: number): Promise<DeviceCheck> {
  const tracer = createGpuTracer({ enabled: true, counters: true });
  const marks: Batch['marks'][number][] = [];
  tracer.subscribe((batch) => marks.push(...(batch as Batch).marks));
  const { addon } = loadNative();
  const { trials = [], failure } = addon.checkGpus(gpu);
  await setTimeout(RATE_WAIT_MS);
  const zones = [...(await tracer.close())].filter(({ kind }) => kind === 'copy');
  const { queues, warnings } = tracer.stats();

  const timings = trials.flatMap(({ family, beforeNs, afterNs }) => {
    const queue = queues.find(({ name }) => name.endsWith(` ${family}.0`));
    if (!queue) return [];
    const found = zones.find((zone) => zone.queue === queue.name);
    const zone = found && {
      startNs: Number(found.startNs - beforeNs),
      endNs: Number(found.endNs - beforeNs),
    };
    return [{ ...queue, family, hostNs: Number(afterNs - beforeNs), zone }];
  });
  const latest = new Map(
    marks.flatMap((mark) => (mark.type === 'counter' ? [[mark.counter, mark.value]] : [])),
  );
  const counters = [...latest].map(([{ name, unit }, value]) => ({ name, unit, value }));
  return {
    failure,
    layerLoaded: addon.activityOf('vulkan-layer').instances > 0,
    timings,
    counters,
    warnings,
  };
}

async function main(gpu: string | undefined): Promise<void> {
  writerTo(3)(JSON.stringify(gpu ? await check(Number(gpu)) : loadNative().addon.checkGpus()));
}

void main(process.argv[2]);

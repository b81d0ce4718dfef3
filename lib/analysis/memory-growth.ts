import type { Batch } from '../query/batch';
import type { CounterInfo } from '../model/catalog';
import type { BusyTime } from '../query/busy-time';
import { Thinned } from '../stats/thinned';
import { LazyMap } from '../util/lazy-map';
import { formatBytes, formatDuration, printable } from '../util/text';
import { aboutProcess } from './finding-process';

/** The time of a process's GPU work is cut into this many parts. Growth is steady if each begins above the last. */
const PARTS = 6;
const NOTABLE_BYTES = 8 * 2 ** 20;

/** With more samples than this, of each two only the lower is kept. */
const MAX_SAMPLES = 4096;

export interface MemoryGrowthFinding {
  type: 'memoryGrowth';
  message: string;
  pid: number;
  host?: string;
  counter: string;
  fromBytes: number;
  toBytes: number;
  bytesPerSecond: number;
}

interface Sample {
  timeNs: number;
  bytes: number;
}

/** The least that was in use at any moment between two times. Memory that comes and goes does not raise it. */
function lowest(samples: readonly Sample[], fromNs: number, toNs: number): number {
  const atStart = samples.findLast(({ timeNs }) => timeNs <= fromNs);
  const inside = samples.filter(({ timeNs }) => timeNs > fromNs && timeNs < toNs);
  return Math.min(atStart?.bytes ?? Infinity, ...inside.map(({ bytes }) => bytes));
}

/** Finds heaps whose use keeps rising for as long as the program works, as it does with a leak. */
export class MemoryGrowth {
  readonly #series = new LazyMap(
    (_: CounterInfo) => new Thinned<Sample>(MAX_SAMPLES, (a, b) => (b.bytes < a.bytes ? b : a)),
  );

  add({ marks }: Batch): void {
    for (const mark of marks) {
      if (mark.type === 'counter' && mark.counter.budget !== undefined)
        this.#series.of(mark.counter).add({ timeNs: mark.timeNs, bytes: mark.value });
    }
  }

  findings(busy: BusyTime): MemoryGrowthFinding[] {
    return [...this.#series].flatMap(([{ process, name, budget }, series]): MemoryGrowthFinding[] => {
      const queues = [...busy.queues].flatMap(([track, queue]) => (track.process === process ? [queue] : []));
      const firstNs = Math.min(...queues.map((queue) => queue.firstNs));
      const lastNs = Math.max(...queues.map((queue) => queue.lastNs));
      const partNs = (lastNs - firstNs) / PARTS;
      if (!(partNs > 0)) return [];
      const lows = Array.from({ length: PARTS }, (_, i) =>
        lowest(series.items, firstNs + i * partNs, firstNs + (i + 1) * partNs),
      );
      const [fromBytes, toBytes] = [lows[0], lows[PARTS - 1]];
      if (toBytes - fromBytes < NOTABLE_BYTES || !lows.every((low, i) => i === 0 || low > lows[i - 1]))
        return [];
      const overNs = (PARTS - 1) * partNs;
      const bytesPerSecond = (1e9 * (toBytes - fromBytes)) / overNs;
      const message =
        `The memory in use in ${printable(name)} grew steadily, from ${formatBytes(fromBytes)} to ${formatBytes(toBytes)} in ` +
        `${formatDuration(overNs)}, with a budget of ${formatBytes(budget!)}. Unless the program is still loading, destroy ` +
        'the buffers and textures that it no longer needs.';
      const { pid, hostLabel: host } = process;
      const figures = { counter: name, fromBytes, toBytes, bytesPerSecond };
      return aboutProcess(process, [{ type: 'memoryGrowth', message, pid, host, ...figures }]);
    });
  }
}

import type { Batch } from '../query/batch';
import type { CounterInfo } from '../model/catalog';
import type { BusyTime } from '../query/busy-time';
import { GROWTH_PARTS, Level } from '../stats/level';
import { LazyMap } from '../util/lazy-map';
import { formatBytes, formatDuration, printable } from '../util/text';
import { aboutProcess } from './finding-process';

const NOTABLE_BYTES = 8 * 2 ** 20;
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

/** Finds heaps whose use keeps rising for as long as the program works, as it does with a leak. */
export class MemoryGrowth {
  readonly #series = new LazyMap((_: CounterInfo) => new Level(MAX_SAMPLES));

  add({ marks }: Batch): void {
    for (const mark of marks) {
      if (mark.type === 'counter' && mark.counter.budget !== undefined)
        this.#series.of(mark.counter).add(mark.timeNs, mark.value);
    }
  }

  findings(busy: BusyTime): MemoryGrowthFinding[] {
    return [...this.#series].flatMap(([{ process, name, budget }, series]): MemoryGrowthFinding[] => {
      const queues = [...busy.queues].flatMap(([track, queue]) => (track.process === process ? [queue] : []));
      const firstNs = Math.min(...queues.map((queue) => queue.firstNs));
      const lastNs = Math.max(...queues.map((queue) => queue.lastNs));
      const [fromBytes, toBytes] = series.steadyGrowth(firstNs, lastNs) ?? [0, 0];
      if (toBytes - fromBytes < NOTABLE_BYTES) return [];
      const overNs = (GROWTH_PARTS - 1) * ((lastNs - firstNs) / GROWTH_PARTS);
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

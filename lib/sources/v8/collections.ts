import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks';
import { performanceOriginNs } from './clock';

/** Past this many, collections that nobody has taken are left out. */
const MAX_WAITING = 100_000;

export interface Collection {
  name: string;
  startNs: number;
  endNs: number;
}

const NAMES = new Map([
  [constants.NODE_PERFORMANCE_GC_MINOR, 'minor garbage collection'],
  [constants.NODE_PERFORMANCE_GC_MAJOR, 'major garbage collection'],
]);

/**
 * Watches this thread's garbage collections, and returns a function that takes those since its last call. Node reports
 * a collection only in the next turn of the event loop.
 */
export function watchCollections(): () => Collection[] {
  const waiting: Collection[] = [];
  const add = (entries: ReturnType<PerformanceObserver['takeRecords']>): void => {
    for (const entry of entries.slice(0, MAX_WAITING - waiting.length)) {
      const { kind } = (entry as unknown as { detail: NodeGCPerformanceDetail }).detail;
      const startNs = performanceOriginNs + 1e6 * entry.startTime;
      waiting.push({
        name: NAMES.get(kind) ?? 'incremental garbage collection',
        startNs,
        endNs: startNs + 1e6 * entry.duration,
      });
    }
  };
  const observer = new PerformanceObserver((list) => add(list.getEntries()));
  observer.observe({ entryTypes: ['gc'] });
  return () => {
    add(observer.takeRecords());
    return waiting.splice(0);
  };
}

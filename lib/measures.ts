// `node --require gpu-tracer/measures` saves the program's performance.mark() and performance.measure() entries
// as trace events on the clock of hrtime, for `gpu-tracer report --merge`.

import { openSync } from 'node:fs';
import { resolve } from 'node:path';
import { type PerformanceEntry, PerformanceObserver, performance } from 'node:perf_hooks';
import { threadId } from 'node:worker_threads';
import { messageOf } from './util/errors';
import { printMessage, writerTo } from './util/write';

const path = resolve(`node_measures.${process.pid}${threadId ? `.${threadId}` : ''}.json`);
const offsetUs = clockOffsetUs();
let fd: number | undefined;
let failed = false;
let count = 0;

/**
 * The offset from performance.now() to hrtime, in microseconds. A delay between the two readings can only make it
 * larger, so the smallest of several tries is the most accurate.
 */
function clockOffsetUs(): number {
  const readings = Array.from({ length: 8 }, () => {
    const nowMs = performance.now();
    return Number(process.hrtime.bigint()) / 1000 - nowMs * 1000;
  });
  return Math.min(...readings);
}

function save(entries: readonly PerformanceEntry[]): void {
  for (const { entryType, name, startTime, duration } of entries) {
    const ts = offsetUs + startTime * 1000;
    const common = { name, cat: 'performance', pid: process.pid, tid: process.pid + threadId };
    // Measures may overlap without nesting, which the format allows only for asynchronous events.
    const events =
      entryType === 'mark'
        ? [{ ...common, ph: 'I', ts }]
        : [
            { ...common, ph: 'b', id: `${threadId}.${count}`, ts },
            { ...common, ph: 'e', id: `${threadId}.${count}`, ts: ts + duration * 1000 },
          ];
    write((count++ === 0 ? '[\n' : ',\n') + events.map((event) => JSON.stringify(event)).join(',\n'));
  }
}

/** Appends to the file. A failure is reported once and does not stop the program. */
function write(text: string): void {
  if (failed) return;
  try {
    writerTo((fd ??= openSync(path, 'w')))(text);
  } catch (error) {
    failed = true;
    printMessage(
      `Cannot save the measures: ${messageOf(error)}. Start the program in a folder that it can write to.`,
    );
  }
}

const observer = new PerformanceObserver((list) => save(list.getEntries()));
observer.observe({ entryTypes: ['mark', 'measure'] });

process.on('exit', () => {
  save(observer.takeRecords());
  if (count > 0) write('\n]\n');
});

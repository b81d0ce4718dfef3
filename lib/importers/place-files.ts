// Puts the files of `report --merge` on the clock of the traces, and says which of them do not fit there.

import { basename } from 'node:path';
import type { TraceExtent } from '../query/extent';
import type { Catalog, ProcessInfo } from '../model/catalog';
import { formatCount, formatDuration } from '../util/text';
import { endOfEvent, type HostEvent, type MergedFile, shiftEvents } from './host-events';
import { type CpuProfile, eventsOfCpuProfile, threadOfFileName } from './cpu-profile';
import { eventsInPart } from './events-in-part';
import { findProfileStart, isOnnxruntimeProfile } from './onnxruntime-profile';

/** Made-up ids, above the real ones and below those of the trace's own tracks. */
const FIRST_MADE_UP_ID = 900_000_000;

/** A traced process may well have events this long before its first GPU work, or after its last. */
const NEAR_US = 60e6;

export interface PlacedEvents {
  /** Their times are on the clock of the first trace's host, as the exporters want them. */
  events: HostEvent[];
  warnings: string[];
}

/** A part of the traces to show. Its times count from the origin of their extent. */
export interface ShownPart {
  readonly fromNs: number;
  readonly toNs: number;
  readonly message: string;
}

function metadata(name: string, pid: number, tid: number, value: string): HostEvent {
  return { ph: 'M', name, pid, tid, ts: 0, args: { name: value } };
}

class FilePlacer {
  readonly warnings: string[] = [];
  readonly #processes: { catalog: Catalog; process: ProcessInfo }[];
  /** The shift of the first trace, which the exporters add to every merged event. */
  readonly #firstShiftNs: bigint;
  #madeUpId = FIRST_MADE_UP_ID;

  constructor(private readonly extent: TraceExtent) {
    const catalogs = [...extent.catalogs];
    this.#processes = catalogs.flatMap((catalog) =>
      catalog.processes.map((process) => ({ catalog, process })),
    );
    this.#firstShiftNs = catalogs[0]?.shiftNs ?? 0n;
  }

  /** Converts a time of the extent to one of the events. */
  toUs(ns: number): number {
    return (Number(this.extent.originNs - this.#firstShiftNs) + ns) / 1000;
  }

  place({ path, contents, malformed }: MergedFile): readonly HostEvent[] {
    if (malformed > 0)
      this.warnings.push(
        `${path} has events without a valid ts, pid or tid. Left out: ${formatCount(malformed)}.`,
      );
    if (Array.isArray(contents) && isOnnxruntimeProfile(contents)) return this.#onnxruntime(path, contents);
    const own = Array.isArray(contents) ? contents : this.#cpuProfile(path, contents);
    const owner = this.#ownerOf(own);
    const events = owner ? shiftEvents(own, owner.catalog.shiftNs - this.#firstShiftNs) : own;
    // Only a pid that the file itself gives shows that it is from the same run.
    const hasOwnPid = Array.isArray(contents) || threadOfFileName(basename(path)) !== undefined;
    this.#checkDistance(path, events, owner && hasOwnPid ? NEAR_US : 0);
    return events;
  }

  /** An event that tells in the viewer which part it shows. */
  label({ fromNs, message }: ShownPart): HostEvent[] {
    const [{ process }] = this.#processes;
    const [pid, tid] = [process.pid, this.#madeUpId++];
    const ts = this.toUs(Math.max(fromNs, this.extent.startNs));
    return [metadata('thread_name', pid, tid, 'part'), { ph: 'I', name: message, cat: 'part', pid, tid, ts }];
  }

  #ownerOf(events: readonly HostEvent[]): { catalog: Catalog; process: ProcessInfo } | undefined {
    const pids = new Set(events.map(({ pid }) => pid));
    return this.#processes.find(({ process }) => pids.has(process.pid));
  }

  #cpuProfile(path: string, profile: CpuProfile): HostEvent[] {
    const named = threadOfFileName(basename(path));
    const working = this.#processes.filter(({ process }) => process.submissions > 0);
    const tid = this.#madeUpId++;
    const pid = named?.pid ?? (working.length === 1 ? working[0].process.pid : tid);
    const thread = named ? (named.thread === 0 ? 'main thread' : `worker ${named.thread}`) : basename(path);
    const names = [metadata('thread_name', pid, tid, `JavaScript samples, ${thread}`)];
    if (pid === tid) {
      names.push(metadata('process_name', pid, tid, basename(path)));
      this.warnings.push(
        `${path} is shown as a process of its own, because its name does not say which process it is from. Keep ` +
          'the name that "node --cpu-prof" gave it.',
      );
    }
    return [...names, ...eventsOfCpuProfile(profile, pid, tid)];
  }

  #onnxruntime(path: string, all: readonly HostEvent[]): readonly HostEvent[] {
    const leaveOut = (why: string): HostEvent[] => {
      this.warnings.push(
        `${path} is left out. Its times count from when onnxruntime began profiling, and ${why}.`,
      );
      return [];
    };
    // The events without a process are onnxruntime's own GPU timings. It only estimates where they lie.
    const events = all.filter(({ pid }) => pid >= 0);
    const owner = this.#ownerOf(events);
    if (!owner) return leaveOut('its process is not in the trace. Give the profile of the same run');
    const wallOffsetNs = owner.process.wallOffsetNs - owner.catalog.shiftNs + this.#firstShiftNs;
    const { startNs, endNs } = this.extent;
    const traceMs = [startNs, endNs].map((ns) => this.toUs(ns) / 1000 + Number(wallOffsetNs) / 1e6);
    const durationUs = events.reduce((us, event) => Math.max(us, endOfEvent(event) || 0), 0);
    const found = findProfileStart(basename(path), durationUs / 1000, traceMs);
    if ('why' in found) return leaveOut(found.why);

    const gpuEvents = all.length - events.length;
    this.warnings.push(
      `${path} is placed by the time in its name, so it may be off by a millisecond or so.` +
        (gpuEvents > 0
          ? ` Its ${formatCount(gpuEvents)} GPU events are left out, because the trace times that work.`
          : ''),
    );
    return shiftEvents(events, BigInt(Math.round(found.startMs * 1000)) * 1000n - wallOffsetNs);
  }

  #checkDistance(path: string, all: readonly HostEvent[], nearUs: number): void {
    const events = all.filter(({ ph }) => ph !== 'M');
    if (events.length === 0) {
      this.warnings.push(`${path} adds nothing, because it has no event with a time.`);
      return;
    }
    if (this.extent.startNs === Infinity) return;
    const earlyUs =
      this.toUs(this.extent.startNs) - events.reduce((us, each) => Math.max(us, endOfEvent(each)), 0);
    const lateUs = events.reduce((us, { ts }) => Math.min(us, ts), Infinity) - this.toUs(this.extent.endNs);
    if (Math.max(earlyUs, lateUs) <= nearUs) return;
    const where = earlyUs > lateUs ? 'before the trace begins' : 'after the trace ends';
    this.warnings.push(
      `The events of ${path} lie ${formatDuration(1000 * Math.max(earlyUs, lateUs))} ${where}. Give a file from ` +
        'the same run, whose times are microseconds of hrtime.',
    );
  }
}

/** `extent` is that of the whole traces, even if only `part` is shown. */
export function placeFiles(
  files: readonly MergedFile[],
  extent: TraceExtent,
  part?: ShownPart,
): PlacedEvents {
  const placer = new FilePlacer(extent);
  const events = files.flatMap((file) => placer.place(file));
  const { warnings } = placer;
  if (!part) return { events, warnings };
  const shown = eventsInPart(events, placer.toUs(part.fromNs), placer.toUs(part.toNs));
  return { events: [...placer.label(part), ...shown], warnings };
}

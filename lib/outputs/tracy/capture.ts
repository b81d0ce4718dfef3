// Maps a trace to Tracy's model: a GPU context for each queue, and within it a thread for each lane.

import type { Batch } from '../../query/batch';
import { forEachTimedZone } from '../../query/zone-row';
import type { CounterInfo, NameInfo, ProcessInfo, Track } from '../../model/catalog';
import { type Kind, KINDS } from '../../format/records';
import { isGpuWork } from '../../model/kinds';
import { entryPointOf, type Launch, LaunchTable } from '../../model/launch';
import { memoize } from '../../util/memoize';
import { counterLabel } from '../../model/display-names';
import type { Lane, Span } from '../lanes';
import { Timeline, type TimelineSink } from '../timeline';
import { type EventWriter, PlotFormat } from './events';

/** Context ids have 8 bits. Further queues share the last context, each on threads of its own. */
const LAST_CONTEXT = 255;

/** A viewer fails at 32,767 source locations. Names beyond this many are all shown as "(other)". */
const MAX_LOCATIONS = 32_000;

/**
 * Work with a kernel or a stack gets a source location for each zone and line that launches it, up to this many in
 * all. Further launches share the location of their name, so that room remains for other names.
 */
const MAX_LAUNCHES = 16_000;

/** Tracy cannot show negative times, so a capture starts this long before its trace. */
const LEAD_NS = 1e9;

/**
 * Tracy cannot show times beyond 39 hours. If a viewer's first zone is later than this, its capture starts this long
 * before that zone.
 */
const LATE_NS = 3600e9;

interface Context {
  readonly id: number;
  /**
   * The threads whose names the viewer has not been prompted to ask for. It shows names only once a context has two
   * threads.
   */
  readonly unnamed: number[];
  threads: number;
}

const isShown = ({ type }: Batch['marks'][number]): boolean => type !== 'cpuTime';

function earliestNs(batch: Batch): number {
  let earliest = Infinity;
  for (const { timeNs } of batch.marks.filter(isShown)) earliest = Math.min(earliest, timeNs);
  forEachTimedZone(batch, ({ submitNs, startNs }) => (earliest = Math.min(earliest, submitNs, startNs)));
  return earliest;
}

/** What a source location gives as its function, as in "main@9f2c41d07be35a18 in layer 3". */
function functionOf({ name, enclosing }: Launch, kind: Kind): string {
  const code = name.source?.function ?? entryPointOf(name) ?? KINDS[kind];
  return code + (name.kernel ? `@${name.kernel.identity}` : '') + (enclosing ? ` in ${enclosing.text}` : '');
}

/** Sends the batches of one trace to one viewer. */
export class Capture implements TimelineSink {
  readonly showsThreads = true;
  readonly #timeline = new Timeline(this);
  /** The timeline's time at which the capture starts. */
  #zeroNs = NaN;
  #latestNs = 0;
  /** Indexed by the lane's id. */
  readonly #lanes: { thread: number; context: number }[] = [];
  readonly #contexts: Context[] = [];
  /** The ids of each name's source locations, indexed by kind. */
  readonly #nameLocations = memoize<NameInfo, number[]>(() => []);
  /** The ids of each launch's source locations, indexed by kind. */
  readonly #launchLocations = new LaunchTable<number[]>(MAX_LAUNCHES, () => []);
  #locationCount = 0;
  #otherLocation = 0;
  #hasFrames = false;
  #cutShort = false;
  readonly #warningThread: number;

  readonly #context = memoize(({ process, queue }: Track): Context => {
    const id = this.#contexts.length;
    if (id > LAST_CONTEXT) return this.#contexts[LAST_CONTEXT];
    this.out.gpuContext(id, id === LAST_CONTEXT ? 'other queues' : `${queue!.name} (pid ${process.pid})`);
    return (this.#contexts[id] = { id, unnamed: [], threads: 0 });
  });
  /** The first process to mark a frame gets the viewer's main frame set. Each later one gets a named set. */
  readonly #frames = memoize(({ pid }: ProcessInfo) => {
    const id = this.#hasFrames ? this.out.newName(`Frames (pid ${pid})`) : 0;
    this.#hasFrames = true;
    return { id, lastNs: 0 };
  });
  readonly #plot = memoize((counter: CounterInfo) => {
    const { unit, process } = counter;
    const format =
      unit === '%' ? PlotFormat.Percentage : /^(B|bytes)$/.test(unit) ? PlotFormat.Memory : PlotFormat.Number;
    const suffix = format === PlotFormat.Number && unit ? `, ${unit}` : '';
    const plot = this.out.newName(`${counterLabel(counter)}${suffix} (pid ${process.pid})`);
    this.out.configurePlot(plot, format, counter.capacity !== undefined);
    return plot;
  });

  constructor(private readonly out: EventWriter) {
    this.#warningThread = out.newName('gpu-tracer');
  }

  add(batch: Batch): void {
    if (Number.isNaN(this.#zeroNs) && (batch.length > 0 || batch.marks.some(isShown))) {
      const firstNs = earliestNs(batch);
      this.#zeroNs = (firstNs > LATE_NS ? firstNs - LATE_NS : Math.min(firstNs, 0)) - LEAD_NS;
    }
    this.#timeline.add(batch);
    for (const warning of batch.warnings) this.#warn(warning);
    if (batch.evicted > 0) {
      this.#warn(`${batch.evicted} zones are missing here: they were dropped before the viewer read them.`);
    }
  }

  finish(): void {
    this.#timeline.finish();
    for (const warning of this.#timeline.warnings()) this.#warn(warning);
    this.out.terminate();
  }

  lane({ id, name, process, track }: Lane): void {
    const thread = this.out.newName(`${name} (pid ${process.pid})`);
    const context = track && this.#context(track);
    this.#lanes[id] = { thread, context: context?.id ?? -1 };
    if (!context) return;
    context.unnamed.push(thread);
    if (++context.threads === 1) return;
    // The viewer asks for a thread's name only after a host event on that thread, so each gets a message.
    for (const unnamed of context.unnamed.splice(0)) this.out.message(unnamed, 0, 'GPU lane', false);
  }

  begin(span: Span, lane: Lane): void {
    const { thread, context } = this.#lanes[lane.id];
    const location = this.#location(span);
    if (span.startNs < this.#zeroNs && !span.hostArgs && !this.#cutShort) {
      this.#cutShort = true;
      this.#warn(
        `The zone "${span.name.text}" began before this capture. ` +
          'Such zones are drawn from the start of the capture, and so look too short.',
      );
    }
    if (context < 0) this.out.hostBegin(thread, location, this.#time(span.startNs));
    else this.out.gpuBegin(context, thread, location, this.#time(span.submitNs), this.#time(span.startNs));
  }

  end(span: Span, lane: Lane): void {
    const { thread, context } = this.#lanes[lane.id];
    const endNs = this.#time(span.endNs);
    this.#latestNs = Math.max(this.#latestNs, endNs);
    if (context < 0) this.out.hostEnd(thread, endNs);
    else this.out.gpuEnd(context, thread, this.#time(span.submitNs), endNs);
  }

  frame(process: ProcessInfo, timeNs: number): void {
    const frames = this.#frames(process);
    frames.lastNs = Math.max(frames.lastNs, this.#time(timeNs));
    this.out.frame(frames.id, frames.lastNs);
  }

  counter(counter: CounterInfo, timeNs: number, value: number): void {
    this.out.plot(this.#plot(counter), this.#time(timeNs), value);
  }

  #time(timeNs: number): number {
    return Math.max(0, timeNs - this.#zeroNs);
  }

  #location(span: Span): number {
    const { name, kind } = span;
    const ofLaunch =
      (isGpuWork(kind) || span.hostArgs) && (name.kernel ?? span.caller)
        ? this.#launchLocations.get(span)
        : undefined;
    const locations = ofLaunch ?? this.#nameLocations(name);
    if (locations[kind]) return locations[kind];
    if (this.#locationCount === MAX_LOCATIONS) {
      if (!this.#otherLocation)
        this.#warn(`Tracy can show at most ${MAX_LOCATIONS} names. The rest are shown as "(other)".`);
      return (this.#otherLocation ||= this.out.newLocation('(other)', '(other)', undefined));
    }
    this.#locationCount++;
    const launch = ofLaunch ? span : { name, enclosing: undefined, caller: undefined };
    return (locations[kind] = this.out.newLocation(
      name.text,
      functionOf(launch, kind),
      name.source ?? launch.caller,
    ));
  }

  #warn(text: string): void {
    this.out.message(this.#warningThread, this.#latestNs, text, true);
  }
}
